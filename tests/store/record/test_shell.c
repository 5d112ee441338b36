#include "store/record/shell.h"
#include "tests/support/support.h"

/* Each command's words joined by commas, then its joint. */
static const char *split(const char *text)
{
    struct shell_line line = shell_split(text);
    struct buf out = {0};
    LIST_EACH (const struct shell_command, command, line.commands) {
        for (size_t i = 0; i < command->words.count; i++)
            buf_printf(&out, "%s%s", i ? "," : "", command->words.items[i]);
        buf_puts(&out, ARGS("", " then ", " and ", " or ", " pipe ")[command->joint]);
    }
    shell_line_release(&line);
    return arena_take(test_arena(), &out);
}

static void commands_are_told_apart(void **state)
{
    (void)state;
    assert_string_equal(split("(cd a&&make)||b|c;d\ne &\n"), "cd,a and make or b pipe c then d then e");
    assert_string_equal(split("CI=1 npm \\\n test 2>&1 >out <in &>all # a; b"), "npm,test");
}

static void quoted_text_and_documents_are_not_commands(void **state)
{
    (void)state;
    assert_string_equal(split("echo 'a && b' \"c \\\" ; d\" e\\ f"), "echo,a && b,c \" ; d,e f");
    assert_string_equal(split("cat <<'END' >x\nmake test\nEND\nls"), "cat then ls");
}

static void text_that_was_cut_short_ends_cleanly(void **state)
{
    (void)state;
    assert_string_equal(split(NULL), "");
    assert_string_equal(split("echo \"a b"), "echo,a b");
    assert_string_equal(split("cat <<END\nmake"), "cat");
    assert_string_equal(split("a &&"), "a");
    assert_string_equal(split("a >"), "a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(commands_are_told_apart),
        HOME_TEST(quoted_text_and_documents_are_not_commands),
        HOME_TEST(text_that_was_cut_short_ends_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
