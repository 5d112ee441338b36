#include "tests/support/checkout.h"

#include "store/util/file.h"

#include <unistd.h>

#define HOOK "shop/.git/hooks/post-commit"
#define BOUND "SELECT session_id, message FROM commit_bindings ORDER BY message, session_id"

static void write_hook(const char *path, const char *script, mode_t mode)
{
    write_file(path, script);
    assert_int_equal(chmod(home_path(path), mode), 0);
}

static void commit_something(int minute)
{
    write_file("shop/notes.txt", format("minute %d\n", minute));
    shop_commit("shop", minute);
}

static void binds_the_worktrees_waiting_sessions(void **state)
{
    (void)state;
    shop_begin("cart.js", "one\n");
    shop_edit("earlier", 2, "cart.js", "one\n", "const earlier = true;\n");
    write_file("shop/cart.js", "const earlier = true;\n");
    shop_commit("shop", 5);
    git_ok(home_path("shop"), "worktree", "add", "--quiet", "-b", "other", home_path("other"));
    succeed(in_shop("hook", "install"));

    shop_edit("agent", 10, "cart.js", "const earlier = true;\n", "const earlier = true;\nreworded();\n");
    shop_edit("other-file", 11, "tax.js", NULL, "const rate = 0.2;\n");
    struct log_writer *log = shop_session(LOG_COPILOT, "other-worktree", "other", 12, "Elsewhere");
    log_edit(log, "cart.js", "const earlier = true;\n", "const elsewhere = true;\n");
    shop_session_end(log);
    write_file("shop/cart.js", "const earlier = true;\nbyHand();\n");
    shop_commit("shop", 20);
    assert_sql("agent|Work of minute 20", BOUND);

    append_file("shop/cart.js", "moreByHand();\n");
    shop_commit("shop", 30);
    write_file("other/cart.js", "const elsewhere = true;\n");
    shop_commit("other", 40);
    assert_sql("agent|Work of minute 20\nother-worktree|Work of minute 40", BOUND);

    succeed(in_shop("hook", "uninstall"));
    assert_false(file_exists(home_path(HOOK)));
}

static void keeps_a_shell_hook_that_exits(void **state)
{
    (void)state;
    static const char SCRIPT[] = "#!/usr/bin/env sh\nset -eu\nprintf x >> \"$HOME/ran\"\nexit 0";
    shop_begin("cart.js", "one\n");
    write_hook(HOOK, SCRIPT, 0750);
    succeed(in_shop("hook", "install"));
    const char *once = read_file(HOOK);
    succeed(in_shop("hook", "install"));
    assert_string_equal(read_file(HOOK), once);
    shop_edit("agent", 5, "notes.txt", NULL, "minute 10\n");
    commit_something(10);
    assert_string_equal(read_file("ran"), "x");
    assert_sql("agent|Work of minute 10", BOUND);
    succeed(in_shop("hook", "uninstall"));
    assert_string_equal(read_file(HOOK), SCRIPT);
    assert_int_equal(access(home_path(HOOK), X_OK), 0);
}

static void keeps_a_linked_hook_without_writing_through_it(void **state)
{
    (void)state;
    static const char SCRIPT[] = "#!/bin/sh\nprintf x >> \"$HOME/ran\"\n";
    shop_begin("cart.js", "one\n");
    write_hook("shared-hook", SCRIPT, 0755);
    assert_int_equal(symlink(home_path("shared-hook"), home_path(HOOK)), 0);
    succeed(in_shop("hook", "install"));
    commit_something(10);
    assert_string_equal(read_file("ran"), "x");
    assert_string_equal(read_file("shared-hook"), SCRIPT);
    succeed(in_shop("hook", "uninstall"));
    struct stat status;
    assert_int_equal(lstat(home_path(HOOK), &status), 0);
    assert_true(S_ISLNK(status.st_mode));
}

static void does_not_move_a_hook_that_goes_by_its_name(void **state)
{
    (void)state;
    shop_begin("cart.js", "one\n");
    write_hook("dispatch", "#!/bin/sh\nbasename \"$0\" > \"$HOME/ran\"\n", 0755);
    assert_int_equal(symlink(home_path("dispatch"), home_path(HOOK)), 0);
    struct run run = in_shop("hook", "install");
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, "daybook hook run");
    commit_something(10);
    assert_string_equal(read_file("ran"), "post-commit\n");
}

static void an_amended_commit_counts_once_in_the_standup(void **state)
{
    (void)state;
    shop_begin("cart.js", "one\n");
    succeed(in_shop("hook", "install"));
    shop_edit("agent", 5, "notes.txt", NULL, "minute 10\n");
    commit_something(10);
    setenv("GIT_COMMITTER_DATE", TEST_NOW, 1);
    git_ok(home_path("shop"), "commit", "--quiet", "--amend", "--message", "Reworded");
    assert_sql("agent|Reworded\nagent|Work of minute 10", BOUND);
    const char *amended = format("%.40s", git_ok(home_path("shop"), "rev-parse", "HEAD"));
    /* Of the same second, but no rewrite. */
    setenv("GIT_COMMITTER_DATE", "2026-12-25T12:00:01Z", 1);
    git_ok(home_path("shop"), "commit", "--quiet", "--allow-empty", "--message", "More");
    succeed(in_shop("bind", "agent", "HEAD"));
    assert_contains(succeed(in_shop("standup", "--since", "2026-01-01", "--json")),
                    format("\"commits\":[\"%s\",\"%.40s\"]", amended, git_ok(home_path("shop"), "rev-parse", "HEAD")));
}

static void leaves_a_switched_off_hook_off(void **state)
{
    (void)state;
    shop_begin("cart.js", "one\n");
    write_hook(HOOK, "#!/bin/sh\ntouch \"$HOME/ran\"\n", 0644);
    succeed(in_shop("hook", "install"));
    commit_something(10);
    assert_false(file_exists(home_path("ran")));
    succeed(in_shop("hook", "uninstall"));
    assert_contains(read_file(HOOK), "touch");
}

static void honours_hooks_path_from_a_subfolder(void **state)
{
    (void)state;
    shop_begin("src/cart.js", "one\n");
    git_ok(home_path("shop"), "config", "core.hooksPath", ".githooks");
    succeed(run_daybook(home_path("shop/src"), NULL, ARGS("hook", "install")));
    assert_contains(succeed(in_shop("hook", "status")), format("is installed in %s", home_path("shop/.githooks")));
    assert_false(file_exists(home_path(HOOK)));
    shop_edit("agent", 5, "notes.txt", NULL, "minute 10\n");
    commit_something(10);
    assert_sql("agent|Work of minute 10", BOUND);
}

static void is_silent_when_daybook_fails(void **state)
{
    (void)state;
    shop_begin("cart.js", "one\n");
    succeed(in_shop("hook", "install"));
    write_file(".config/daybook/config.ini", "[nonsense]\nkey = 1\n");
    struct run run = run_program(home_path("shop"), NULL, ARGS(home_path(HOOK)));
    assert_string_equal(succeed(run), "");
    assert_string_equal(run.errors, "");
}

static void refuses_outside_git_and_unknown_actions(void **state)
{
    (void)state;
    assert_contains(daybook("hook", "install").errors, "not in a git repository");
    assert_int_equal(daybook("hook", "instal").status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(binds_the_worktrees_waiting_sessions),
        HOME_TEST(keeps_a_shell_hook_that_exits),
        HOME_TEST(keeps_a_linked_hook_without_writing_through_it),
        HOME_TEST(does_not_move_a_hook_that_goes_by_its_name),
        HOME_TEST(an_amended_commit_counts_once_in_the_standup),
        HOME_TEST(leaves_a_switched_off_hook_off),
        HOME_TEST(honours_hooks_path_from_a_subfolder),
        HOME_TEST(is_silent_when_daybook_fails),
        HOME_TEST(refuses_outside_git_and_unknown_actions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
