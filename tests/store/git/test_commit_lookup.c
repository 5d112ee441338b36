#include "store/git/commit_lookup.h"
#include "store/util/process.h"
#include "tests/support/checkout.h"

/* The fields joined by "|". */
static const char *files_in(const char *folder, const char *hash)
{
    struct buf fields = {0};
    commit_lookup_files(home_path(folder), hash, &fields);
    for (size_t at = 0; at < fields.length; at++)
        if (!fields.data[at])
            fields.data[at] = '|';
    const char *joined = format("%s", buf_text(&fields));
    buf_release(&fields);
    return joined;
}

static const char *head(void)
{
    return format("%.7s", git_ok("shop", "rev-parse", "HEAD"));
}

static void each_commit_gives_its_own_files(void **state)
{
    (void)state;
    shop_create();
    const char *first = head();
    remove_path("shop/README.md");
    write_file("shop/lib/two\nlines.c", "");
    const char *second = shop_commit("shop", 1);
    commit_lookup_hold();
    assert_string_equal(files_in("shop", second), "D|README.md|A|lib/two\nlines.c|");
    assert_string_equal(files_in("shop", "0123abc"), "");
    assert_string_equal(files_in("shop", "HEAD"), "");
    assert_string_equal(files_in("shop", first), "A|README.md|");
    write_file("shop/later.c", "");
    assert_string_equal(files_in("shop", shop_commit("shop", 2)), "A|later.c|");
    commit_lookup_let_go();
}

static void a_merge_and_a_branch_named_like_a_hash_give_none(void **state)
{
    (void)state;
    shop_create();
    shop_commit_on("abcdef0", "a.c", "2026-12-02T09:00:00Z");
    shop_commit_on("main", "b.c", "2026-12-03T09:00:00Z");
    git_ok("shop", "merge", "--quiet", "--no-edit", "abcdef0");
    assert_string_equal(files_in("shop", head()), "");
    assert_string_equal(files_in("shop", "abcdef0"), "");
}

static void git_is_started_once_while_it_is_held(void **state)
{
    (void)state;
    shop_create();
    const char *hash = head();
    char *git = process_find("git");
    write_program("git", format("echo started >>\"$HOME/starts\"; exec '%s' \"$@\"", git));
    free(git);
    commit_lookup_hold();
    for (int i = 0; i < 5; i++)
        assert_string_equal(files_in("shop", hash), "A|README.md|");
    commit_lookup_let_go();
    assert_string_equal(read_file("starts"), "started\nstarted\n");
}

static void a_git_that_fails_is_started_again(void **state)
{
    (void)state;
    shop_create();
    const char *hash = head();
    commit_lookup_hold();
    write_program("git", "exit 128");
    assert_string_equal(files_in("shop", hash), "");
    remove_path("bin/git");
    assert_string_equal(files_in("shop", hash), "A|README.md|");
    commit_lookup_let_go();
}

static void a_checkout_that_timed_out_is_not_waited_for_again(void **state)
{
    (void)state;
    shop_create();
    const char *hash = head();
    write_program("git", "case $* in *cat-file*) echo started >>\"$HOME/starts\"; while read -r _; do :; done ;; esac");
    commit_lookup_hold();
    for (int i = 0; i < 3; i++)
        assert_string_equal(files_in("shop", hash), "");
    commit_lookup_let_go();
    assert_string_equal(read_file("starts"), "started\n");
}

static void more_checkouts_than_are_kept_all_answer(void **state)
{
    (void)state;
    shop_create();
    const char *hash = head();
    commit_lookup_hold();
    for (int i = 0; i < 60; i++) {
        write_file(format("shop/%d/file", i), "");
        assert_string_equal(files_in(format("shop/%d", i), hash), "A|README.md|");
    }
    assert_string_equal(files_in("shop/0", hash), "A|README.md|");
    commit_lookup_let_go();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(each_commit_gives_its_own_files),
        HOME_TEST(a_merge_and_a_branch_named_like_a_hash_give_none),
        HOME_TEST(git_is_started_once_while_it_is_held),
        HOME_TEST(a_git_that_fails_is_started_again),
        HOME_TEST(more_checkouts_than_are_kept_all_answer),
        HOME_TEST(a_checkout_that_timed_out_is_not_waited_for_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
