/* The same questions through the command line and through MCP get the same answers. */
#include "store/journal/journal.h"
#include "store/ops/report.h"
#include "store/util/text.h"
#include "tests/support/checkout.h"

#include <string.h>

#define OLD "function total(items) {\n  return sum(items);\n}\n"
#define ADDED "function discount(code) {\n  return CODES[code];\n}\n"

static const cJSON *ask(const char *folder, const char *method, const char *params)
{
    const char *request = quoted(format("{'jsonrpc':'2.0','id':1,'method':'%s','params':{%s}}\n", method, params));
    return parse_json(succeed(run_daybook(folder ? home_path(folder) : NULL, request, ARGS("mcp"))));
}

/* With 1 for a failure, whose message is then in `errors`. */
static struct run tool(const char *folder, const char *name, const char *arguments)
{
    const cJSON *response = ask(folder, "tools/call", format("'name':'%s','arguments':{%s}", name, arguments));
    const char *text = json_text(json_array(response, "result.content")->child, "text");
    if (json_true(response, "result.isError"))
        return (struct run){.status = 1, .out = "", .errors = text};
    return (struct run){.out = text, .errors = ""};
}

static const char *prompt(const char *name, const char *arguments)
{
    const cJSON *response = ask(NULL, "prompts/get", format("'name':'%s','arguments':{%s}", name, arguments));
    return json_text(json_array(response, "result.messages")->child, "content.text");
}

/* What a person sees, with the notices where an agent gets them. */
static const char *with_notices(struct run run)
{
    struct buf text = {0};
    buf_puts(&text, succeed(run));
    const char *line;
    size_t length;
    for (const char *rest = run.errors; text_next_line(&rest, &line, &length);)
        buf_printf(&text, "\nNote: %s\n", text_after(format("%.*s", (int)length, line), "daybook: "));
    return arena_take(test_arena(), &text);
}

/* "(turn 2 of" for a person is "(turn 1 of" for an agent. */
static const char *with_turns_from_zero(const char *text)
{
    struct buf out = {0};
    for (const char *at; (at = strstr(text, "turn "));) {
        char *end;
        at += strlen("turn ");
        long number = strtol(at, &end, 10);
        buf_add(&out, text, (size_t)(at - text));
        text = at;
        if (end > at && text_starts_with(end, " of ")) {
            buf_printf(&out, "%ld", number - 1);
            text = end;
        }
    }
    buf_puts(&out, text);
    return arena_take(test_arena(), &out);
}

static const struct {
    const char *name, *value;
} FILTERS[] = {{"repo", "shop"},    {"repo", "nowhere"}, {"branch", "main"},     {"agent", "cop"},
               {"device", "local"}, {"since", "3d"},     {"until", "yesterday"}, {"since", "2026-11-01"}};

/* Walks the table, so a new report is asked too. */
static void every_report_that_takes_filters_agrees_under_each(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    int compared = 0;
    for (const struct report *const *each = REPORTS; *each; each++) {
        const struct report *report = *each;
        if (!(report->flags & REPORT_TAKES_FILTERS) || report->fewest_operands)
            continue;
        char *tool_name = arena_strdup(test_arena(), report->name);
        for (char *dash; (dash = strchr(tool_name, '-'));)
            *dash = '_';
        for (size_t i = 0; i < COUNT_OF(FILTERS); i++) {
            const char *arguments = format("'%s':'%s'", FILTERS[i].name, FILTERS[i].value);
            struct run command = daybook(report->name, format("--%s", FILTERS[i].name), FILTERS[i].value);
            if (command.status) {
                assert_null(prompt(report->name, arguments));
                continue;
            }
            const char *expected = with_turns_from_zero(with_notices(command));
            if (report->tool.description)
                assert_string_equal(succeed(tool(NULL, tool_name, arguments)), expected);
            if (report->prompt.request)
                assert_contains(prompt(report->name, arguments), expected);
            compared++;
        }
    }
    assert_true(compared > 4 * (int)COUNT_OF(FILTERS));
}

static void cost_agrees_by_every_key(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    const char *const *keys = ARGS("day", "week", "month", "repo", "branch", "pr", "model", "agent", "session");
    for (; *keys; keys++)
        assert_string_equal(succeed(tool(NULL, "cost", format("'by':'%s','sort':'output'", *keys))),
                            with_notices(daybook("cost", "--by", *keys, "--sort", "output")));
}

static void what_one_refuses_the_other_refuses(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    shop_edit("agent", 10, "cart.js", OLD, OLD ADDED);
    const struct {
        const char *const *words;
        const char *arguments, *cause;
    } CASES[] = {
        {ARGS("cost", "agent", "--since", "1d"), "'session_id':'agent','since':'1d'", "shows all of it"},
        {ARGS("cost", "agent", "--by", "day"), "'session_id':'agent','by':'day'", "shows all of it"},
        {ARGS("cost", "nobody"), "'session_id':'nobody'", "no session's id starts with 'nobody'"},
        {ARGS("cost", "--agent", "nobody"), "'agent':'nobody'", "unknown agent 'nobody'"},
        {ARGS("standup", "--until", "soonish"), "'until':'soonish'", "until takes a time"},
        {ARGS("blame", "cart.js:3-2"), "'file':'cart.js:3-2'", "3-2 is not a line or a range"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct run command = run_daybook(home_path("shop"), NULL, CASES[i].words);
        assert_int_not_equal(command.status, 0);
        assert_contains(command.errors, CASES[i].cause);
        assert_contains(tool("shop", CASES[i].words[0], CASES[i].arguments).errors, CASES[i].cause);
    }
}

static void blame_takes_the_same_targets(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    shop_edit("agent", 10, "cart.js", OLD, OLD ADDED);
    write_file("shop/cart.js", OLD ADDED);
    shop_commit("shop", 20);
    static const struct {
        const char *target, *rows, *lines;
    } CASES[] = {{"cart.js", "4|6|agent|0", "4-6"},
                 {"cart.js:5", "5|5|agent|0", "5"},
                 {"cart.js:3-5", "4|5|agent|0", "4-5"},
                 {"cart.js:6:2", "6|6|agent|0", "6"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(json_rows(in_shop("blame", CASES[i].target, "--json"),
                                      ARGS("line", "end_line", "session_id", "turn_index")),
                            CASES[i].rows);
        const char *answer = succeed(tool("shop", "blame", format("'file':'%s'", CASES[i].target)));
        assert_contains(answer, "`agent`, turn 0,");
        assert_contains(answer, format("- Lines: %s (", CASES[i].lines));
    }
    assert_contains(succeed(tool("shop", "blame", "'file':'cart.js','line':5")), "- Lines: 5 (");
    assert_contains(succeed(tool("shop", "blame", "'commit':'HEAD'")), "`agent`, turn 0,");
}

static void a_turn_that_mcp_names_is_the_one_to_pass(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    const cJSON *truth = sample_session("copilot-cli", "old-resumed");
    const char *id = json_text(truth, "id");
    const char *table = succeed(tool(NULL, "cost", format("'session_id':'%s'", id)));
    int turn = 0;
    for (const cJSON *text = json_array(truth, "prompts")->child; text; text = text->next, turn++) {
        assert_contains(table, format("| %-4d | %.9s", turn, text->valuestring));
        assert_contains(daybook_ok("cost", id), format("| %-4d | %.9s", turn + 1, text->valuestring));
        assert_contains(succeed(tool(NULL, "get_session", format("'session_id':'%s','turn':%d", id, turn))),
                        text->valuestring);
    }
    assert_int_equal(turn, 2);
}

static void the_standup_tells_both_that_gh_is_missing(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    assert_contains(daybook("standup").errors, "pull requests were not all looked up");
    assert_contains(succeed(tool(NULL, "standup", "")), "\nNote: pull requests were not all looked up");
}

static void both_list_the_same_sessions(void **state)
{
    (void)state;
    home_add_sample("agentlog");
    const cJSON *listed = daybook_json("sessions", "--json");
    assert_int_equal(cJSON_GetArraySize(listed), 6);
    const char *found = succeed(tool(NULL, "search_sessions", ""));
    assert_contains(found, "6 sessions found");
    for (const cJSON *session = listed->child; session; session = session->next)
        assert_contains(found, json_text(session, "id"));
}

static void a_tag_is_found_however_its_hash_was_typed_or_stored(void **state)
{
    (void)state;
    shop_session_end(shop_session(LOG_COPILOT, "typed", "shop", 1, "One"));
    shop_session_end(shop_session(LOG_COPILOT, "stored", "shop", 2, "Two"));
    daybook_ok("tag", "typed", "#bug");
    struct journal *journal = journal_open(test_settings(), NULL);
    assert_true(
        journal_add_mark(journal, &(struct mark){.session_id = "stored", .kind = MARK_TAG, .value = "#bug"}, NULL));
    journal_close(journal);

    assert_string_equal(json_rows(daybook("tags", "--json"), ARGS("tag", "sessions")), "bug|2");
    assert_int_equal(cJSON_GetArraySize(daybook_json("search", "tag:bug", "--json")), 2);
    assert_int_equal(cJSON_GetArraySize(daybook_json("search", "tag:#bug", "--json")), 2);
    assert_contains(succeed(tool(NULL, "search_sessions", "'query':'tag:bug'")), "2 sessions found");
    daybook_ok("tag", "stored", "--remove", "bug");
    daybook_ok("tag", "typed", "--remove", "#bug");
    assert_string_equal(json_rows(daybook("tags", "--json"), ARGS("tag")), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(every_report_that_takes_filters_agrees_under_each),
        HOME_TEST(cost_agrees_by_every_key),
        HOME_TEST(what_one_refuses_the_other_refuses),
        HOME_TEST(blame_takes_the_same_targets),
        HOME_TEST(a_turn_that_mcp_names_is_the_one_to_pass),
        HOME_TEST(the_standup_tells_both_that_gh_is_missing),
        HOME_TEST(both_list_the_same_sessions),
        HOME_TEST(a_tag_is_found_however_its_hash_was_typed_or_stored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
