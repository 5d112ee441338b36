#include "tests/support/support.h"

#include "store/source/kit/diff.h"

static const char *replacement(const char *before, const char *after)
{
    struct buf diff = {0};
    diff_of_replacement(&diff, before, after);
    return arena_take(test_arena(), &diff);
}

static void a_replacement_keeps_shared_lines_as_context(void **state)
{
    (void)state;
    assert_string_equal(replacement("a\r\nb\r\nc", "a\nB\nc\n"), " a\n-b\n+B\n c\n");
    assert_string_equal(replacement(NULL, "a\n\n"), "+a\n+\n");
    assert_string_equal(replacement("a\na", "a"), " a\n-a\n");
    assert_string_equal(replacement(NULL, NULL), "");
}

static void lines_between_two_changes_are_not_taken_for_new(void **state)
{
    (void)state;
    assert_string_equal(replacement("a\nkept\nb\nalso\nc", "A\nkept\nalso\nC\nD"),
                        "-a\n+A\n kept\n-b\n also\n-c\n+C\n+D\n");
}

static void a_unified_diff_loses_its_headings_and_remarks(void **state)
{
    (void)state;
    struct buf diff = {0};
    diff_add_unified(&diff, "--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- gone\n\\ No newline at end of file\n+new\n");
    assert_string_equal(arena_take(test_arena(), &diff), "@@ -1 +1 @@\n--- gone\n+new\n");
}

static void a_patch_gives_each_file(void **state)
{
    (void)state;
    const char *patch =
        "*** Begin Patch\r\n*** Update File: a.c\r\n*** Move to: b.c \r\n@@ f\r\n-1\r\n+*** Add File: no\r\n"
        "*** End of File\n*** Add File: c d.c\n+3\n*** Delete File: e.c\n*** End Patch\n- not the patch\n";
    struct patched_file file = {0};
    struct buf files = {0};
    while (diff_next_patched_file(&patch, &file))
        buf_printf(&files, "%s %s\n%s", TOUCH_KIND_NAMES[file.kind], buf_text(&file.path), buf_text(&file.diff));
    buf_release(&file.path);
    buf_release(&file.diff);
    assert_string_equal(arena_take(test_arena(), &files),
                        "edit b.c\n@@ f\n-1\n+*** Add File: no\ncreate c d.c\n+3\ndelete e.c\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_replacement_keeps_shared_lines_as_context),
        HOME_TEST(lines_between_two_changes_are_not_taken_for_new),
        HOME_TEST(a_unified_diff_loses_its_headings_and_remarks),
        HOME_TEST(a_patch_gives_each_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
