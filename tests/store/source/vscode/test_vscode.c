/* Copilot Chat in VS Code: the samples against their truth files, and the shapes that real files have besides. */
#include "tests/store/source/copilot_cli/copilot_support.h"

#include "store/query/originals.h"
#include "store/util/text.h"

#include <string.h>

#define USER ".config/Code/User/"
#define WORKSPACE USER "workspaceStorage/w/"
#define CHAT WORKSPACE "chatSessions/s.jsonl"
#define LOG WORKSPACE "GitHub.copilot-chat/debug-logs/s/main.jsonl"
#define TURNS "SELECT user_message, assistant_response FROM turns"
#define T0 "17978454" /* with five more digits, a time on 2026-12-21 */

static const char *squeezed(const char *text)
{
    struct buf out = {0};
    for (text = text_or(text, ""); *text; text++)
        if (!strchr(" \n`", *text))
            buf_putc(&out, *text);
    return arena_take(test_arena(), &out);
}

static void check_turn(const cJSON *truth, const struct history *history, const struct turn *turn)
{
    assert_string_equal(turn->prompt, json_text(truth, "prompt"));
    assert_string_equal(squeezed(turn->reply), squeezed(json_text(truth, "response")));
    assert_int_equal(turn->time_ms, json_time(truth, "time"));
    assert_int_equal(turn->outcome, json_is(truth, "state", "cancelled") ? TURN_ABORTED : TURN_DONE);
    int made = 0;
    LIST_EACH (const struct call, call, history->calls)
        if (call->turn == turn->index)
            assert_true(json_is(cJSON_GetArrayItem(json_array(truth, "tools"), made++), "", call->name));
    assert_int_equal(made, cJSON_GetArraySize(json_array(truth, "tools")));
}

static void check_list(const char *got, const cJSON *items, const char *(*spell)(const cJSON *item))
{
    struct buf wanted = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, items)
        buf_join(&wanted, "\n", spell(item));
    assert_string_equal(got, arena_take(test_arena(), &wanted));
}

static const char *spell_file(const cJSON *file)
{
    return format("%s|%d", json_text(file, "path"), json_true(file, "edited"));
}

static const char *spell_ref(const cJSON *ref)
{
    return format("%s|%s", json_text(ref, "type"), json_text(ref, "value"));
}

static void check_tokens(const cJSON *truth, const char *id)
{
    const cJSON *model, *models = json_object(truth, "tokens_with_children");
    const char *family =
        format("FROM usage WHERE session_id IN (SELECT id FROM sessions WHERE '%s' IN (id, parent_id))", id);
    assert_sql(format("%d", cJSON_GetArraySize(models)), "SELECT count(DISTINCT model) %s", family);
    cJSON_ArrayForEach (model, models)
        assert_sql(
            format("%d|%d|%d", (int)json_int(model, "input", 0), (int)json_int(model, "cached", 0),
                   (int)json_int(model, "output", 0)),
            "SELECT sum(input_tokens), sum(coalesce(cache_read_tokens, 0)), sum(output_tokens) %s AND model = '%s'",
            family, model->string);
}

static void check_sample(const char *set)
{
    home_add_sample(set);
    const cJSON *truth, *sessions = json_array(sample_truth(set), "sessions");
    cJSON_ArrayForEach (truth, sessions) {
        const char *id = json_text(truth, "id");
        const struct history *history = copilot_whole(id);
        const char *const fields[][2] = {{history->session.title, "title"},
                                         {history->session.cwd, "cwd"},
                                         {history->session.repository, "repository"},
                                         {history->session.branch, "branch"},
                                         {history->session.parent_id, "parent"}};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            assert_string_equal(text_or(fields[i][0], ""), text_or(json_text(truth, fields[i][1]), ""));
        assert_int_equal(history->turns.count, json_int(truth, "turn_count", UNKNOWN));
        LIST_EACH (const struct turn, turn, history->turns)
            check_turn(cJSON_GetArrayItem(json_array(truth, "turns"), turn->index), history, turn);
        assert_int_equal(history->checkpoints.count, json_int(truth, "checkpoints", UNKNOWN));
        check_list(sql("SELECT file_path, edits > 0 FROM session_files WHERE session_id = '%s' ORDER BY 1", id),
                   json_array(truth, "files"), spell_file);
        check_list(sql("SELECT ref_type, ref_value FROM session_refs WHERE session_id = '%s' ORDER BY 1", id),
                   json_array(truth, "refs"), spell_ref);
        check_tokens(truth, id);
    }
    assert_sql(format("%d", cJSON_GetArraySize(sessions)), "SELECT count(DISTINCT session_id) FROM turns");
}

static void the_sample_matches_its_truth(void **state)
{
    (void)state;
    check_sample("vscode");
    const cJSON *request = cJSON_GetArrayItem(json_array(sample_truth("vscode"), "requests"), 0);
    assert_sql(format("%s|%s", json_text(request, "location"), json_text(request, "text")),
               "SELECT * FROM request_index");
    assert_sql("2026-12-18", "SELECT date(updated_at) FROM sessions WHERE id LIKE 'c97ace4c%%'");
    assert_sql("1|1", "SELECT reads, edits FROM session_files WHERE file_path LIKE '%%/cart.ts'");
}

static void the_first_schema_reads_too(void **state)
{
    (void)state;
    check_sample("vscode-v1");
}

static void each_file_stands_in_for_a_better_one(void **state)
{
    (void)state;
    const char *workspace = USER "workspaceStorage/c529802a4f8a8cc6c7ac95ac3b721b9f";
    const char *turns =
        "SELECT count(*), max(assistant_response LIKE '%Basket 9:%') FROM turns WHERE session_id LIKE '1c42%'";
    home_add_sample("vscode");
    assert_sql("3|1", "%s", turns);
    remove_path(format("%s/chatSessions", workspace));
    assert_sql("4|1", "%s", turns);
    remove_path(workspace);
    assert_sql("4|1", "%s", turns);
    assert_sql("Let me read the pull request.\n\nThe refresh can race with logout.",
               "SELECT assistant_response FROM turns WHERE session_id LIKE 'c97a%%' AND turn_index = 0");
    assert_true(copilot_whole("6f281157")->session.unlisted);
    assert_index_is_fresh();
}

static void write_chat(const char *requests)
{
    write_file(CHAT, quoted(format("{'kind':0,'v':{'requests':[%s]}}\n", requests)));
}

static void changes_are_replayed(void **state)
{
    (void)state;
    write_file(WORKSPACE "chatSessions/s.json", quoted("{'requests':[{'message':'the stale twin'}]}"));
    write_chat("{'requestId':'a','message':{'text':'one'},'response':[{'value':'A'},{'value':'b'}]}");
    append_file(CHAT, quoted("{'kind':2,'k':['requests',0,'response'],'i':1,'v':[{'value':'B'},{'value':'C'}]}\n"
                             "{'kind':1,'k':['requests',0,'completionTokens'],'v':39}\n"
                             "{'kind':2,'k':['requests'],'v':[{'requestId':'b','message':{'text':'undone'}}]}\n"
                             "{'kind':2,'k':['requests'],'i':1,'v':[{'requestId':'b','completionTokens':5}]}\n"
                             "{'kind':2,'k':['requests'],'i':1}\n"
                             "{'kind':1,'k':['customTitle'],'v':'Named'}\n"
                             "{'kind':3,'k':['customTitle']}\n"
                             "{'kind':1,'k':['requests',2000000000,'response'],'v':[]}\n"));
    assert_sql("one|ABC", TURNS);
    assert_sql("one|44|NULL", "SELECT title, sum(output_tokens), sum(input_tokens) FROM sessions, usage");
    assert_contains(describe_problems(), "s.jsonl:9: it changes a part of the chat that is not there");
}

static void a_lost_line_does_not_shift_later_requests(void **state)
{
    (void)state;
    write_file(CHAT, quoted("{'kind':0,'v':{'requests':[{'mess\n"
                            "{'kind':1,'k':['requests',0,'elapsedMs'],'v':5}\n"
                            "{'kind':2,'k':['requests'],'v':[{'message':{'parts':[{'text':'second'}]}}]}\n"
                            "{'kind':2,'k':['requests',1,'response'],'v':[{'value':'its reply'}]}\n"));
    assert_sql("second|its reply", TURNS);
    assert_contains(describe_problems(), "s.jsonl:1: ");
}

static void a_reply_is_put_together_from_its_parts(void **state)
{
    (void)state;
    write_chat(
        "{'message':'go','modelState':{'value':1},'response':[{'kind':'thinking','value':['Hm',', yes']},{'value':'See "
        "'},"
        "{'kind':'inlineReference','inlineReference':{'path':'/w/a.c'}},{'value':' and '},"
        "{'kind':'inlineReference','inlineReference':{'name':'main()'}},{'kind':'hologram'},"
        "{'value':'\\n\\u0060\\u0060\\u0060\\n'},{'kind':'codeblockUri','isEdit':true},"
        "{'kind':'textEditGroup','uri':{'path':'/c:/w/"
        "a.c'},'edits':[[{'text':'new'}]]},{'value':'\\n\\u0060\\u0060\\u0060\\n'}]},"
        "{'message':'A job ended','isSystemInitiated':true,'response':[{'value':'Noted.'}],"
        "'result':{'errorDetails':{'message':'Quota'},'metadata':{'summary':{'text':'So far'},'summaries':[{'text':'So "
        "far'}]}}}");
    assert_sql("go|See `a.c` and `main()`\n\nNoted.", TURNS);
    assert_string_equal(describe_outcomes("s"), "failed: Quota");
    assert_string_equal(copilot_whole("s")->thoughts.items[0].text, "Hm, yes");
    assert_string_equal(describe_edits("s"), "edit C:\\w\\a.c\n+new\n");
    assert_sql("So far", "SELECT overview FROM checkpoints");
    assert_string_equal(describe_problems(), "type hologram\n");
}

#define TOOL "{'kind':'toolInvocationSerialized','toolCallId':'%d','toolId':"

static void shown_calls_are_matched_with_their_arguments(void **state)
{
    (void)state;
    write_chat(format("{'message':'go','response':[" TOOL "'copilot_replaceString'}," TOOL
                      "'vscode_editFile_internal'},"
                      "{'kind':'textEditGroup','uri':{'path':'/w/a.c'}}," TOOL
                      "'copilot_findTextInFiles','invocationMessage':{'value':'Searching'}}],"
                      "'result':{'metadata':{'toolCallRounds':[{'toolCalls':["
                      "{'id':'x','name':'replace_string_in_file','arguments':'{\\'filePath\\':\\'/w/"
                      "a.c\\',\\'oldString\\':\\'a\\',\\'newString\\':\\'b\\'}'},"
                      "{'id':'y','name':'grep_search','arguments':'{\\'query\\':\\'retry\\'}'},"
                      "{'id':'z','name':'manage_todo_list','arguments':'{\\'todoList\\':[{\\'title\\':\\'Look\\',\\'"
                      "status\\':\\'completed\\'}]}'}]}],"
                      "'toolCallResults':{'y':{'content':[{'value':{'node':{'children':[{'text':'2 "
                      "matches'},{'text':'a.c','lineBreakBefore':true}]}}}]}}}}},"
                      "{'message':'more','isCanceled':true,'response':[" TOOL
                      "'copilot_readFile','invocationMessage':'Reading [](file:///w/b%%20c.c#1-9)'}," TOOL
                      "'run_in_terminal','toolSpecificData':{'commandLine':{'original':'make'},'terminalCommandState':{"
                      "'exitCode':2}}}," TOOL
                      "'run_in_terminal','isConfirmed':{'type':0},'toolSpecificData':{'command':'rm x'}}]}",
                      1, 2, 3, 4, 5, 6));
    assert_string_equal(describe_calls("s"),
                        "replace_string_in_file edit ok: /w/a.c\n"
                        "grep_search search ok: retry\n"
                        "manage_todo_list plan ok: [x] Look\n"
                        "read_file read ok: /w/b c.c\n"
                        "run_in_terminal shell failed 2: make\n"
                        "run_in_terminal shell denied: rm x");
    assert_string_equal(describe_edits("s"), "edit /w/a.c\n-a\n+b\n");
    assert_string_equal(copilot_whole("s")->calls.items[1].output, "2 matches\na.c");
    assert_string_equal(describe_outcomes("s"), "done\naborted");
}

static void cut_text_in_a_debug_log_is_salvaged(void **state)
{
    (void)state;
    write_file(LOG, quoted("line':'trimmed'}\n"
                           "{'type':'user_message','attrs':{'content':'go'}}\n"
                           "{'type':'agent_response','attrs':{'response':'[{\\'parts\\':[{\\'type\\':\\'text\\',\\'"
                           "content\\':\\'One\\\\ntwo\\\\u00[truncated]'}}\n"
                           "{'type':'tool_call','name':'create_file','attrs':{'args':'{\\'filePath\\':\\'/w/"
                           "a.c\\',\\'content\\':\\'int...[truncated, 9 chars]'}}\n"));
    assert_sql("go|One\ntwo …", TURNS);
    assert_string_equal(describe_edits("s"), "create /w/a.c\n+int …\n");
}

static void each_request_takes_its_tokens_from_one_file(void **state)
{
    (void)state;
    write_chat("{'message':'before logging','timestamp':" T0
               "00000,'elapsedMs':900,'modelId':'copilot/gpt-5','promptTokens':100,"
               "'completionTokens':10,'copilotCredits':1.5},"
               "{'message':'logged','timestamp':" T0 "20000,'elapsedMs':900,'promptTokens':999,'completionTokens':99}");
    write_file(LOG,
               quoted("{'ts':" T0 "20010,'type':'user_message','attrs':{'content':'logged'}}\n"
                      "{'ts':" T0
                      "20020,'type':'llm_request','name':'chat:gpt-5','attrs':{'inputTokens':200,'outputTokens':20}}\n"
                      "{'ts':" T0 "20030,'type':'llm_request','name':'chat:gpt-5','attrs':{}}\n"
                      "{'ts':" T0 "40000,'type':'user_message','attrs':{'content':'not saved yet'}}\n"
                      "{'ts':" T0
                      "40010,'type':'llm_request','attrs':{'model':'gpt-5','inputTokens':300,'outputTokens':30,"
                      "'cachedTokens':250,'copilotUsageNanoAiu':2e9}}\n"));
    assert_sql("before logging\nlogged\nnot saved yet", "SELECT user_message FROM turns");
    assert_sql(
        "0|gpt-5|100|NULL|NULL|billed|1.5\n1|gpt-5|200|NULL|NULL|estimated|NULL\n2|gpt-5|300|250|NULL|billed|2.0",
        "SELECT turn_index, model, input_tokens, cache_read_tokens, cache_write_tokens, cost_basis, credits FROM "
        "usage");
    assert_true(copilot_whole("s")->usage.items[0].flags & USAGE_PARTIAL);
}

static void a_remote_hosts_transcript_and_log_make_one_session(void **state)
{
    (void)state;
    const char *folder = ".vscode-server/data/User/workspaceStorage/w/GitHub.copilot-chat";
    write_file(format("%s/transcripts/s.jsonl", folder),
               quoted("{'type':'user.message','timestamp':" T0 "00000,'data':{'content':'commit'}}\n"
                      "{'type':'tool.execution_start','data':{'toolCallId':'c','toolName':'run_in_terminal','arguments'"
                      ":{'command':'git commit'}}}\n"
                      "{'type':'tool.execution_complete','data':{'toolCallId':'c','success':true}}\n"
                      "{'type':'assistant.message','data':{'content':'The whole reply'}}\n"));
    write_file(format("%s/debug-logs/s.jsonl", folder),
               quoted("{'ts':" T0 "00005,'type':'user_message','attrs':{'content':'commit'}}\n"
                      "{'ts':" T0 "00010,'type':'llm_request','attrs':{'inputTokens':200,'outputTokens':20}}\n"
                      "{'ts':" T0 "00020,'type':'tool_call','name':'run_in_terminal','attrs':{'args':'{\\'command\\':"
                      "\\'git commit\\'}','result':'[main 9f2c1ab] x'}}\n"
                      "{'ts':" T0 "00030,'type':'agent_response','attrs':{'response':'The wh[truncated]'}}\n"));
    assert_sql("commit|The whole reply", TURNS);
    assert_sql("run_in_terminal|9f2c1ab|200",
               "SELECT name, ref_value, input_tokens FROM tool_requests, session_refs, usage");
}

static void every_edition_is_searched_and_its_folder_decoded(void **state)
{
    (void)state;
    static const char *const PLACES[][3] = {
        {".config/Code - Insiders", "{'folder':'file:///c%3A/My%20App'}", "C:\\My App"},
        {".config/VSCodium", "{'folder':'vscode-remote://ssh-remote%2Bhost/srv/app'}", "/srv/app"},
        {"Library/Application Support/Code", "{'workspace':'file:///w/all.code-workspace'}", "/w"},
        {".vscode-server-insiders/data", "{'workspace':'file:///w/Workspaces/1/workspace.json'}", "NULL"},
        {".var/app/com.visualstudio.code/config/Code", "{'fol", "NULL"},
    };
    for (int i = 0; i < (int)COUNT_OF(PLACES); i++) {
        write_file(format("%s/User/workspaceStorage/w/workspace.json", PLACES[i][0]), quoted(PLACES[i][1]));
        write_file(format("%s/User/workspaceStorage/w/chatSessions/s%d.json", PLACES[i][0], i),
                   quoted("\xef\xbb\xbf{'requests':\r\n[{'message':'go'}]}"));
        assert_sql(format("%s|go", PLACES[i][2]), "SELECT cwd, title FROM sessions WHERE id = 's%d'", i);
    }
}

static void a_damaged_chat_file_is_named_and_the_log_stands_in(void **state)
{
    (void)state;
    write_file(WORKSPACE "chatSessions/s.json", "{\"requests\":[");
    write_file(LOG, quoted("{'type':'user_message','attrs':{'content':'go'}}\n"));
    assert_sql("go|NULL", TURNS);
    assert_contains(describe_problems(), "s.json:0: ");
}

static void a_hosted_agents_chat_is_its_own_session(void **state)
{
    (void)state;
    copilot_event("s", 1, "user.message", "'content':'from the CLI'");
    write_file(USER "globalStorage/github.copilot-chat/other", "");
    run_sqlite(USER "globalStorage/github.copilot-chat/session-store.db",
               "CREATE TABLE sessions(id); INSERT INTO sessions VALUES ('copilotcli:/s'), ('s')");
    assert_sql("s|copilot-cli", "SELECT id, source FROM sessions");
}

static void a_button_continues_the_turn_and_answers_are_the_users(void **state)
{
    (void)state;
    write_chat(
        "{'message':'go','response':[{'value':'Half.'}],'result':{'errorDetails':{'message':'Sorry'}}},"
        "{'message':'@agent Try Again','confirmation':'Try Again','response':[{'value':'More.'},"
        "{'kind':'questionCarousel','questions':[{'title':'Which?'}],'data':{'q':{'freeformValue':'red'}}}]},"
        "{'message':'Go on','confirmation':'Continue','response':[{'value':'All.'},"
        "{'kind':'questionCarousel','data':{'q':'tabs'}}],'result':{'metadata':{"
        "'toolCallRounds':[{'toolCalls':[{'id':'x','name':'vscode_askQuestions'}]}],"
        "'toolCallResults':{'x':{'content':[{'value':'{\\'answers\\':{\\'q\\':{\\'freeText\\':\\'tabs\\'}}}'}]}}}}},"
        "{'message':'Try Again'}");
    assert_sql("go|Half.\n\nMore.\n\nAll.\nTry Again|NULL", TURNS);
    assert_string_equal(describe_outcomes("s"), "done\nopen");
    assert_sql("red\ntabs", "SELECT user_answer FROM tool_requests ORDER BY 1");
    remove_path(CHAT);
    write_file(LOG, quoted("{'type':'user_message','attrs':{'content':'go'}}\n"
                           "{'type':'user_message','attrs':{'content':'Continue: \\'Continue to iterate?\\''}}\n"));
    assert_sql("go", "SELECT user_message FROM turns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_sample_matches_its_truth),
        HOME_TEST(the_first_schema_reads_too),
        HOME_TEST(each_file_stands_in_for_a_better_one),
        HOME_TEST(changes_are_replayed),
        HOME_TEST(a_lost_line_does_not_shift_later_requests),
        HOME_TEST(a_reply_is_put_together_from_its_parts),
        HOME_TEST(shown_calls_are_matched_with_their_arguments),
        HOME_TEST(cut_text_in_a_debug_log_is_salvaged),
        HOME_TEST(each_request_takes_its_tokens_from_one_file),
        HOME_TEST(a_remote_hosts_transcript_and_log_make_one_session),
        HOME_TEST(every_edition_is_searched_and_its_folder_decoded),
        HOME_TEST(a_damaged_chat_file_is_named_and_the_log_stands_in),
        HOME_TEST(a_hosted_agents_chat_is_its_own_session),
        HOME_TEST(a_button_continues_the_turn_and_answers_are_the_users),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
