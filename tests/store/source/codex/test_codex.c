#include "tests/support/agent_logs.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define SAMPLE_DAY ".codex/sessions/2026/12/25/rollout-2026-12-25T"
#define ID "01a2ac00-0000-7000-8000-000000000001"
#define NAME "rollout-2026-12-25T09-00-00-" ID ".jsonl"
#define LOG ".codex/sessions/2026/12/25/" NAME

/* Of the last line, after 09:00. Each line takes `step_ms`. */
static int clock_ms, step_ms;

static void add(const char *type, const char *payload)
{
    clock_ms += step_ms;
    append_file(LOG, quoted(format("{'timestamp':'2026-12-25T09:%02d:%02d.%03dZ','type':'%s','payload':{%s}}\n",
                                   clock_ms / 60000, clock_ms / 1000 % 60, clock_ms % 1000, type, payload)));
}

static void begin_log(const char *meta)
{
    clock_ms = 0;
    step_ms = 1;
    write_file(LOG, "");
    add("session_meta", format("%s'id':'" ID "','cwd':'/src/app'", meta));
}

static void event(const char *type, const char *members)
{
    add("event_msg", format("'type':'%s',%s", type, members));
}

static void ask(const char *text)
{
    add("turn_context", "'model':'gpt-5.5'");
    add("response_item", format("'type':'message','role':'user','content':[{'text':'%s'}]", text));
    event("user_message", format("'message':'%s'", text));
}

static void reply(const char *text)
{
    event("agent_message", format("'message':'%s'", text));
    add("response_item", format("'type':'message','role':'assistant','content':[{'text':'%s'}]", text));
}

/* Output is a tenth of input. */
static void count_tokens(long long total, long long last)
{
    event("token_count",
          format("'info':{'total_token_usage':{'input_tokens':%lld,'output_tokens':%lld,'reasoning_output_tokens':1},"
                 "'last_token_usage':{'input_tokens':%lld,'output_tokens':%lld}}",
                 total, total / 10, last, last / 10));
}

/* The text as a JSON string, for quoted(). */
static const char *encoded(const char *text)
{
    struct buf json = {0};
    json_put_text(&json, NULL, quoted(text));
    for (char *at = json.data; (at = strchr(at, '\''));)
        *at = '`';
    return arena_take(test_arena(), &json);
}

static void start(const char *id, const char *name, const char *arguments)
{
    bool custom = *arguments != '{';
    add("response_item",
        format("'type':'%s','call_id':'%s','name':'%s','%s':%s", custom ? "custom_tool_call" : "function_call", id,
               name, custom ? "input" : "arguments", encoded(arguments)));
}

static void finish(const char *id, const char *output)
{
    add("response_item", format("'type':'function_call_output','call_id':'%s','output':%s", id, encoded(output)));
}

static void tool(const char *name, const char *arguments, const char *output)
{
    const char *id = format("c%d", clock_ms);
    start(id, name, arguments);
    finish(id, output);
}

#define assert_turns(expected)                                                                                         \
    assert_sql(expected, "SELECT user_message, assistant_response FROM turns ORDER BY turn_index")
#define assert_inputs(expected) assert_sql(expected, "SELECT input_tokens FROM usage ORDER BY timestamp")

static void the_sample_matches_its_truth(void **state)
{
    (void)state;
    home_add_sample("codex");
    const cJSON *session, *sessions = json_array(sample_truth("codex"), "sessions");
    cJSON_ArrayForEach (session, sessions) {
        assert_session_is_true("codex", json_text(session, "key"));
        if (!json_is(session, "key", "retention"))
            assert_tokens_are_true("codex", json_text(session, "key"));
    }
    /* Its title's request is in no file. */
    const cJSON *retention = sample_session("codex", "retention"), *origins = json_get(retention, "tokens_by_origin");
    const char *id = json_text(retention, "id");
    assert_sql(format("%.0f", json_number(origins, "main.input", 0) + json_number(origins, "compaction.input", 0)),
               "SELECT sum(input_tokens) FROM usage WHERE session_id = '%s'", id);
    assert_string_equal(describe_outcomes(id), "done\ndone\naborted\ndone");
    assert_sql("`retention_days` is 30.",
               "SELECT assistant_response FROM turns WHERE session_id = '%s' AND turn_index = 0", id);
    assert_string_equal(describe_calls(id),
                        "exec shell ok: cat variables.tf\n"
                        "exec edit ok: variables.tf\n"
                        "shell shell ok by user: git status --short\n"
                        "exec_command shell ok: git commit -am 'Expire logs after 30 days'");
    assert_contains(original_output(id, 0), "default = \"TODO\"");
    assert_contains(describe_edits(id), "\n+  default = 30\n");
    assert_string_equal(describe_problems(), "");
    assert_string_equal(resume_words(id), format("codex resume %s", id));
    assert_string_equal(describe_outcomes(json_text(sample_session("codex", "cjk-killed"), "id")),
                        "done\nfailed: The model is not available.\nopen");
    assert_string_equal(describe_thoughts(json_text(sample_session("codex", "discounts"), "id")),
                        "0: **Reading the cart**\n\nThe total is the place to start.");
}

static void a_growing_sample_log_equals_one_read_whole(void **state)
{
    (void)state;
    home_add_sample("codex");
    assert_log_grows_fresh(SAMPLE_DAY "10-05-18-01a2aca9-7dd7-79a3-bf76-4f15ce4fc417.jsonl");
    assert_log_grows_fresh(SAMPLE_DAY "10-05-15-01a2aca9-7321-7112-8c8a-c9dcb133d728.jsonl");
    assert_session_is_true("codex", "retention");
    assert_tokens_are_true("codex", "subagent");
}

static void a_running_total_counts_by_its_rise(void **state)
{
    (void)state;
    begin_log("");
    ask("go");
    event("token_count", "'info':null");
    count_tokens(100, 100);
    count_tokens(100, 100);
    count_tokens(200, 100);
    count_tokens(200, 0);
    count_tokens(5000000200, 70); /* some events are missing */
    count_tokens(30, 30);         /* a resume started the total again */
    count_tokens(400, 400);       /* and so did another */
    assert_log_grows_fresh(LOG);
    assert_inputs("100\n100\n5000000000\n30\n400");
    assert_string_equal(describe_usage_flags(ID), "10\n10\n500000000 summed\n3\n40");
}

static void records_take_over_from_the_total_and_tell_fast_mode_and_compaction(void **state)
{
    (void)state;
    begin_log("");
    ask("old client");
    count_tokens(100, 100);
    event("thread_settings_applied", "'thread_settings':{'service_tier':'priority'}");
    ask("new client");
    reply("ok");
    add("token_usage_record", "'response_id':'r1','usage':{'input_tokens':200,'output_tokens':20}");
    count_tokens(300, 200);
    event("thread_settings_applied", "'thread_settings':{'model_provider_id':'openai'}");
    add("response_item", "'type':'message','role':'assistant','content':[{'text':'a summary'}]");
    add("token_usage_record", "'response_id':'r2','usage':{'input_tokens':300,'output_tokens':30}");
    add("compacted", "'message':''");
    assert_string_equal(describe_usage_flags(ID), "10\n20 fast\n30 compaction");
    assert_sql("gpt-5.5|600|1",
               "SELECT model, sum(input_tokens), (SELECT count(*) FROM checkpoints) FROM usage GROUP BY model");
    assert_turns("old client|NULL\nnew client|ok");
}

static void replay_parent(bool with_turn_ids)
{
    begin_log("'forked_from_id':'parent',");
    add("session_meta", "'id':'parent','cwd':'/elsewhere'");
    if (with_turn_ids)
        event("task_started", "'turn_id':'01a2abff-ffff-7000-8000-000000000000'");
    ask("inherited");
    reply("long ago");
    count_tokens(100, 100);
}

static void assert_only_own_turn_counts(void)
{
    ask("own");
    count_tokens(100, 100);
    reply("now");
    count_tokens(200, 100);
    assert_log_grows_fresh(LOG);
    assert_turns("own|now");
    assert_inputs("100");
    assert_sql("parent|/src/app", "SELECT forked_from, cwd FROM sessions");
}

static void a_replay_is_known_by_its_turn_ids(void **state)
{
    (void)state;
    replay_parent(true);
    event("task_started", "'turn_id':'01a2ac00-0001-7000-8000-000000000000'");
    assert_only_own_turn_counts();
}

static void a_replay_without_turn_ids_ends_at_the_first_pause(void **state)
{
    (void)state;
    replay_parent(false);
    clock_ms += 5000;
    assert_only_own_turn_counts();
}

static void a_fork_without_a_replay_starts_from_its_parents_total(void **state)
{
    (void)state;
    begin_log("'forked_from_id':'parent',");
    assert_only_own_turn_counts();
}

static void a_log_stays_one_session_through_archiving_and_compression(void **state)
{
    (void)state;
    begin_log("");
    ask("go");
    tool("shell", "{'command':['ls']}", "a.c");
    reply("done");
    count_tokens(100, 100);
    const char *before = (refresh(), dump_index()), *log = read_file(LOG);
    size_t room = ZSTD_compressBound(strlen(log));
    char *packed = arena_alloc(test_arena(), room);
    size_t size = ZSTD_compress(packed, room, log, strlen(log), 1);
    write_bytes(LOG ".zst", packed, size);
    assert_inputs("100");
    remove_path(LOG);
    assert_string_equal((refresh(), dump_index()), before);
    assert_string_equal(original_output(ID, 0), "a.c");
    remove_path(LOG ".zst");
    write_file(".codex/archived_sessions/" NAME, log);
    assert_string_equal((refresh(), dump_index()), before);
}

static void a_rolled_back_turn_goes_and_a_repeated_block_counts_once(void **state)
{
    (void)state;
    begin_log("");
    ask("one");
    reply("1");
    count_tokens(100, 100);
    ask("wrong");
    count_tokens(300, 200);
    event("thread_rolled_back", "'num_turns':1");
    ask("two");
    append_file(LOG, read_file(LOG));
    reply("2");
    count_tokens(700, 400);
    assert_log_grows_fresh(LOG);
    assert_turns("one|1\ntwo|2");
    assert_sql("0|100\nNULL|200\n1|400", "SELECT turn_index, input_tokens FROM usage ORDER BY timestamp");
}

static void the_oldest_shape_has_no_envelope(void **state)
{
    (void)state;
    write_file(
        LOG, quoted("{'id':'" ID "','timestamp':'2026-12-25T09:00:00Z','git':{'branch':'fix','repository_url':'git@"
                    "github.com:acme/shop.git'}}\n"
                    "{'record_type':'state'}\n"
                    "{'type':'message','role':'user','content':[{'text':'<user_instructions>x</user_instructions>'}]}\n"
                    "{'type':'message','role':'user','content':[{'text':'<environment_context><cwd>/src/app</cwd></"
                    "environment_context>'}]}\n"
                    "{'type':'message','role':'user','content':[{'text':'go'}]}\n"
                    "{'type':'message','role':'assistant','content':[{'text':'done'}]}\n"));
    assert_log_grows_fresh(LOG);
    assert_turns("go|done");
    assert_sql("/src/app|acme/shop|fix|2026-12-25T09:00:00.000Z|0",
               "SELECT cwd, repository, branch, updated_at, (SELECT count(*) FROM usage) FROM sessions");
}

static void words_count_once_and_without_what_was_injected(void **state)
{
    (void)state;
    begin_log("");
    event("user_message", "'message':'<environment_context>x</environment_context>'");
    ask("# Context from my IDE setup:\\n## Open tabs:\\n## My request for Codex:\\nagain");
    reply("yes");
    event("item_completed", "'item':{'type':'AgentMessage','content':[{'text':'yes'}]}");
    ask("yes");
    ask("yes");
    event("error", "'message':'quota'");
    event("task_complete", "'last_agent_message':null");
    event("turn_aborted", "'reason':'a !command was interrupted'");
    assert_turns("again|yes\nyes|NULL\nyes|NULL");
    assert_string_equal(describe_outcomes(ID), "done\nopen\nfailed: quota");
}

static void tools_have_kinds_subjects_and_endings(void **state)
{
    (void)state;
    begin_log("");
    ask("go");
    tool("update_plan", "{'plan':[{'step':'read','status':'completed'},{'step':'fix','status':'in_progress'}]}",
         "Plan updated");
    tool("shell", "{'command':['zsh','-lc','make']}", "{'output':'no rule','metadata':{'exit_code':2}}");
    tool("shell_command", "{'command':'sed -n 1,9p a.c | head -n 5','workdir':'lib'}",
         "Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 9\n");
    tool("shell", "{'command':['rm','a b']}", "exec command rejected by user");
    tool("request_user_input", "{'questions':[{'question':'Which?'}]}", "{}");
    add("response_item", "'type':'web_search_call','action':{'query':'zstd'}");
    start("m", "mcp__db__query", "{}");
    event("mcp_tool_call_end", "'call_id':'m','result':{'Err':'down'}");
    assert_string_equal(describe_calls(ID),
                        "update_plan plan ok: [x] read\n[ ] fix\n"
                        "shell shell failed 2: make\n"
                        "shell_command shell ok: sed -n 1,9p a.c | head -n 5\n"
                        "shell shell denied: rm 'a b'\n"
                        "request_user_input ask ok: Which?\n"
                        "web_search web ok: zstd\n"
                        "mcp__db__query other failed: ");
    assert_string_equal(original_output(ID, 1), "no rule");
    assert_sql("/src/app/lib/a.c|1", "SELECT file_path, reads FROM session_files");
}

static void a_slow_command_ends_when_a_poll_says_so(void **state)
{
    (void)state;
    begin_log("");
    ask("go");
    tool("exec_command", "{'cmd':'git commit -m x && make'}",
         "Chunk ID: a\nProcess running with session ID 7\nOutput:\nhooks\n");
    tool("exec_command", "{'cmd':'serve'}", "Chunk ID: b\nProcess running with session ID 8\nOutput:\nlistening\n");
    tool("write_stdin", "{'session_id':7}", "Chunk ID: c\nProcess exited with code 2\nOutput:\n[main abc1234] x\n");
    event("task_complete", "'turn_id':'t'");
    event("exec_command_end", "'call_id':'c6','command':['serve'],'exit_code':0");
    assert_log_grows_fresh(LOG);
    assert_string_equal(
        describe_calls(ID),
        "exec_command shell failed 2: git commit -m x && make\nexec_command shell ok: serve\nwrite_stdin other ok: ");
    assert_string_equal(original_output(ID, 0), "hooks\n[main abc1234] x\n");
    assert_sql("abc1234", "SELECT ref_value FROM session_refs");
}

static void patches_have_their_diffs_however_they_were_applied(void **state)
{
    (void)state;
    begin_log("");
    ask("go");
    start("p", "apply_patch", "*** Begin Patch\n*** Add File: new.c\n+a\n*** Delete File: old.c\n*** End Patch");
    event("patch_apply_end", "'call_id':'p','success':true,'changes':{'/src/app/new.c':{'type':'add','content':'a'}}");
    tool("shell",
         "{'command':['apply_patch','*** Begin Patch\\n*** Update File: a.c\\n@@\\n-1\\n+2\\n*** End "
         "Patch'],'workdir':'/lib'}",
         "Done");
    tool("exec_command",
         "{'cmd':'cd sub && apply_patch <<EOF\\n*** Begin Patch\\n*** Add File: b.c\\n+b\\n*** End Patch\\nEOF'}",
         "Done");
    tool("apply_patch", "*** Begin Patch\n*** Update File: c.c\n-1\n*** End Patch",
         "apply_patch verification failed: no");
    start("s", "exec", "await tools.apply_patch(p); await tools.exec_command({cmd});");
    event("item_completed",
          "'item':{'type':'FileChange','id':'e1','changes':{'/d.c':{'type':'update','unified_diff':'@@ -1 +1 "
          "@@\\n-x\\n+y\\n'}}}");
    event("item_completed", "'item':{'type':'CommandExecution','id':'e2','command':['sh','-c','make'],'exit_code':1}");
    finish("s", "Script completed\nOutput:\n");
    assert_string_equal(describe_edits(ID),
                        "create /src/app/new.c\n+a\ndelete /src/app/old.c\n"
                        "edit /lib/a.c\n@@\n-1\n+2\n"
                        "create /src/app/sub/b.c\n+b\n"
                        "edit /d.c\n@@ -1 +1 @@\n-x\n+y\n");
    assert_contains(describe_calls(ID),
                    "exec other ok: \napply_patch edit ok: /d.c\nexec_command shell failed 1: make");
}

static void titles_follow_the_index_file(void **state)
{
    (void)state;
    begin_log("");
    ask("go");
    write_file(".codex/session_index.jsonl",
               quoted("{'id':'" ID "','thread_name':'First'}\n{'id':'gone','thread_name':'x'}\n"));
    assert_sql("First", "SELECT title FROM sessions");
    append_file(".codex/session_index.jsonl", quoted("{oops\n{'id':'" ID "','thread_name':'Second'}\n"));
    assert_sql("Second", "SELECT title FROM sessions");
    assert_contains(describe_problems(), "line 3");
    remove_path(".codex/session_index.jsonl");
    assert_sql("go", "SELECT title FROM sessions");
}

static void paths_from_windows_have_one_spelling(void **state)
{
    (void)state;
    begin_log("'cwd':'c:\\\\Src\\\\App',");
    ask("go");
    event("item_completed",
          "'item':{'type':'CommandExecution','id':'e','command':['powershell.exe','-Command','cat lib/a.c'],"
          "'cwd':'file:///c%3A/Src/App','parsed_cmd':[{'type':'read','path':'lib/a.c'}]}");
    assert_sql("C:\\Src\\App|C:\\Src\\App\\lib\\a.c", "SELECT cwd, file_path FROM sessions, session_files");
    assert_string_equal(describe_calls(ID), "exec_command shell ok: cat lib/a.c");
}

static void an_errand_without_a_parent_is_not_listed(void **state)
{
    (void)state;
    begin_log("'source':{'subagent':'memory_consolidation'},");
    ask("tidy up");
    event("hologram", "'x':1");
    assert_int_equal(cJSON_GetArraySize(daybook_json("sessions", "--json")), 0);
    assert_sql("memory_consolidation", "SELECT agent_name FROM sessions");
    assert_contains(describe_problems(), "hologram");
}

static void goals_and_reviews_are_turns(void **state)
{
    (void)state;
    begin_log("");
    for (int spent = 0; spent < 2; spent++) {
        event("thread_goal_updated", format("'goal':{'objective':'Port it','status':'active','tokensUsed':%d}", spent));
        add("response_item",
            "'type':'message','role':'user','content':[{'text':'<codex_internal_context>"
            "<objective>Port it</objective></codex_internal_context>'}]");
        reply(spent ? "Ported." : "Half.");
        event("task_complete", "'turn_id':'t'");
    }
    event("entered_review_mode", "'user_facing_hint':'current changes'");
    reply("No faults.");
    ask("carry on by yourself");
    start("g", "create_goal", "{'objective':'Tidy up'}");
    event("thread_goal_updated", "'goal':{'objective':'Tidy up','status':'active'}");
    ask("<hook_prompt>lint</hook_prompt>");
    reply("Tidy.");
    assert_log_grows_fresh(LOG);
    assert_turns("/goal Port it|Half.\n\nPorted.\n/review current changes|No faults.\ncarry on by yourself|Tidy.");
}

static void answers_are_the_users_words_and_an_interruption_is_no_refusal(void **state)
{
    (void)state;
    begin_log("");
    ask("go");
    tool("request_user_input", "{'questions':[{'question':'Which?'}]}",
         "{'answers':{'which':{'answers':['Red','user_note: for now']}}}");
    tool("exec_command", "{'cmd':'sed -i 1d a.c','workdir':'lib'}", "");
    tool("exec_command", "{'cmd':'rm b.c'}", "exec command rejected by user");
    tool("exec_command", "{'cmd':'sleep 9'}", "aborted by user after 2s");
    start("z", "exec_command", "{'cmd':'sleep 8'}");
    event("turn_aborted", "'reason':'interrupted'");
    ask("<send_user_message_question_reply>[{\\'question\\':\\'Why?\\',\\'answer\\':\\'habit\\'}]"
        "</send_user_message_question_reply>");
    assert_log_grows_fresh(LOG);
    assert_sql("denied|1\ninterrupted|2\nok|2", "SELECT status, count(*) FROM tool_requests GROUP BY 1");
    assert_sql("Red\nfor now", "SELECT user_answer FROM tool_requests WHERE user_answer IS NOT NULL");
    assert_sql("/src/app/lib/a.c|1", "SELECT file_path, inferred FROM session_files");
    assert_turns("go|NULL\nhabit|NULL");
}

/* Writes a file of the thread whose lines are numbered from `ordinal`: its heading, and a turn for each prompt. */
static const char *write_rollout(int number, int ordinal, const char *const prompts[])
{
    const char *path =
        number ? format(SAMPLE_DAY "08-00-00-" ID "_01a2ac01-0000-7000-8000-00000000000%d.jsonl", number) : LOG;
    const char *base = ordinal ? format(",'history_base':{'end_ordinal_exclusive':%d}", ordinal) : "";
    struct strings lines = {0};
    LIST_ADD(lines, format("'type':'session_meta','payload':{'id':'" ID "'%s}", base));
    for (; *prompts; prompts++) {
        LIST_ADD(lines, format("'type':'event_msg','payload':{'type':'user_message','message':'%s'}", *prompts));
        LIST_ADD(lines, "'type':'token_usage_record','payload':{'usage':{'input_tokens':100}}");
    }
    for (int i = 0; i < (int)lines.count; i++)
        append_file(path, quoted(format("{'timestamp':'2026-12-25T09:%02d:%02dZ','ordinal':%d,%s}\n", number, i,
                                        ordinal + i, lines.items[i])));
    LIST_RELEASE(lines);
    return path;
}

static void a_rewind_goes_on_in_a_new_file_of_the_same_session(void **state)
{
    (void)state;
    write_rollout(0, 0, ARGS("a", "b", "c"));
    assert_turns("a|NULL\nb|NULL\nc|NULL");
    assert_log_grows_fresh(write_rollout(1, 5, ARGS("d", "e")));
    assert_turns("a|NULL\nb|NULL\nd|NULL\ne|NULL");
    write_rollout(2, 3, ARGS("f"));
    assert_turns("a|NULL\nf|NULL");
    write_rollout(3, 0, ARGS("g"));
    assert_turns("g|NULL");
    assert_sql(ID "|NULL|700", "SELECT id, forked_from, (SELECT sum(input_tokens) FROM usage) FROM sessions");
    assert_string_equal(resume_words(ID), "codex resume " ID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_sample_matches_its_truth),
        HOME_TEST(a_growing_sample_log_equals_one_read_whole),
        HOME_TEST(a_running_total_counts_by_its_rise),
        HOME_TEST(records_take_over_from_the_total_and_tell_fast_mode_and_compaction),
        HOME_TEST(a_replay_is_known_by_its_turn_ids),
        HOME_TEST(a_replay_without_turn_ids_ends_at_the_first_pause),
        HOME_TEST(a_fork_without_a_replay_starts_from_its_parents_total),
        HOME_TEST(a_log_stays_one_session_through_archiving_and_compression),
        HOME_TEST(a_rolled_back_turn_goes_and_a_repeated_block_counts_once),
        HOME_TEST(the_oldest_shape_has_no_envelope),
        HOME_TEST(words_count_once_and_without_what_was_injected),
        HOME_TEST(tools_have_kinds_subjects_and_endings),
        HOME_TEST(a_slow_command_ends_when_a_poll_says_so),
        HOME_TEST(patches_have_their_diffs_however_they_were_applied),
        HOME_TEST(titles_follow_the_index_file),
        HOME_TEST(paths_from_windows_have_one_spelling),
        HOME_TEST(an_errand_without_a_parent_is_not_listed),
        HOME_TEST(goals_and_reviews_are_turns),
        HOME_TEST(answers_are_the_users_words_and_an_interruption_is_no_refusal),
        HOME_TEST(a_rewind_goes_on_in_a_new_file_of_the_same_session),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
