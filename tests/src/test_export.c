#include "store/util/file.h"
#include "store/util/text.h"
#include "tests/support/exchange_support.h"

#define FIXTURE source_path("tests/fixtures/export-v1.jsonl")

static void markdown_holds_the_conversation_its_diffs_and_its_subagents(void **state)
{
    (void)state;
    daybook_ok("import", FIXTURE);
    const char *text = daybook_ok("export", "format-1");
    assert_true(text_starts_with(text, "# Retry timer\n\n- Session: format-1\n- Agent: Claude Code\n"));
    assert_contains(text, "- Tags: flaky\n- Note: Watch the nightly run\n");
    assert_contains(text, "## Turn 2\n\n**You**, 2026-12-01 09:09\n\n```text\nPush it\n```\n");
    assert_contains(text, "  +reset();\n");
    assert_contains(text, "\n---\n\n# Find it\n\n- Session: format-1:explore\n");
}

static void ids_and_filters_choose_the_sessions(void **state)
{
    (void)state;
    write_editing_session(LOG_COPILOT, "one", "acme/shop", "About the shop");
    write_editing_session(LOG_COPILOT, "two", "acme/infra", "About the infra");
    assert_contains(daybook_ok("export"), "About the shop");
    assert_contains(daybook_ok("export"), "About the infra");
    assert_lacks(daybook_ok("export", "--repo", "infra"), "About the shop");
    assert_string_equal(daybook_ok("export", "on", "one"), daybook_ok("export", "--repo", "shop"));
    assert_string_equal(daybook_ok("export", "--agent", "codex"), "");
    daybook_ok("hide", "two");
    assert_lacks(daybook_ok("export", "--format", "jsonl"), "two");
    write_file("kept.md", "mine");
    assert_int_equal(daybook("export", "two", "--output", "kept.md").status, 1);
    assert_string_equal(read_file("kept.md"), "mine");
    assert_int_equal(daybook("export", "--format", "pdf").status, 2);
    assert_contains(daybook("export", "--output", "no/such.md").errors, "cannot write no/such.md");
}

static void the_page_has_no_markup_from_history(void **state)
{
    (void)state;
    const char *hostile =
        "</title></pre>\"><script>x()</script><img src=x> ![i](https://a.example/i.png)"
        " [l](javascript:x) &#27; \x1b[2J";
    struct log_writer *log = log_begin(
        getenv("HOME"), &(struct log_start){LOG_CLAUDE, "one", "/<script>", .branch = hostile, .title = hostile});
    log_prompt(log, hostile);
    log_reasoning(log, hostile);
    log_shell(log, hostile, hostile, 1);
    log_edit(log, "<img src=x>", hostile, "<script>");
    log_reply(log, format("**bold** [docs](https://a.example/docs) %s", hostile));
    log_compaction(log, hostile, (struct log_tokens){0});
    assert_true(log_end(log, NULL));
    write_editing_session(LOG_COPILOT, "two", "acme/shop", "Another, for a table of contents");
    daybook_ok("export", "--output", "page.html");
    const char *page = read_file("page.html");
    const char *const FORBIDDEN[] = {"<script", "<img", "href=\"javascript", "\x1b", "<link", "url("};
    for (size_t i = 0; i < COUNT_OF(FORBIDDEN); i++)
        assert_lacks(page, FORBIDDEN[i]);
    assert_contains(page, "default-src 'none'");
    assert_contains(page, "&lt;script&gt;x()&lt;/script&gt;");
    assert_contains(page, "<strong>bold</strong> <a href=\"https://a.example/docs\">docs</a>");
    assert_contains(page, "<ins>+edited();\n</ins>");
    struct stat status;
    assert_int_equal(stat("page.html", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void credentials_are_masked_unless_that_is_switched_off(void **state)
{
    (void)state;
    /* The title is cut inside the token. */
    write_editing_session(LOG_COPILOT, "one", "acme/shop", format("%060d " FAKE_TOKEN, 0));
    write_editing_session(LOG_COPILOT, "two", "acme/shop", "Another");
    daybook_ok("note", "two", FAKE_TOKEN);
    const char *const FORMATS[] = {"md", "html", "jsonl"};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        struct run run = daybook("export", "--format", FORMATS[i]);
        assert_lacks(succeed(run), "a1B2");
        assert_contains(run.errors, "masked 3 credentials");
        assert_contains(daybook_ok("export", "--format", FORMATS[i], "--no-mask"), FAKE_TOKEN);
    }
    write_file(".config/daybook/config.ini", "[privacy]\nmask = false\n");
    assert_contains(daybook_ok("export"), FAKE_TOKEN);
}

static void a_session_whose_log_is_away_comes_from_the_index(void **state)
{
    (void)state;
    const char *log = write_editing_session(LOG_CODEX, NULL, "acme/shop", "Still here");
    refresh();
    remove_path(log);
    struct run run = daybook("export", "--no-refresh");
    assert_contains(succeed(run), "Still here");
    assert_contains(run.errors, "without its diffs");
}

static void colour_codes_keep_no_credential_in_a_title(void **state)
{
    (void)state;
    write_editing_session(LOG_CODEX, NULL, "acme/shop", "Why \033[01;31m\033[KDB_PASS\033[m\033[K=Zq9xv81kLp");
    const char *text = daybook_ok("export");
    assert_contains(text, "# Why DB");
    assert_lacks(text, "Zq9xv81kLp");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(markdown_holds_the_conversation_its_diffs_and_its_subagents),
        HOME_TEST(ids_and_filters_choose_the_sessions),
        HOME_TEST(the_page_has_no_markup_from_history),
        HOME_TEST(credentials_are_masked_unless_that_is_switched_off),
        HOME_TEST(colour_codes_keep_no_credential_in_a_title),
        HOME_TEST(a_session_whose_log_is_away_comes_from_the_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
