#include "store/util/text.h"
#include "tests/support/support.h"
#include "ui/text/prose.h"
#include "ui/widgets/editor.h"

#include <string.h>

static const char *text_of(struct rows *rows)
{
    struct buf text = {0};
    LIST_EACH (const struct row, row, *rows) {
        buf_puts(&text, buf_text(&row->line.text));
        while (text.length && text.data[text.length - 1] == ' ')
            buf_truncate(&text, text.length - 1);
        buf_putc(&text, '\n');
    }
    rows_release(rows);
    return arena_take(test_arena(), &text);
}

static const char *rendered(const char *markdown, int width)
{
    struct rows rows = {0};
    text_use_utf8();
    prose_add_markdown(&rows, markdown, strlen(markdown),
                       &(struct prose_options){.width = width, .arena = test_arena()});
    return text_of(&rows);
}

static void links_that_overlap_keep_the_text_after_them(void **state)
{
    (void)state;
    assert_contains(rendered("[d](e![ )f](g) after", 40), " after\n");
}

static void text_wraps_at_words_and_by_cells(void **state)
{
    (void)state;
    assert_string_equal(rendered("one two three four", 9), "one two\nthree\nfour\n");
    assert_string_equal(rendered("abcdefghij", 4), "abcd\nefgh\nij\n");
    assert_string_equal(rendered("a 修复登录页面", 7), "a 修复\n登录页\n面\n");
    assert_string_equal(rendered("修复", 1), "修\n复\n");
}

static void blocks_keep_their_shape(void **state)
{
    (void)state;
    assert_string_equal(
        rendered("# Plan\nDo *this*:\n\n- first thing to do\n  - inner\n- [x] done\n\n3. three\n4. four\n\n"
                 "> quoted\n\n```c\nif (a)\n\tb();\n```\n",
                 16),
        "Plan\n\nDo this:\n\n• first thing to\n  do\n  ◦ inner\n[x] done\n\n3. three\n4. four\n\n"
        "┃ quoted\n\n│ if (a)\n│     b();\n");
}

static void tables_align_and_give_way_when_narrow(void **state)
{
    (void)state;
    const char *table = "| Name | Count |\n|---|---:|\n| 登录 | 7 |\n| checkout retry | 120 |\n";
    assert_string_equal(rendered(table, 40),
                        "Name           │ Count\n"
                        "───────────────┼──────\n"
                        "登录           │     7\n"
                        "checkout retry │   120\n");
    assert_string_equal(rendered(table, 16),
                        "Name     │ Count\n"
                        "─────────┼──────\n"
                        "登录     │     7\n"
                        "checkout │   120\n"
                        "retry    │\n");
    assert_string_equal(rendered(table, 12), "Name: 登录\nCount: 7\n\nName:\ncheckout\nretry\nCount: 120\n");
}

static void tags_entities_and_links_read_as_meant(void **state)
{
    (void)state;
    assert_string_equal(rendered("Vec<T> &amp; &#x41; &bogus; [docs](https://a.example) https://b.example", 80),
                        "Vec<T> & A &bogus; docs (https://a.example) https://b.example\n");
}

static void columns_and_windows_count_cells(void **state)
{
    (void)state;
    text_use_utf8();
    struct rows rows = {0};
    struct line wide = {0};
    line_add(&wide, ROLE_TEXT, "登录页面");
    line_add_window(rows_add(&rows), &wide, 1, 6);
    struct line *line = rows_add(&rows);
    line_add_column(line, ROLE_TEXT, "登录页面", 6);
    line_add_column(line, ROLE_TEXT, "7", -3);
    line_add_bar(line, ROLE_CHART, 0.375, 4);
    line_release(&wide);
    assert_string_equal(text_of(&rows), " 录页\n登录…   7━━\n");
}

static void the_editor_edits_by_character_within_its_limit(void **state)
{
    (void)state;
    struct editor editor = {.limit = 6};
    editor_set(&editor, "登录 ab");
    static const int32_t KEYS[] = {CONTROL('W'), PRESS_LEFT, PRESS_BACKSPACE, 'x', PRESS_HOME, PRESS_DELETE};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        editor_press(&editor, &(struct press){.key = KEYS[i]});
    assert_string_equal(editor_text(&editor), "x ");
    assert_int_equal(editor_press(&editor, &(struct press){.key = PRESS_PASTE, .text = "12345"}), EDIT_TOO_LONG);
    assert_int_equal(editor_press(&editor, &(struct press){.key = PRESS_PASTE, .text = "1\t3\033"}), EDIT_CHANGED);
    assert_string_equal(editor_text(&editor), "1 3␛x ");
    editor_release(&editor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(links_that_overlap_keep_the_text_after_them),
        HOME_TEST(text_wraps_at_words_and_by_cells),
        HOME_TEST(blocks_keep_their_shape),
        HOME_TEST(tables_align_and_give_way_when_narrow),
        HOME_TEST(tags_entities_and_links_read_as_meant),
        HOME_TEST(columns_and_windows_count_cells),
        HOME_TEST(the_editor_edits_by_character_within_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
