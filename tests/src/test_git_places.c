/* blame, commit and --unbound where a repository is not a plain checkout of the user's own. */
#include "tests/support/checkout.h"

#include <stdlib.h>

#define TOTAL "def total(cart):\n    return sum(cart)\n"

/* A session in `folder` writes the file, which is below HOME. */
static void session_writes(const char *id, const char *folder, const char *path)
{
    struct log_writer *log = shop_session(LOG_CLAUDE, id, folder, 5, "Add the total");
    log_create(log, home_path(path), TOTAL);
    shop_session_end(log);
    write_file(path, TOTAL);
}

static const char *unbound(void)
{
    return json_rows(daybook("sessions", "--unbound", "--json"), ARGS("id"));
}

static const char *blamed(const char *path)
{
    return json_rows(in_shop("blame", format("%s:1", path), "--json"), ARGS("session_id"));
}

static void merge_and_remove(const char *worktree, const char *branch)
{
    shop_commit(worktree, 10);
    git_ok(home_path("shop"), "merge", "-q", branch);
    git_ok(home_path("shop"), "worktree", "remove", home_path(worktree));
}

static void a_path_in_a_removed_worktree_is_a_path_in_the_repository(void **state)
{
    (void)state;
    shop_begin("README", "shop\n");
    git_ok(home_path("shop"), "worktree", "add", "-q", ".claude/worktrees/feat");
    session_writes("entered", "shop", "shop/.claude/worktrees/feat/src/total.py");
    assert_string_equal(unbound(), "entered");
    merge_and_remove("shop/.claude/worktrees/feat", "feat");
    assert_string_equal(blamed("src/total.py"), "entered");
    assert_string_equal(unbound(), "");
    assert_contains(daybook_ok("standup", "--offline", "--json"), "\"src/total.py\"");
    for (const char *const *command = ARGS("show", "diff"); *command; command++) {
        assert_contains(daybook_ok(*command, "entered"), "src/total.py");
        assert_lacks(daybook_ok(*command, "entered"), "worktrees");
    }
}

static void a_worktree_anywhere_is_followed_once_git_has_told_of_it(void **state)
{
    (void)state;
    shop_begin("README", "shop\n");
    git_ok(home_path("shop"), "worktree", "add", "-q", "../trial");
    shop_session_end(shop_session(LOG_CLAUDE, "looked", "trial", 1, "Look around"));
    session_writes("reached", "shop", "trial/total.py");
    refresh();
    merge_and_remove("trial", "trial");
    remove_path(".cache");
    assert_string_equal(blamed("total.py"), "reached");
}

static void a_file_of_the_same_name_deeper_in_the_worktree_is_another(void **state)
{
    (void)state;
    shop_begin("README", "shop\n");
    session_writes("deeper", "shop/.claude/worktrees/feat/src", "shop/.claude/worktrees/feat/src/total.py");
    remove_path("shop/.claude");
    write_file("shop/total.py", TOTAL);
    shop_commit("shop", 10);
    assert_lacks(succeed(in_shop("blame", "total.py", "--json")), "deeper");
}

static void a_checkpoint_is_no_commit(void **state)
{
    (void)state;
    shop_begin("README", "shop\n");
    session_writes("draft", "shop", "shop/total.py");
    const char *shop = home_path("shop"), *hash = shop_commit("shop", 10);
    git_ok(shop, "reset", "-q", "HEAD~");
    git_ok(shop, "update-ref", "refs/sessions/a/checkpoints/turn/1", hash);
    git_ok(shop, "update-ref", "refs/heads/entire/1a2b3c4", hash);
    assert_string_equal(unbound(), "draft");
    git_ok(shop, "worktree", "add", "-q", "--detach", "../detached", hash);
    assert_string_equal(unbound(), "");
}

static void work_in_a_submodule_is_committed_there(void **state)
{
    (void)state;
    shop_begin("README", "shop\n");
    git_ok(NULL, "clone", "-q", "shop", "lib");
    git_ok(home_path("shop"), "-c", "protocol.file.allow=always", "submodule", "-q", "add", home_path("lib"),
           "vendor/lib");
    session_writes("inner", "shop", "shop/vendor/lib/src/total.py");
    assert_string_equal(unbound(), "inner");
    shop_commit("shop/vendor/lib", 10);
    assert_string_equal(unbound(), "");
    assert_string_equal(blamed("vendor/lib/src/total.py"), "inner");
}

static void of_the_files_of_revisions_to_ignore_those_that_exist_count(void **state)
{
    (void)state;
    shop_begin("total.py", "total = 'a'\n");
    write_file("shop/total.py", "total = \"a\"\n");
    const char *formatting = shop_commit("shop", 10);
    git_ok(home_path("shop"), "config", "blame.ignoreRevsFile", ".git-blame-ignore-revs");
    assert_contains(succeed(in_shop("blame", "total.py")), format("%.7s", formatting));
    write_file("shop/formatting", format("%s\n", formatting));
    git_ok(home_path("shop"), "config", "--add", "blame.ignoreRevsFile", "formatting");
    assert_lacks(succeed(in_shop("blame", "total.py")), format("%.7s", formatting));
}

static void a_refusal_of_another_owners_repository_is_named(void **state)
{
    (void)state;
    shop_begin("README", "shop\n");
    session_writes("theirs", "shop", "shop/total.py");
    refresh();
    setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", 1);
    const char *advice = format("run: git config --global --add safe.directory %s", home_path("shop"));
    assert_contains(in_shop("commit").errors, advice);
    assert_contains(in_shop("blame", "README").errors, advice);
    assert_contains(in_shop("hook", "install").errors, advice);
    assert_contains(in_shop("sessions", "--unbound").errors, advice);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_path_in_a_removed_worktree_is_a_path_in_the_repository),
        HOME_TEST(a_worktree_anywhere_is_followed_once_git_has_told_of_it),
        HOME_TEST(a_file_of_the_same_name_deeper_in_the_worktree_is_another),
        HOME_TEST(a_checkpoint_is_no_commit),
        HOME_TEST(work_in_a_submodule_is_committed_there),
        HOME_TEST(of_the_files_of_revisions_to_ignore_those_that_exist_count),
        HOME_TEST(a_refusal_of_another_owners_repository_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
