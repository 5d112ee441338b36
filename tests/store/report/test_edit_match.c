#include "store/report/origin/edit_match.h"

#include "store/util/text.h"
#include "tests/support/support.h"

/* The numbers of the file's lines that the diff wrote. */
static const char *written(const char *diff, const char *file)
{
    struct match_text text = {0};
    const char *line;
    for (size_t length; text_next_line(&file, &line, &length);)
        match_text_add_line(&text, line, length, false);
    struct line_matches matches = {0};
    edit_match(&text, diff, SIDE_AFTER, &matches);
    struct buf numbers = {0};
    LIST_EACH (struct line_match, match, matches)
        buf_join(&numbers, " ", format("%zu", match->line + 1));
    LIST_RELEASE(matches);
    match_text_release(&text);
    return arena_take(test_arena(), &numbers);
}

static void finds_the_lines_that_an_edit_wrote(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        /* Part of a line, but only where one line has it. */
        {"-Math.floor\n+Math.round\n", "a();\nreturn Math.round(x);\n", "2"},
        {"-Math.floor\n+Math.round\n", "Math.round(y);\nreturn Math.round(x);\n", ""},
        {"@@\n-oldCall(argument)\n+newCall(argument)\n", "newCall(argument) + byHand\n", ""},
        /* A short line, by its context or by being the only one. */
        {"@@\n variable retention {\n-  days = 1\n+  days = 30\n", "days = 30\nvariable retention {\ndays = 30\n", "3"},
        {"+x = 1\n", "x = 1\n", "1"},
        {"+x = 1\n", "x = 1\nx = 1\n", ""},
        /* A brace, only beside the rest of its edit. */
        {"+function discarded() {\n+}\n", "function mine() {\n}\n", ""},
        {"+function surviving() {\n+}\n", "function mine() {\n}\nfunction surviving() {\n}\n", "3 4"},
        /* Equal lines keep their order. */
        {"+repeatedStatement();\n+repeatedStatement();\n", "repeatedStatement();\nrepeatedStatement();\n", "1 2"},
        {"+const firstLine = 1;\n", "\xef\xbb\xbf\tconst firstLine=1;\r\n", "1"},
        /* Indenting a line is not writing it. */
        {"-someStatement(here);\n+    someStatement(here);\n", "    someStatement(here);\n", ""},
        {NULL, "anything\n", ""},
        {"+something here at all\n", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(format("case %zu: %s", i, written(CASES[i][0], CASES[i][1])),
                            format("case %zu: %s", i, CASES[i][2]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {HOME_TEST(finds_the_lines_that_an_edit_wrote)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
