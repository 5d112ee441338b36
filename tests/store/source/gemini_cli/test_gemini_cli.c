#include "tests/support/later_samples.h"

#include <stdlib.h>

#define LOG ".gemini/tmp/app/chats/session-2026-12-25T09-00-11111111.jsonl"
#define ID "11111111-2222"
#define NEW "{'$set':{'lastUpdated':'2026-12-25T09:00:00Z'}}\n"
/* printf /src/app | sha256sum */
#define HASH_OF_APP "c0167fc91cc666ffa066a8e6f954029ddf79ae00d2714a2202cc374ed5e4c31c"
#define assert_turns(expected)                                                                                         \
    assert_sql(expected, "SELECT user_message, assistant_response FROM turns ORDER BY turn_index")

static void begin_log(const char *lines)
{
    write_file(LOG, quoted("{'sessionId':'" ID "','projectHash':'" HASH_OF_APP "','startTime':'2026-12-25T09:00:00Z'}\n"
                           "{'id':'a','type':'user','content':[{'text':'first'}]}\n" NEW));
    append_file(LOG, quoted(lines));
}

static void add_call(const char *id, const char *call, const char *response)
{
    append_file(LOG, quoted(format("{'id':'m%s','type':'gemini','toolCalls':[{'id':'%s',%s,"
                                   "'result':[{'functionResponse':{'response':{%s}}}]}]}\n",
                                   id, id, call, response)));
}

static void the_sample_matches_its_truth(void **state)
{
    (void)state;
    home_add_sample("gemini-cli");
    assert_set_is_true("gemini-cli");
    const char *retention = id_of("gemini-cli", "retention");
    assert_contains(describe_calls(retention), "run_shell_command shell ok by user: git status --short");
    assert_string_equal(original_output(retention, 1), "Error: Invalid value for retention_days");
    assert_string_equal(resume_words(retention), format("gemini --resume %s", retention));
    assert_log_grows_fresh(".gemini/tmp/infra/chats/session-2026-12-25T17-59-c56f4389.jsonl");
}

static void the_sample_of_the_older_form_matches_its_truth(void **state)
{
    (void)state;
    home_add_sample("gemini-cli-json");
    assert_set_is_true("gemini-cli-json");
}

static void it_is_archived_without_being_asked(void **state)
{
    (void)state;
    home_add_sample("gemini-cli");
    refresh();
    remove_path(".gemini/tmp/notes");
    remove_path(".cache");
    assert_sql("gemini-cli|1",
               "SELECT source, count(*) FROM sessions s JOIN turns ON session_id = s.id WHERE s.id = '%s'",
               id_of("gemini-cli", "cjk"));
}

static void a_folder_is_found_by_its_hash(void **state)
{
    (void)state;
    begin_log("");
    add_call("1", "'name':'read_file','status':'success','args':{'file_path':'/etc/hosts'}", "");
    assert_sql("NULL", "SELECT cwd FROM sessions");
    add_call("2", "'name':'read_file','status':'success','args':{'file_path':'/src/app/lib/a.c'}", "");
    assert_sql("/src/app", "SELECT cwd FROM sessions");
}

static void a_replaced_list_is_merged_and_erases_nothing(void **state)
{
    (void)state;
    begin_log(
        "{'id':'b','type':'gemini','content':'one','model':'m','tokens':{'input':5,'output':1,'thoughts':2}}\n"
        "{'$set':{'summary':'A title','messages':["
        "{'id':'s','type':'user','content':[{'text':'<state_snapshot>so far</state_snapshot>'}]},"
        "{'id':'t','type':'gemini','content':[{'text':'Got it.'}]},"
        "{'id':'a2','type':'user','content':[{'text':'first'}]},"
        "{'id':'b2','type':'gemini','content':[{'text':'one'}]},"
        "{'id':'c','type':'user','content':[{'text':'second'}]},"
        "{'id':'d','type':'gemini','content':'two','model':'m','tokens':{'input':7,'output':1}}]}}\n"
        "{'id':'d','type':'gemini','content':'two','model':'m','tokens':{'input':7,'output':1}}\n");
    assert_turns("first|one\nsecond|two");
    assert_sql("12|4", "SELECT sum(input_tokens), sum(output_tokens) FROM usage");
    assert_sql("A title|so far", "SELECT s.title, overview FROM sessions s JOIN checkpoints ON session_id = s.id");
}

static void the_clients_own_messages_are_no_prompts(void **state)
{
    (void)state;
    begin_log(
        "{'id':'b','type':'user','content':[{'text':'Please continue.'}],'displayContent':[{'text':'first'}]}\n" NEW
        "{'id':'c','type':'user','content':[{'text':'<hook_context>x</hook_context>'}]}\n" NEW
        "{'id':'d','type':'info','content':'Request cancelled.'}\n" NEW
        "{'id':'e','type':'user','content':[{'text':'Please continue.'}]}\n" NEW
        "{'id':'f','type':'error','content':'[API Error: quota]'}\n" NEW);
    assert_turns("first|NULL\nPlease continue.|NULL");
    assert_string_equal(describe_outcomes(ID), "aborted\nfailed: [API Error: quota]");
}

static void calls_have_their_real_outcome(void **state)
{
    (void)state;
    begin_log("");
    add_call("1", "'name':'run_shell_command','status':'success','args':{'command':'cat log'}",
             "'output':'Output: Exit Code: 3\\nfine\\nProcess Group PGID: 7'");
    add_call(
        "2", "'name':'run_shell_command','status':'success','args':{'command':'make'}",
        "'output':'Command: make\\nDirectory: (root)\\nOutput: no\\nError: (none)\\nExit Code: 2\\nSignal: (none)'");
    add_call("3", "'name':'run_shell_command','status':'cancelled','args':{'command':'rm a'}",
             "'error':'[Operation Cancelled] Reason: User denied execution.'");
    add_call("4", "'name':'run_shell_command','status':'cancelled','args':{'command':'sleep 9'}",
             "'error':'[Operation Cancelled] Reason: Operation cancelled'");
    add_call("5", "'name':'ask_user','status':'success','args':{'questions':[{'question':'Which?'}]}",
             "'output':'{\\'answers\\':{\\'0\\':\\'the mauve one\\'}}'");
    assert_string_equal(describe_calls(ID),
                        "run_shell_command shell ok: cat log\n"
                        "run_shell_command shell failed 2: make\n"
                        "run_shell_command shell denied: rm a\n"
                        "run_shell_command shell interrupted: sleep 9\n"
                        "ask_user ask ok: Which?");
    assert_string_equal(original_output(ID, 1), "no");
    assert_contains(daybook_ok("show", ID), "the mauve one");
}

static void a_broken_first_line_costs_only_itself(void **state)
{
    (void)state;
    write_file(LOG, quoted("{'sessionId':'111\n{'id':'a','type':'user','content':'first'}\n"));
    assert_sql("11111111|first", "SELECT session_id, user_message FROM turns");
    assert_contains(describe_problems(), "11111111.jsonl:1: ");
}

static void a_half_written_document_keeps_what_it_had(void **state)
{
    (void)state;
    const char *path = "other/.gemini/tmp/app/chats/session-1.json";
    setenv("GEMINI_CLI_HOME", home_path("other"), 1);
    write_file(path, quoted("{'sessionId':'" ID "','messages':[{'id':'a','type':'user','content':'first'}]}"));
    assert_turns("first|NULL");
    write_file(path, quoted("{'sessionId':'" ID "','mess"));
    assert_turns("first|NULL");
    assert_contains(describe_problems(), "session-1.json");
}

static void write_document(const char *minute, const char *header, const char *prompt, const char *reply_minute)
{
    write_file(format(".gemini/tmp/app/chats/session-2026-12-25T09-%s-11111111.json", minute),
               quoted(format("{'sessionId':'" ID "',%s'startTime':'2026-12-25T09:%s:00Z','messages':["
                             "{'id':'u%s','type':'user','timestamp':'2026-12-25T09:%s:00Z','content':'%s'},"
                             "{'id':'m%s','type':'gemini','timestamp':'2026-12-25T09:%s:00Z','content':'ok',"
                             "'model':'m','tokens':{'input':10,'output':1}}]}",
                             header, minute, minute, minute, prompt, minute, reply_minute)));
}

static void documents_of_one_id_are_parts_of_one_session(void **state)
{
    (void)state;
    write_document("00", "", "first", "10");
    write_document("02", "", "the task of a subagent, whose file is the largest", "03");
    write_document("20", "", "after a compaction", "21");
    write_document("22", "'kind':'subagent',", "a task that is under way", "23");
    assert_turns("first|ok\nafter a compaction|ok");
    assert_sql("40", "SELECT sum(input_tokens) FROM usage");
    assert_contains(daybook_ok("sessions"), "first");

    const char *resumed = ".gemini/tmp/app/chats/session-2026-12-25T09-20-11111111.jsonl";
    write_file(resumed, quoted("{'sessionId':'" ID "','startTime':'2026-12-25T09:20:00Z'}\n"
                               "{'id':'u20','type':'user','timestamp':'2026-12-25T09:20:00Z',"
                               "'content':'after a compaction'}\n" NEW));
    refresh();
    append_file(resumed, quoted("{'id':'z','type':'user','timestamp':'2026-12-25T09:40:00Z','content':'more'}\n" NEW));
    assert_sql("first\nafter a compaction\nmore", "SELECT user_message FROM turns ORDER BY turn_index");
}

static void a_prompt_may_begin_like_a_nudge(void **state)
{
    (void)state;
    begin_log("{'id':'b','type':'user','content':'System: Please continue.'}\n" NEW
              "{'id':'c','type':'user','content':'System: Potential loop detected. Details: none'}\n" NEW
              "{'id':'d','type':'user','content':'System: Debian 13. It crashes.'}\n" NEW);
    assert_turns("first|NULL\nSystem: Debian 13. It crashes.|NULL");
}

static void a_call_takes_its_own_response_among_several(void **state)
{
    (void)state;
    static const char BOTH[] =
        "'status':'success','name':'run_shell_command','result':["
        "{'functionResponse':{'id':'1','response':{'output':'Output: fine'}}},"
        "{'functionResponse':{'id':'2','response':{'output':'Output: no\\nExit Code: 2'}}}]";
    begin_log(
        format("{'id':'b','type':'gemini','toolCalls':[{'id':'1','args':{'command':'ls'},%s},"
               "{'id':'2','args':{'command':'make'},%s}]}\n",
               BOTH, BOTH));
    assert_string_equal(describe_calls(ID), "run_shell_command shell ok: ls\nrun_shell_command shell failed 2: make");
}

static void a_steering_hint_is_a_prompt(void **state)
{
    (void)state;
#define HINT(words) "{'text':'User steering update:\\n<user_input>\\n" words "\\n</user_input>\\nInternal instruction'}"
#define RESULT "{'functionResponse':{'id':'1','response':{'output':'fine'}}}"
    begin_log("{'id':'b','type':'user','content':[" RESULT "]}\n" NEW "{'id':'c','type':'user','content':[" HINT(
        "skip the docs") "," RESULT "]}\n" NEW
                         "{'id':'d','type':'gemini','model':'m','content':'Skipping them.'}\n"
                         "{'id':'e','type':'user','content':[" HINT("and the tests") "]}\n" NEW);
    assert_turns("first|NULL\nskip the docs|Skipping them.\nand the tests|NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_sample_matches_its_truth),
        HOME_TEST(the_sample_of_the_older_form_matches_its_truth),
        HOME_TEST(it_is_archived_without_being_asked),
        HOME_TEST(a_folder_is_found_by_its_hash),
        HOME_TEST(a_replaced_list_is_merged_and_erases_nothing),
        HOME_TEST(the_clients_own_messages_are_no_prompts),
        HOME_TEST(calls_have_their_real_outcome),
        HOME_TEST(documents_of_one_id_are_parts_of_one_session),
        HOME_TEST(a_prompt_may_begin_like_a_nudge),
        HOME_TEST(a_call_takes_its_own_response_among_several),
        HOME_TEST(a_broken_first_line_costs_only_itself),
        HOME_TEST(a_half_written_document_keeps_what_it_had),
        HOME_TEST(a_steering_hint_is_a_prompt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
