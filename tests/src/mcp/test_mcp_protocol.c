/* The real server, with lines in and lines out. */
#include "src/mcp/mcp.h"
#include "store/util/text.h"
#include "tests/support/support.h"

#include <string.h>

#define PING "{'jsonrpc':'2.0','id':'last','method':'ping'}"
#define META_KEY(name) "'io.modelcontextprotocol/" name "':"
#define META(revision) "'_meta':{" META_KEY("protocolVersion") "'" revision "'," META_KEY("clientCapabilities") "{}}"

/* Every line of its output, parsed, as an array. A ping at the end shows that it lived on. */
static const cJSON *answers_with(const char *lines, const char *const args[])
{
    const char *rest = succeed(run_daybook(NULL, quoted(format("%s\n" PING, lines)), args)), *line;
    assert_true(text_ends_with(rest, quoted("{'jsonrpc':'2.0','id':'last','result':{}}\n")));
    struct buf all = {0};
    json_begin_array(&all, NULL);
    for (size_t length; text_next_line(&rest, &line, &length) && !text_is_blank(rest);)
        json_put_raw(&all, NULL, format("%.*s", (int)length, line));
    json_end_array(&all);
    return parse_json(arena_take(test_arena(), &all));
}

static const cJSON *answers(const char *lines)
{
    return answers_with(lines, ARGS("mcp"));
}

static const char *request(const char *method, const char *params)
{
    return format("{'jsonrpc':'2.0','id':1,'method':'%s','params':{%s}}", method, params);
}

static void malformed_messages_get_the_proper_errors(void **state)
{
    (void)state;
    const struct {
        const char *line;
        int code;
        bool has_id;
    } CASES[] = {
        {"{'jsonrpc':'2.0','id':1,", -32700, false},
        {"\xff\xfe", -32700, false},
        {"[]", -32600, false},
        {"[" PING "]", -32600, false},
        {"5", -32600, false},
        {"{'id':1,'method':'ping'}", -32600, true},
        {"{'jsonrpc':'2.0','id':1,'method':7}", -32600, true},
        {"{'jsonrpc':'2.0','id':null,'method':'ping'}", -32600, false},
        {"{'jsonrpc':'2.0','id':1,'method':'tools/call','params':[]}", -32602, true},
        {request("resources/list", ""), -32601, true},
        {request("initialize", ""), -32602, true},
        {request("tools/call", ""), -32602, true},
        {request("tools/call", "'name':'delete_all'"), -32602, true},
        {request("tools/call", "'name':'cost','arguments':'day'"), -32602, true},
        {request("tools/list", "'cursor':'x'"), -32602, true},
        {request("prompts/get", "'name':'poem'"), -32602, true},
        {request("prompts/get", "'name':'search'"), -32602, true},
        {request("server/discover", ""), -32602, true},
        {request("tools/list", "'_meta':{'io.modelcontextprotocol/protocolVersion':'2026-07-28'}"), -32602, true},
        {request("tools/list", META("2031-01-01")), -32022, true},
        {request("ping", META("2026-07-28")), -32601, true},
    };
    struct buf lines = {0};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        buf_join(&lines, "\n", CASES[i].line);
    const cJSON *all = answers(arena_take(test_arena(), &lines));
    assert_int_equal(cJSON_GetArraySize(all), COUNT_OF(CASES));
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const cJSON *answer = cJSON_GetArrayItem(all, (int)i);
        if (json_int(answer, "error.code", 0) != CASES[i].code || cJSON_HasObjectItem(answer, "id") != CASES[i].has_id)
            fail_msg("%s: %s", CASES[i].line, cJSON_PrintUnformatted(answer));
    }
}

static void an_unreadable_id_is_null_only_in_older_revisions(void **state)
{
    (void)state;
    const cJSON *older = answers(format("%s\n{", request("initialize", "'protocolVersion':'2025-06-18'")));
    assert_true(cJSON_IsNull(json_get(older->child->next, "id")));
    const cJSON *newer = answers(format("%s\n{", request("initialize", "'protocolVersion':'2025-11-25'")));
    assert_int_equal(json_int(newer->child->next, "error.code", 0), -32700);
    assert_false(cJSON_HasObjectItem(newer->child->next, "id"));
}

static void notifications_responses_and_blank_lines_get_no_answer(void **state)
{
    (void)state;
    assert_null(answers("{'jsonrpc':'2.0','method':'notifications/initialized'}\r\n\r\n  \n"
                        "{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':'last'}}\n"
                        "{'jsonrpc':'2.0','method':'tools/call'}\n{'jsonrpc':'2.0','id':4,'result':{}}")
                    ->child);
}

static void the_handshake_agrees_on_a_revision(void **state)
{
    (void)state;
    const cJSON *answer = answers(format("%s\n%s\n[" PING ",{'jsonrpc':'2.0','method':'x'}]",
                                         request("initialize", "'protocolVersion':'1999-01-01'"),
                                         request("initialize", "'protocolVersion':'2025-03-26'")))
                              ->child;
    assert_string_equal(json_text(answer, "result.protocolVersion"), "2025-11-25");
    assert_string_equal(json_text(answer->next, "result.protocolVersion"), "2025-03-26");
    assert_int_equal(cJSON_GetArraySize(answer->next->next), 1);
    assert_true(json_is(answer->next->next->child, "id", "last"));
}

static void a_stateless_request_needs_no_handshake(void **state)
{
    (void)state;
    const cJSON *answer = answers(format("%s\n%s", request("server/discover", META("2026-07-28")),
                                         request("tools/list", META("2026-07-28"))))
                              ->child;
    assert_string_equal(json_text(json_array(answer, "result.supportedVersions")->child, ""), "2026-07-28");
    assert_string_equal(json_text(answer->next, "result.resultType"), "complete");
    assert_string_equal(json_text(answer->next, "result.cacheScope"), "private");
    assert_int_equal(cJSON_GetArraySize(json_array(answer->next, "result.tools")), 9);
}

static void read_only_leaves_out_the_tools_that_write(void **state)
{
    (void)state;
    const char *lines = format("%s\n%s", request("tools/list", ""),
                               request("tools/call", "'name':'log_turn','arguments':{'role':'user','content':'x'}"));
    const cJSON *answer = answers_with(lines, ARGS("mcp", "--read-only"))->child;
    assert_int_equal(cJSON_GetArraySize(json_array(answer, "result.tools")), 7);
    for (const cJSON *tool = json_array(answer, "result.tools")->child; tool; tool = tool->next)
        assert_true(json_true(tool, "annotations.readOnlyHint"));
    assert_int_equal(json_int(answer->next, "error.code", 0), -32602);
}

static const char *ping_of_size(int size)
{
    static const char TEMPLATE[] = "{'method':'ping','params':{'id':1,'pad':'}\\'%*s'},'jsonrpc':'2.0','id':9}";
    return format(TEMPLATE, size - (int)strlen(format(TEMPLATE, 0, "")), "");
}

static void a_message_past_16_mb_gets_an_error_under_its_id(void **state)
{
    (void)state;
    const cJSON *answer =
        answers(format("%s\n%s", ping_of_size(MCP_MESSAGE_LIMIT), ping_of_size(MCP_MESSAGE_LIMIT + 1)))->child;
    assert_non_null(json_object(answer, "result"));
    assert_contains(json_text(answer->next, "error.message"), "16 MB");
    assert_int_equal(json_int(answer->next, "id", 0), 9);
}

static void a_cancelled_query_gets_no_answer(void **state)
{
    (void)state;
    const char *endless = request("tools/call",
                                  "'name':'session_store_sql','arguments':{'query':"
                                  "'WITH n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n'}");
    assert_null(
        answers(format("%s\n{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':1}}", endless))
            ->child);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(malformed_messages_get_the_proper_errors),
        HOME_TEST(an_unreadable_id_is_null_only_in_older_revisions),
        HOME_TEST(notifications_responses_and_blank_lines_get_no_answer),
        HOME_TEST(the_handshake_agrees_on_a_revision),
        HOME_TEST(a_stateless_request_needs_no_handshake),
        HOME_TEST(read_only_leaves_out_the_tools_that_write),
        HOME_TEST(a_message_past_16_mb_gets_an_error_under_its_id),
        HOME_TEST(a_cancelled_query_gets_no_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
