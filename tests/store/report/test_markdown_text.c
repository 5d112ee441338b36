#include "store/report/markdown.h"
#include "store/util/text.h"
#include "tests/support/support.h"

#include <md4c-html.h>

static void collect(const MD_CHAR *text, MD_SIZE length, void *html)
{
    buf_add(html, text, length);
}

/* What a Markdown reader makes of it. Releases it. */
static const char *rendered(struct buf *markdown)
{
    struct buf html = {0};
    assert_int_equal(md_html(buf_text(markdown), (MD_SIZE)markdown->length, collect, &html,
                             MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH, 0),
                     0);
    buf_release(markdown);
    return arena_take(test_arena(), &html);
}

static void text_renders_as_itself(void **state)
{
    (void)state;
    for (const char *const *text =
             ARGS("# one", "- two", "3. three", "4) four", "---", "**bold** _it_ `code`", "__init__.py",
                  "[a](http://b) ![c](d)", "~~gone~~ ~too~", "a \\* b \\", "| a | b |", "```");
         *text; text++) {
        struct buf markdown = {0};
        markdown_add_text(&markdown, *text, SIZE_MAX);
        assert_string_equal(rendered(&markdown), format("<p>%s</p>\n", *text));
    }
    struct buf markdown = {0};
    markdown_add_text(&markdown, "> <img src=x>\n&amp; \x1b[2J", SIZE_MAX);
    assert_string_equal(rendered(&markdown), "<p>&gt; &lt;img src=x&gt; &amp;amp; ␛[2J</p>\n");
}

static void ordinary_text_gets_no_backslashes(void **state)
{
    (void)state;
    for (const char *const *text =
             ARGS("src/tax_rate.test.ts", "#42 is 1 < 2 & ~$3.00+", "~<$0.01", "2026-12-25", "3.5");
         *text; text++) {
        struct buf markdown = {0};
        markdown_add_text(&markdown, *text, SIZE_MAX);
        assert_string_equal(arena_take(test_arena(), &markdown), *text);
    }
}

static void code_cannot_close_its_span_or_fence(void **state)
{
    (void)state;
    struct buf markdown = {0};
    markdown_add_code(&markdown, "`a`` *b*`", SIZE_MAX);
    assert_string_equal(rendered(&markdown), "<p><code>`a`` *b*`</code></p>\n");
    markdown_add_fenced(&markdown, NULL, NULL, "```\n*b*");
    assert_string_equal(rendered(&markdown), "<pre><code>```\n*b*\n</code></pre>\n");
    markdown_add_quote(&markdown, NULL, "one\r\n\r\n# two");
    assert_string_equal(rendered(&markdown), "<blockquote>\n<p>one</p>\n<p># two</p>\n</blockquote>\n");
}

static void only_the_web_is_linked(void **state)
{
    (void)state;
    struct buf markdown = {0};
    markdown_add_link(&markdown, "#1", "javascript:alert(1)");
    assert_string_equal(rendered(&markdown), "<p>#1</p>\n");
    markdown_add_link(&markdown, "#1", "https://example.com/a) *b*");
    assert_string_equal(rendered(&markdown), "<p><a href=\"https://example.com/a%29%20%2Ab%2A\">#1</a></p>\n");
}

static void a_table_lines_up(void **state)
{
    (void)state;
    text_use_utf8();
    struct markdown_table table = {.column_count = 2, .text_columns = 1};
    for (const char *const *cell = ARGS("Name", "Cost", "登录|x", "1"); *cell; cell++)
        markdown_table_add(&table, *cell);
    struct buf markdown = {0};
    markdown_table_finish(&table, &markdown);
    assert_string_equal(arena_take(test_arena(), &markdown),
                        "| Name    | Cost |\n"
                        "| ------- | ---: |\n"
                        "| 登录\\|x |    1 |\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(text_renders_as_itself),
        HOME_TEST(ordinary_text_gets_no_backslashes),
        HOME_TEST(code_cannot_close_its_span_or_fence),
        HOME_TEST(only_the_web_is_linked),
        HOME_TEST(a_table_lines_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
