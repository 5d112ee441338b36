/* The tools and prompts, in process. */
#include "src/mcp/mcp.h"
#include "store/query/sql/sql.h"
#include "store/util/file.h"
#include "store/util/text.h"
#include "tests/support/made_up.h"
#include "tests/support/support.h"

#include <string.h>

static struct mcp_server server;

static int start(void **state)
{
    int failure = home_setup(state);
    mcp_server_init(&server, test_settings(), false);
    return failure;
}

static int stop(void **state)
{
    mcp_server_release(&server);
    return home_teardown(state);
}

#define SERVER_TEST(test) cmocka_unit_test_setup_teardown(test, start, stop)

static const cJSON *ask(const char *method, const char *params)
{
    struct mcp_message message = {
        .json =
            json_parse(quoted(format("{'jsonrpc':'2.0','id':1,'method':'%s','params':{%s}}", method, params)), NULL)};
    assert_non_null(message.json);
    struct buf out = {0};
    mcp_answer(&server, &message, &out);
    cJSON_Delete(message.json);
    return json_get(parse_json(arena_take(test_arena(), &out)), "result");
}

static const char *call(const char *tool, const char *arguments, bool fails)
{
    const cJSON *result = ask("tools/call", format("'name':'%s','arguments':{%s}", tool, arguments));
    const char *text = json_text(json_array(result, "content")->child, "text");
    if (json_true(result, "isError") != fails)
        fail_msg("%s: %.500s", tool, text);
    assert_in_range(text_characters(text), 1, 30000);
    return text;
}

#define use(tool, ...) call(tool, format(__VA_ARGS__), false)
#define misuse(tool, ...) call(tool, format(__VA_ARGS__), true)

static const char *trace_of(const char *answer)
{
    return json_text(parse_json(answer), "trace_id");
}

static void the_sql_tool_answers_as_the_command_does(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    assert_string_equal(use("session_store_sql", "'action':'query','subcommand':'x','query':'SELECT * FROM events'"),
                        daybook_ok("sql", "SELECT * FROM events"));
    assert_contains(use("session_store_sql", "'dialect':'cloud','query':'SELECT 7 / 2'"), "| 3.5 |");
    assert_contains(misuse("session_store_sql", "'query':'DELETE FROM turns'"), "refused");
    assert_contains(misuse("session_store_sql", "'query':'SELECT nope'"), "no such column");
    assert_contains(misuse("session_store_sql", "'action':'delete'"), "action must be one of query, reindex");
    assert_contains(use("session_store_sql", "'action':'reindex'"), "0 sessions processed");
    assert_lacks(use("session_store_sql", "'action':'reindex','force':true"), "\n0 sessions processed");
}

static void the_description_and_the_manual_have_every_column(void **state)
{
    (void)state;
    const char *description = json_text(json_array(ask("tools/list", ""), "tools")->child, "description");
    const char *manual = read_file(source_path("docs/sql.md"));
    struct public_tables tables = {0};
    assert_true(query_public_tables(test_query(), &tables, NULL));
    LIST_EACH (const struct public_table, table, tables) {
        struct buf joined = {0};
        for (size_t i = 0; i < table->columns.count; i++)
            buf_join(&joined, ", ", table->columns.items[i]);
        const char *columns = arena_take(test_arena(), &joined);
        assert_contains(description, format("%s(%s)", table->name, columns));
        assert_contains(manual, format("| `%s` | %s |", table->name, columns));
    }
    public_tables_release(&tables);
}

static void wrong_arguments_are_explained(void **state)
{
    (void)state;
    assert_contains(misuse("get_session", "'turn':1"), "session_id is required");
    assert_contains(misuse("search_sessions", "'limit':'5'"), "limit must be of type integer");
    assert_contains(misuse("search_sessions", "'limit':101"), "limit must be at most 100");
    assert_contains(misuse("cost", "'repository':'x'"), "repository is no parameter; there are by");
    assert_contains(misuse("standup", "'since':'soonish'"), "since takes a time");
    assert_contains(misuse("standup", "'agent':'nobody'"), "unknown agent 'nobody' (copilot-cli, claude-code,");
    assert_contains(misuse("log_intent", "'task':'t','model':'m','transcript':[{'role':'user'}]"),
                    "content is required");
    assert_contains(misuse("log_turn", "'role':'user','content':'x','trace_id':'nope'"),
                    "no session was logged as nope");
    assert_contains(use("search_sessions", "'query':'x','repo':null"), "0 sessions found");
}

static void search_leads_to_a_session_and_reports_match_the_commands(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    const cJSON *truth = sample_session("copilot-cli", "old-resumed");
    const char *id = json_text(truth, "id"), *prompt = json_text(json_array(truth, "prompts")->child, "");
    assert_contains(use("search_sessions", "'query':'%s'", prompt), id);
    assert_lacks(use("search_sessions", "'query':'%s','repo':'infra'", prompt), id);
    assert_contains(use("search_sessions", "'limit':2"), " more. Add words");
    assert_contains(use("get_session", "'session_id':'%.8s'", id), format("\n%s\n", prompt));
    assert_lacks(use("get_session", "'session_id':'%s','turn':1", id), prompt);
    assert_contains(misuse("get_session", "'session_id':'%s','turn':2", id), "has 2 turns");
    assert_contains(misuse("get_session", "'session_id':'%s','cursor':'-1:0'", id), "cursor must be");
    assert_contains(use("standup", "'repo':'shop'"), daybook_ok("standup", "--repo", "shop"));
    assert_contains(use("cost", "'by':'model'"), "claude-sonnet-4.5");
    assert_contains(use("cost", "'session_id':'%s'", id), "commit it");
    const char *readme = json_text(json_array(truth, "files_written")->child, "");
    assert_contains(use("blame", "'file':'%s'", readme), id);
    assert_contains(misuse("blame", "'line':1"), "file or commit");
}

static void prompts_hand_over_the_reports(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    static const char *const NAMES[] = {"standup", "tips", "cost-tips", "improve"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const cJSON *result = ask("prompts/get", format("'name':'%s','arguments':{'repo':'acme/shop'}", NAMES[i]));
        const char *report = daybook_ok(NAMES[i], "--repo", "acme/shop");
        assert_contains(json_text(json_array(result, "messages")->child, "content.text"),
                        format("---\n\n%.*s", (int)strcspn(report, "\n"), report));
    }
    const cJSON *result = ask("prompts/get", "'name':'search','arguments':{'query':'Development section'}");
    assert_contains(json_text(json_array(result, "messages")->child, "content.text"),
                    json_text(sample_session("copilot-cli", "old-resumed"), "id"));
}

static void pages_hold_every_character_once(void **state)
{
    (void)state;
    static const int SIZES[] = {10, 25000, 4000, 4000, 4000, 10};
    const char *id = NULL;
    int written = 0, read = 0, pages = 0;
    for (size_t i = 0; i < COUNT_OF(SIZES); written += SIZES[i++]) {
        struct buf text = {0};
        buf_repeat(&text, "界", SIZES[i]);
        id = trace_of(use("log_turn", "'role':'user','content':'go'"));
        use("log_turn", "'role':'assistant','content':'%s'", arena_take(test_arena(), &text));
    }
    for (const char *cursor = ""; cursor; pages++) {
        const char *page =
            use("get_session", "'session_id':'%s','cursor':'%.*s'", id, (int)strcspn(cursor, "\""), cursor);
        for (const char *at = page; *at; at++)
            read += text_starts_with(at, "界");
        cursor = text_after(strstr(page, "cursor \""), "cursor \"");
        assert_true(cursor || strstr(page, "End of the session"));
    }
    assert_int_equal(read, written);
    assert_in_range(pages, 4, 7);
}

static void logged_turns_become_a_session(void **state)
{
    (void)state;
    write_file("shop/cart.c", "int cart;\n");
    git_ok("shop", "init", "-q", "-b", "fix/cart");
    ask("initialize", "'protocolVersion':'2025-11-25','clientInfo':{'name':'cline'}");
    const char *id =
        trace_of(use("log_turn", "'role':'user','content':'Fix the cart','workspace_path':'~/shop','model':'m1'"));
    use("log_turn",
        "'trace_id':'%s','role':'tool','tool_name':'write_file','tool_input':'{\\'path\\':\\'cart.c\\'}',"
        "'content':'ok','token_usage':{'input_tokens':10,'output_tokens':1}",
        id);
    assert_sql("Fix the cart|NULL", "SELECT user_message, assistant_response FROM turns");
    use("log_turn",
        "'session_id':'%s','role':'assistant','content':'Fixed.','reasoning':'Off by one.',"
        "'token_usage':{'input_tokens':100,'output_tokens':20}",
        id);
    use("log_intent", "'trace_id':'%s','task':'Cart totals','model':'m1','affected_files':['cart.c','total.c']", id);
    assert_sql(format("%s|mcp|cline|shop|fix/cart|Cart totals", id),
               "SELECT id, source, agent_name, repository, branch, title FROM sessions");
    assert_sql("Fix the cart|Fixed.", "SELECT user_message, assistant_response FROM turns");
    assert_sql("m1|100|20", "SELECT model, sum(input_tokens), sum(output_tokens) FROM usage");
    assert_sql(format("%s|1\n%s|1", home_path("shop/cart.c"), home_path("shop/total.c")),
               "SELECT file_path, edits FROM session_files ORDER BY 1");
    assert_index_is_fresh();
    folder_remove(test_settings()->cache_folder);
    assert_contains(use("search_sessions", "'query':'cart','agent':'mcp'"), id);
}

static void a_logged_session_is_bound_to_its_commit(void **state)
{
    (void)state;
    write_file("shop/cart.c", "int cart;\n");
    git_ok("shop", "init", "-q");
    succeed(run_daybook("shop", NULL, ARGS("hook", "install")));
    const char *id = trace_of(
        use("log_intent", "'task':'Add a cart','model':'m','workspace_path':'shop','affected_files':['cart.c']"));
    git_ok("shop", "add", "cart.c");
    setenv("GIT_COMMITTER_DATE", TEST_NOW, 1);
    git_ok("shop", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Add a cart");
    assert_sql(format("%s|Add a cart", id), "SELECT session_id, message FROM commit_bindings");
}

static void an_omitted_id_carries_on_only_until_the_task_ends(void **state)
{
    (void)state;
    const char *first = trace_of(use("log_turn", "'role':'assistant','content':'Unasked.'"));
    assert_string_equal(trace_of(use("log_intent", "'task':'One','model':'m'")), first);
    const char *second = trace_of(use("log_intent",
                                      "'task':'Two','model':'m','duration_ms':60000,'transcript':["
                                      "{'role':'user','content':'q'},{'role':'assistant','content':'a'}]"));
    assert_sql("Unasked.", "SELECT assistant_response FROM turns WHERE session_id = '%s'", first);
    assert_sql("q|a|2026-12-25T11:59:00.000Z",
               "SELECT user_message, assistant_response, timestamp FROM turns WHERE session_id = '%s'", second);
}

static void search_ranks_marks_its_guesses_and_masks_output(void **state)
{
    (void)state;
    struct buf key = {0};
    buf_puts(&key, "-----BEGIN RSA PRIVATE KEY-----\n");
    buf_repeat(&key, "MIIEowIBAAKCAQEAq7BFUpkGp3LQmlQ5S8MBTdrAoQo4eMGcV0MRIIEowIBAAKCA\n", 20);
    buf_puts(&key, "zebrafinch\n-----END RSA PRIVATE KEY-----\n");
    made_up_turn(made_up_begin(LOG_COPILOT, "about", "acme/shop", 9), "Fix the queue", "The queue is fixed.");
    struct log_writer *log = made_up_begin(LOG_COPILOT, "passing", "acme/infra", 1);
    made_up_turn(log, "Look", "A queue, and postgres://app:hunter2wombat@dbhost/shop among much else.");
    log_shell(log, "cat id_rsa", arena_take(test_arena(), &key), 0);
    made_up_flush(log);
    const char *ranked = use("search_sessions", "'query':'queue'");
    assert_contains(ranked, "2 sessions found.\n\n- Fix the queue\n  id about · acme/shop");
    assert_contains(use("search_sessions", "'query':'queue','order':'newest'"), "found.\n\n## acme/infra");
    const char *near = use("search_sessions", "'query':'qeuue'");
    assert_contains(near, "0 sessions found.\n\n## Near matches");
    assert_contains(near, "qeuue → queue");
    const char *in_key = use("search_sessions", "'query':'zebrafinch'");
    assert_contains(in_key, "matched in output");
    assert_lacks(in_key, "MIIE");
    assert_lacks(in_key, "zebrafinch");
    assert_lacks(use("search_sessions", "'query':'r2womb'"), "hunter");
}

static void credentials_are_masked_unless_switched_off(void **state)
{
    (void)state;
    const char *token = format("ghp_%s", "Zq81LmNo04PqRs7TuVwXy2aBcDeFgH3iJk59");
    const char *id = trace_of(use("log_turn", "'role':'user','content':'Push with %s please'", token));
    const char *answers[] = {
        use("get_session", "'session_id':'%s'", id),
        use("search_sessions", "'query':'push'"),
        use("session_store_sql", "'query':'SELECT user_message FROM turns'"),
        use("standup", "'since':'1d'"),
        use("session_store_sql",
            "'query':'SELECT snippet(search_index, 0, \\u0027[\\u0027, \\u0027]\\u0027, char(), 9)"
            " FROM search_index(\\u0027ghp\\u0027)'"),
        misuse("session_store_sql", "'query':'SELECT json_extract(1, user_message) FROM turns'"),
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        assert_lacks(answers[i], "Zq81LmNo");
    assert_contains(answers[2], "Push with [masked] please");
    assert_contains(answers[4], "Push with [[masked]] please");
    use("log_turn", "'role':'assistant','content':'Set postgres://app:Tr0ub4dor@dbhost/shop.'");
    assert_contains(use("search_sessions", "'query':'dbhost'"), "[masked]@dbhost");
    for (int words = 1; words < 9; words++)
        assert_lacks(use("session_store_sql",
                         "'query':'SELECT snippet(search_index, 0, char(60), char(62), char(), %d)"
                         " FROM search_index(\\u0027dbhost OR app\\u0027)'",
                         words),
                     "Tr0");
    assert_contains(use("session_store_sql",
                        "'query':'SELECT snippet(search_index, 0, char(40), char(41), char(43), 3)"
                        " FROM search_index(\\u0027dbhost\\u0027)'"),
                    "+[masked]@(dbhost)/shop.");
    assert_contains(use("session_store_sql",
                        "'query':'SELECT highlight(search_index, 0, char(40), char(41))"
                        " FROM search_index(\\u0027app\\u0027)'"),
                    "postgres://(app):[masked]@dbhost/shop.");
    write_file(".config/daybook/config.ini", "[privacy]\nmask = false\n");
    server.settings = test_settings();
    assert_contains(use("get_session", "'session_id':'%s'", id), token);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(the_sql_tool_answers_as_the_command_does),
        SERVER_TEST(the_description_and_the_manual_have_every_column),
        SERVER_TEST(wrong_arguments_are_explained),
        SERVER_TEST(search_leads_to_a_session_and_reports_match_the_commands),
        SERVER_TEST(prompts_hand_over_the_reports),
        SERVER_TEST(pages_hold_every_character_once),
        SERVER_TEST(logged_turns_become_a_session),
        SERVER_TEST(a_logged_session_is_bound_to_its_commit),
        SERVER_TEST(an_omitted_id_carries_on_only_until_the_task_ends),
        SERVER_TEST(search_ranks_marks_its_guesses_and_masks_output),
        SERVER_TEST(credentials_are_masked_unless_switched_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
