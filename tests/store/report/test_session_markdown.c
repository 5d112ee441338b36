#include "store/record/session_file.h"
#include "store/report/markdown_prose.h"
#include "store/report/session_markdown.h"
#include "tests/support/support.h"

#include <md4c-html.h>

static const char *turns(int first, int end, unsigned flags)
{
    struct history history;
    struct buf out = {0};
    assert_true(history_file_load(source_path("tests/fixtures/export-v1.jsonl"), "format-1", &history));
    session_markdown_turns(&history, first, end, flags, &out);
    history_release(&history);
    return arena_take(test_arena(), &out);
}

static void calls_stand_where_they_fell_in_the_reply(void **state)
{
    (void)state;
    assert_contains(turns(0, 1, 0),
                    "\n## Turn 0\n\n**You**, 2026-12-01 09:00\n\nCheckout fails one run in five (登录)\n\n"
                    "**Claude Code**\n\nLooking.\n\n- Bash `pnpm test` (failed, exit 2)\n\n"
                    "> Reasoning: It must be the timer\n\n- Edit `retry.js`\n\n"
                    "The timer is reset now.\n\n### Checkpoint 1: Timer fixed\n");
    assert_contains(turns(0, 1, MARKDOWN_DETAILS),
                    "timer\n\n- edit `retry.js`\n  ```diff\n  @@\n   retry();\n  -wait();\n  +reset();\n  ```\n");
}

static void a_page_holds_only_its_turns(void **state)
{
    (void)state;
    assert_string_equal(turns(1, 9, MARKDOWN_INERT),
                        "\n## Turn 1\n\n**You**, 2026-12-01 09:09\n\n```text\nPush it\n```\n\n"
                        "**Claude Code**\n\n> Failed: Overloaded\n");
    assert_string_equal(turns(2, 9, 0), "");
}

static void take_html(const MD_CHAR *html, MD_SIZE length, void *out)
{
    buf_add(out, html, length);
}

/* By a renderer that lets HTML through. */
static const char *rendered(const char *hostile)
{
    struct history history = {.session = {.id = "s", .title = hostile, .agent_name = hostile, .branch = hostile}};
    LIST_ADD(history.turns,
             (struct turn){.prompt = hostile, .reply = hostile, .outcome = TURN_FAILED, .error = hostile});
    LIST_ADD(history.turns, (struct turn){.index = 1, .prompt = "next"});
    LIST_ADD(history.calls, (struct call){.name = hostile, .subject = hostile, .output = hostile});
    LIST_ADD(history.touches, (struct touch){.path = hostile, .kind = TOUCH_EDIT, .diff = hostile});
    LIST_ADD(history.checkpoints, (struct checkpoint){.title = hostile, .sections[SECTION_OVERVIEW] = hostile});
    struct buf markdown = {0}, html = {0};
    session_markdown(&history, MARKDOWN_INERT | MARKDOWN_DETAILS, &markdown);
    md_html(markdown.data, (MD_SIZE)markdown.length, take_html, &html, MD_DIALECT_GITHUB, 0);
    buf_release(&markdown);
    history_release(&history);
    return arena_take(test_arena(), &html);
}

static void history_stays_text_when_it_is_rendered(void **state)
{
    (void)state;
    static const char *const HOSTILE[] = {
        "<script>x</script>",
        "```\n<script>x</script>",
        "~~~~\n```\n````\n<script>",
        "a\r```\r<script>",
        "\\\\<script> `<script>` ``<script>`",
        "    <script>",
        "> ```\n> a\n<script>",
        "- a\n  ```\n<script>",
        "<http://a`b> <script> `",
        "| a | b |\n|---|---|\n| `x | <script>` |",
        "![x](https://a.example/x.png) ![y]\n\n[y]: https://a.example/y.png",
        "[x](javascript:x) [y] <javascript:x>\n\n[y]:\n  javascript:x",
        "<!-- \x1b[2J",
    };
    for (size_t i = 0; i < COUNT_OF(HOSTILE); i++) {
        const char *html = rendered(HOSTILE[i]);
        assert_lacks(html, "<script");
        assert_lacks(html, "<img");
        assert_lacks(html, "href=\"javascript");
        assert_lacks(html, "\x1b");
        assert_contains(html, "<h2>Turn 1</h2>");
    }
}

static void a_reply_keeps_its_code_and_links(void **state)
{
    (void)state;
    const char *reply = "**Use** `Vec<T>`, see [docs](https://a.example).\n\n```c\n#include <x.h>\n```\n";
    struct buf out = {0};
    markdown_add_prose(&out, reply);
    assert_string_equal(arena_take(test_arena(), &out), reply);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(calls_stand_where_they_fell_in_the_reply),
        HOME_TEST(a_page_holds_only_its_turns),
        HOME_TEST(history_stays_text_when_it_is_rendered),
        HOME_TEST(a_reply_keeps_its_code_and_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
