#include "store/util/file.h"
#include "store/util/timestamp.h"
#include "tests/support/checkout.h"

/* Codex logs the remote and Claude Code does not. A relative folder is below HOME. */
static void session(const char *id, const char *folder, const char *branch, const char *repository, int day)
{
    bool is_whole = *folder == '/' || folder[1] == ':';
    struct log_start start = {.client = repository ? LOG_CODEX : LOG_CLAUDE,
                              .id = repository ? format("00000000-0000-4000-8000-%012x", (unsigned)day) : id,
                              .cwd = is_whole ? folder : home_path(folder),
                              .repository = repository,
                              .branch = branch,
                              .time_ms = time_parse(TEST_NOW) - (100 - day) * DAY_MS};
    struct log_writer *log = log_begin(home_path(""), &start);
    log_prompt(log, "Fix the footer");
    shop_session_end(log);
}

static void untold(const char *id, const char *folder, const char *branch)
{
    session(id, folder, branch, NULL, 50);
}

static void told(const char *repository, const char *folder, int day)
{
    session(NULL, folder, "main", repository, day);
}

/* Of the sessions that were told nothing, and the same from a new index. */
static void assert_groups(const char *expected)
{
    assert_sql(expected, "SELECT id, repository FROM sessions WHERE source = 'claude-code' ORDER BY id");
    assert_index_is_fresh();
}

static void what_another_log_says_of_the_folder_counts_whenever_it_comes(void **state)
{
    (void)state;
    untold("a", "/gone/shop", "main");
    untold("b", "/gone/shop/src/ui", NULL);
    untold("c", "/gone/shop/.claude/worktrees/nav", "nav");
    untold("d", "/gone/shop.worktrees/feat/x", "feat/x");
    untold("e", "/gone/.codex/worktrees/1a2b/shop", NULL);
    untold("f", "/gone/shopping", NULL);
    assert_groups("a|shop\nb|shop\nc|shop\nd|shop\ne|shop\nf|NULL");
    told("acme/webshop", "/gone/shop/.claude/worktrees/other/docs", 1);
    assert_groups("a|acme/webshop\nb|acme/webshop\nc|acme/webshop\nd|acme/webshop\ne|acme/webshop\nf|NULL");
    assert_contains(daybook_ok("show", "a"), "acme/webshop (inferred)");
    remove_path(".codex/sessions");
    assert_groups("a|shop\nb|shop\nc|shop\nd|shop\ne|shop\nf|NULL");
}

static void a_session_that_grows_stays_in_its_group(void **state)
{
    (void)state;
    told("acme/shop", "/gone/shop/api", 1);
    struct log_writer *log =
        log_begin(home_path(""), &(struct log_start){LOG_CLAUDE, "a", "/gone/shop", .branch = "main"});
    for (int turn = 0; turn < 2; turn++) {
        log_prompt(log, "More");
        log_reply(log, "Done");
        assert_true(log_flush(log, NULL));
        assert_sql("acme/shop", "SELECT DISTINCT repository FROM sessions");
    }
    assert_true(log_end(log, NULL));
}

static void an_earlier_look_at_the_disk_counts(void **state)
{
    (void)state;
    shop_create();
    untold("a", "shop/removed/folder", NULL);
    assert_groups("a|acme/shop");
    remove_path("shop");
    untold("b", "shop/docs", NULL);
    assert_groups("a|acme/shop\nb|acme/shop");
}

static void a_folder_that_was_used_twice_goes_by_time(void **state)
{
    (void)state;
    told("old/app", "/gone/app", 1);
    told("new/app", "/gone/app", 90);
    session("a", "/gone/app", "main", NULL, 3);
    session("b", "/gone/app", "main", NULL, 80);
    assert_groups("a|old/app\nb|new/app");
}

static void a_renamed_remote_renames_the_whole_checkout(void **state)
{
    (void)state;
    shop_create();
    untold("a", "shop", "main");
    write_file("shop/src/file", "");
    untold("b", "shop/src", "main");
    assert_groups("a|acme/shop\nb|acme/shop");
    git_ok(home_path("shop"), "remote", "set-url", "origin", "git@github.com:buyer/shop.git");
    untold("c", "shop", "main");
    assert_groups("a|buyer/shop\nb|buyer/shop\nc|buyer/shop");
}

static void namesakes_stay_apart(void **state)
{
    (void)state;
    told("ann/app", "/gone/ann/app", 1);
    told("bob/app", "/gone/bob/app", 2);
    untold("a", "/gone/ann/app", "main");
    untold("b", "/gone/bob/app", "main");
    untold("c", "/gone/.cursor/worktrees/app/x1", "main");
    untold("d", "/one/src/lib", "main");
    untold("e", "/two/src/lib", "main");
    untold("f", "C:\\Src\\Tool", "main");
    untold("g", "c:\\src\\tool\\docs", "main");
    assert_groups("a|ann/app\nb|bob/app\nc|app\nd|lib (/one/src)\ne|lib (/two/src)\nf|tool\ng|tool");
}

static void namesakes_without_a_remote_are_told_by_their_checkouts(void **state)
{
    (void)state;
    git_ok(NULL, "init", "-q", "work/api");
    git_ok(NULL, "init", "-q", "play/api");
    git_ok(NULL, "clone", "-q", "work/api", "copy/api");
    session("a", "work/api", "main", NULL, 1);
    assert_groups("a|api");
    session("b", "play/api", "main", NULL, 3);
    session("c", "copy/api", "main", NULL, 2);
    assert_groups("a|api (work)\nb|api (play)\nc|api (work)");
    assert_contains(succeed(run_daybook(home_path("work/api"), NULL, ARGS("resume", "--print"))), "--resume c");
    assert_contains(succeed(run_daybook(home_path("play/api"), NULL, ARGS("improve"))), "api (play)");
}

static void a_home_under_git_takes_in_nothing(void **state)
{
    (void)state;
    told("ada/dotfiles", "/home/ada", 1);
    untold("a", "/home/ada", "main");
    untold("b", "/home/ada/src/app", "main");
    untold("c", "/home/ada/notes", NULL);
    assert_groups("a|ada/dotfiles\nb|app\nc|NULL");
}

static void spellings_of_one_remote_are_one_group(void **state)
{
    (void)state;
    told("acme/shop", "/one/shop", 1);
    told("Acme/Shop", "/two/shop", 2);
    assert_sql("Acme/Shop", "SELECT DISTINCT repository FROM sessions");
}

static void history_leaves_out_what_another_log_places_in_an_excluded_repository(void **state)
{
    (void)state;
    told("client/portal", "/gone/site", 1);
    untold("a", "/gone/site/docs", "main");
    untold("b", "/gone/other", "main");
    assert_groups("a|client/portal\nb|other");
    write_file(".config/daybook/config.ini", "[history]\nexclude = client/*\n");
    assert_groups("b|other");
    remove_path(".config/daybook/config.ini");
    assert_groups("a|client/portal\nb|other");
}

static void sync_holds_back_what_another_log_placed(void **state)
{
    (void)state;
    told("acme/shop", "/gone/shop", 1);
    untold("a", "/gone/shop", "main");
    write_file("left/over/file", "");
    untold("b", "left/over", "main");
    write_file(".config/daybook/config.ini", "[sync]\nexclude = client/*\n");
    assert_true(folder_make(home_path("shared"), NULL));
    daybook_ok("sync", "init", home_path("shared"), "--device", "laptop");
    assert_contains(daybook_ok("sync"), "1 session sent, 0 withdrawn, 0 unchanged, 2 held back");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(what_another_log_says_of_the_folder_counts_whenever_it_comes),
        HOME_TEST(a_session_that_grows_stays_in_its_group),
        HOME_TEST(an_earlier_look_at_the_disk_counts),
        HOME_TEST(a_folder_that_was_used_twice_goes_by_time),
        HOME_TEST(a_renamed_remote_renames_the_whole_checkout),
        HOME_TEST(namesakes_stay_apart),
        HOME_TEST(namesakes_without_a_remote_are_told_by_their_checkouts),
        HOME_TEST(a_home_under_git_takes_in_nothing),
        HOME_TEST(spellings_of_one_remote_are_one_group),
        HOME_TEST(history_leaves_out_what_another_log_places_in_an_excluded_repository),
        HOME_TEST(sync_holds_back_what_another_log_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
