#include "tests/support/checkout.h"

#include "store/journal/journal.h"
#include "store/util/file.h"
#include "store/util/timestamp.h"

#include <stdio.h>
#include <string.h>

#define CLAUDE_ID "11111111-0000-4000-8000-000000000000"
#define MINUTES_IN_A_DAY (24 * 60)

static const char *found(const char *search)
{
    return json_rows(daybook("search", search, "--json"), ARGS("id"));
}

static const char *listed(void)
{
    return json_rows(daybook("sessions", "--all", "--json"), ARGS("id"));
}

static void add_session(const char *id, int minute)
{
    shop_session_end(shop_session(LOG_COPILOT, id, "shop", minute, format("Prompt of %s", id)));
}

/* The first file below the folder whose bytes hold the text, or "". */
static const char *file_holding(const char *folder, const char *text)
{
    struct run run = run_program(NULL, NULL, ARGS("grep", "-r", "-l", "-i", "-F", text, home_path(folder)));
    assert_true(run.status <= 1);
    return run.out;
}

static void tags_are_added_counted_found_and_removed(void **state)
{
    (void)state;
    add_session("one", 1);
    add_session("two", 2);
    assert_contains(daybook_ok("tag", "one", "flaky", "需要复查", "flaky"), "需要复查");
    daybook_ok("tag", "tw", "flaky", "=1+1");
    assert_string_equal(json_rows(daybook("tags", "--json"), ARGS("tag", "sessions")), "flaky|2 =1+1|1 需要复查|1");
    assert_contains(daybook_ok("tags", "--csv"), "'=1+1");
    assert_string_equal(json_rows(daybook("tags", "--json", "--agent", "codex"), ARGS("tag")), "");
    assert_string_equal(found("tag:flaky"), "two one");
    daybook_ok("tag", "two", "--remove", "flaky");
    assert_string_equal(found("tag:flaky"), "one");
    assert_int_equal(daybook("tag", "two", "kept-out", " ").status, 2);
    assert_string_equal(found("tag:kept-out"), "");
    assert_int_equal(daybook("tag", "nobody", "x").status, 1);
}

static void notes_stars_and_names_come_and_go(void **state)
{
    (void)state;
    add_session("one", 1);
    daybook_ok("note", "one", "ask", "about", "quotas");
    setenv("DAYBOOK_NOW", "2026-12-25T12:01:00Z", 1);
    assert_contains(succeed(run_daybook(NULL, "two\nlines\n", ARGS("note", "one", "-"))), "  2  two\n     lines\n");
    assert_string_equal(found("quotas"), "one");
    assert_int_equal(daybook("note", "one", "--remove").status, 2);
    daybook_ok("note", "one", "--remove", "1");
    assert_sql("two\nlines", "SELECT note FROM session_notes");
    assert_string_equal(found("quotas"), "");

    daybook_ok("star", "one");
    assert_string_equal(found("is:starred"), "one");
    daybook_ok("star", "one", "--remove");
    assert_string_equal(found("is:starred"), "");

    daybook_ok("name", "one", "First");
    daybook_ok("name", "one", "A", "better", "name");
    assert_string_equal(found("better"), "one");
    assert_contains(daybook_ok("name", "one", "--remove"), "Prompt of one");
    assert_int_equal(daybook("name", "one").status, 2);
}

static void assert_marks_are_there(void)
{
    assert_sql("Named|keep|remember|1",
               "SELECT title, tag, note, (SELECT count(*) FROM commit_bindings)"
               " FROM sessions s JOIN session_tags t ON t.session_id = s.id"
               " JOIN session_notes n ON n.session_id = s.id");
    assert_string_equal(found("is:starred"), "one");
    assert_string_equal(listed(), "one");
}

static void marks_outlast_the_index_and_the_session(void **state)
{
    (void)state;
    shop_begin("cart.js", "one\n");
    add_session("one", 1);
    add_session("two", 2);
    daybook_ok("tag", "one", "keep");
    daybook_ok("note", "one", "remember");
    daybook_ok("name", "one", "Named");
    daybook_ok("star", "one");
    daybook_ok("bind", "one");
    daybook_ok("hide", "two");
    daybook_ok("reindex", "--force");
    assert_marks_are_there();
    remove_path(".cache");
    assert_marks_are_there();
    assert_int_equal(rename(home_path(".copilot"), home_path("away")), 0);
    daybook_ok("reindex", "--force");
    assert_string_equal(listed(), "");
    assert_int_equal(rename(home_path("away"), home_path(".copilot")), 0);
    assert_marks_are_there();
}

static const char *add_secret_session(void)
{
    struct log_writer *log = shop_session(LOG_CLAUDE, CLAUDE_ID, "shop", 5, "About zyxprompt");
    log_reasoning(log, "zyxthought");
    log_shell(log, "echo zyxcommand", "zyxoutput", 1);
    log_create(log, "zyxfile.js", "x\n");
    struct log_writer *subagent = log_subagent_begin(log, "Explore", "Find zyxtask", NULL);
    log_subagent_end(subagent, "zyxreport");
    const char *path = format("%s", log_path(log));
    shop_session_end(log);
    return path;
}

static void hiding_takes_the_text_out_of_the_cache(void **state)
{
    (void)state;
    add_session("one", 1);
    const char *path = add_secret_session(), *before = read_file(path);
    daybook_ok("note", CLAUDE_ID, "zyxnote");
    daybook_ok("tag", CLAUDE_ID, "zyxtag");
    assert_contains(file_holding(".cache", "zyxprompt"), "index.db");

    assert_contains(daybook_ok("hide", CLAUDE_ID), path);
    assert_string_equal(file_holding(".cache", "zyx"), "");
    assert_string_equal(run_program(NULL, NULL, ARGS("ls", "-A", home_path(".local/share/daybook/archive"))).out, "");
    assert_string_equal(read_file(path), before);
    assert_string_equal(listed(), "one");
    assert_lacks(dump_index(), "zyx");
    assert_lacks(daybook_ok("export", "--format", "jsonl"), "zyx");
    assert_string_equal(json_rows(daybook("hide", "--list", "--json"), ARGS("id", "hidden_at")),
                        CLAUDE_ID "|" TEST_NOW);
    daybook_ok("reindex", "--force");
    assert_string_equal(file_holding(".cache", "zyx"), "");

    assert_int_equal(daybook("unhide", "one").status, 1);
    assert_contains(daybook_ok("unhide", "1111"), "About zyxprompt");
    assert_string_equal(found("zyxnote zyxreport tag:zyxtag"), CLAUDE_ID);
}

static void hiding_the_only_copy_needs_consent(void **state)
{
    (void)state;
    add_session("one", 1);
    const char *path = add_secret_session();
    refresh();
    remove_path(path);
    remove_path(format("%.*s", (int)(strlen(path) - strlen(".jsonl")), path));
    struct run run = daybook("hide", CLAUDE_ID);
    assert_int_equal(run.status, 2);
    assert_contains(run.errors, "for good");
    assert_string_equal(found("zyxprompt"), CLAUDE_ID);
    assert_string_equal(daybook_ok("hide", CLAUDE_ID, "--yes"), "Hid 1 session. Deleted the only copy of 1.\n");
    assert_contains(daybook_ok("unhide", "--all"), "no source holds it");
}

static void prune_shows_asks_and_spares(void **state)
{
    (void)state;
    shop_begin("cart.js", "one\n");
    add_session("zyxold", -100 * MINUTES_IN_A_DAY);
    add_session("starred", -101 * MINUTES_IN_A_DAY);
    add_session("bound", -102 * MINUTES_IN_A_DAY);
    struct log_writer *log = shop_session(LOG_COPILOT, "resumed", "shop", -103 * MINUTES_IN_A_DAY, "Long ago");
    log_wait(log, 20 * DAY_MS);
    shop_session_end(log);
    daybook_ok("star", "starred");
    daybook_ok("bind", "bound");

    assert_int_equal(daybook("prune").status, 2);
    assert_int_equal(daybook("prune", "--older-than", "soon").status, 2);
    assert_contains(daybook_ok("prune", "--older-than", "90d", "--dry-run"), "Sparing 2");
    assert_contains(daybook_ok("prune", "--older-than", "90d", "--agent", "codex"), "0 sessions to hide");
    struct run unasked = daybook("prune", "--older-than", "90d");
    assert_int_equal(unasked.status, 2);
    assert_contains(unasked.out, "Prompt of zyxold");
    assert_string_equal(listed(), "resumed zyxold starred bound");

    assert_contains(daybook_ok("prune", "--older-than", "90d", "--yes"), home_path(".copilot/session-state/zyxold"));
    assert_string_equal(listed(), "resumed starred bound");
    assert_string_equal(file_holding(".cache", "Prompt of zyxold"), "");
    assert_true(file_exists(home_path(".copilot/session-state/zyxold/events.jsonl")));
}

static void prune_spares_a_session_for_a_star_on_any_subagent_below_it(void **state)
{
    (void)state;
    struct log_writer *log =
        log_begin(getenv("HOME"), &(struct log_start){LOG_CODEX, "root", "/src", .time_ms = 1000 * DAY_MS});
    log_prompt(log, "Delegate");
    struct log_writer *child = log_subagent_begin(log, "worker", "Delegate again", NULL);
    struct log_writer *grandchild = log_subagent_begin(child, "worker", "Work", NULL);
    const char *id = format("%s", log_id(grandchild));
    log_subagent_end(grandchild, "Done.");
    log_subagent_end(child, "Done.");
    assert_true(log_end(log, NULL));
    assert_contains(daybook_ok("prune", "--older-than", "90d", "--dry-run"), "1 session to hide");
    daybook_ok("star", id);
    assert_contains(daybook_ok("prune", "--older-than", "90d", "--dry-run"), "0 sessions to hide");
}

static void an_age_in_minutes_is_spelled_out_and_deletes_no_only_copy(void **state)
{
    (void)state;
    shop_begin("cart.js", "one\n");
    add_session("logged", -MINUTES_IN_A_DAY);
    shop_session_end(shop_session(LOG_CLAUDE, "archived", "shop", -2 * MINUTES_IN_A_DAY, "Only here"));
    daybook_ok("reindex");
    remove_path(".claude");
    assert_contains(daybook_ok("prune", "--older-than", "3mo"), "(3 months ago)");
    const char *said = daybook_ok("prune", "--older-than", "3m", "--yes");
    assert_contains(said, "(3 minutes ago)");
    assert_contains(said, "Sparing 1 archived session");
    assert_string_equal(listed(), "archived");
    assert_contains(daybook_ok("prune", "--older-than", "1d", "--yes"), "(1 day ago)");
    assert_string_equal(listed(), "");
}

/* The file was made by release 1.0 on the Copilot CLI sample. Never make it again: add another for a later format. */
static void opens_the_first_releases_journal_whole(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    assert_true(folder_make(test_settings()->data_folder, NULL));
    succeed(run_program(NULL, NULL,
                        ARGS("cp", source_path("tests/fixtures/journal-v1.db"), test_settings()->journal_path)));
    const cJSON *discounts = sample_session("copilot-cli", "discounts"),
                *rounding = sample_session("copilot-cli", "rounding");
    const char *id = json_text(discounts, "id"), *hash = json_text(json_array(discounts, "refs")->child, "value");

    assert_sql("Coupons", "SELECT title FROM sessions WHERE id = '%s'", id);
    assert_sql("pricing\n需要复查", "SELECT tag FROM session_tags WHERE session_id = '%s' ORDER BY tag", id);
    assert_sql("Ask finance\nabout rounding", "SELECT note FROM session_notes WHERE session_id = '%s'", id);
    assert_string_equal(found("is:starred"), id);
    assert_sql(format("%s|%s|Add percentage discount codes", hash, id),
               "SELECT commit_hash, session_id, message FROM commit_bindings");
    assert_sql("0", "SELECT count(*) FROM sessions WHERE id = '%s'",
               json_text(sample_session("copilot-cli", "retention"), "id"));
    assert_lacks(succeed(run_daybook(json_text(rounding, "cwd"), NULL, ARGS("commit", "--json"))),
                 json_text(rounding, "id"));
    assert_sql("Logged through MCP",
               "SELECT user_message FROM turns t JOIN sessions s ON s.id = t.session_id WHERE source = 'mcp'");

    struct journal *journal = journal_open(test_settings(), NULL);
    struct buf value = {0};
    assert_true(journal_get(journal, "fixture", &value, NULL));
    journal_close(journal);
    assert_string_equal(arena_take(test_arena(), &value), "remembered");
    daybook_ok("tag", id, "later");
    assert_string_equal(found("tag:later tag:pricing"), id);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(tags_are_added_counted_found_and_removed),
        HOME_TEST(notes_stars_and_names_come_and_go),
        HOME_TEST(marks_outlast_the_index_and_the_session),
        HOME_TEST(hiding_takes_the_text_out_of_the_cache),
        HOME_TEST(hiding_the_only_copy_needs_consent),
        HOME_TEST(prune_shows_asks_and_spares),
        HOME_TEST(prune_spares_a_session_for_a_star_on_any_subagent_below_it),
        HOME_TEST(an_age_in_minutes_is_spelled_out_and_deletes_no_only_copy),
        HOME_TEST(opens_the_first_releases_journal_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
