#include "tests/support/agent_logs.h"

#include <stdlib.h>
#include <string.h>

#define SHOP ".claude/projects/-home-dev-src-acme-shop/"
#define DISCOUNTS "1654e000-c242-4426-acea-f3c437ce8ed4"
#define FORK "382bc98c-c2e5-4727-8302-11c2a3258d98"
#define FOLDER ".claude/projects/-src-app/"
#define LOG FOLDER "s1.jsonl"

/* The log being written, and its last line. */
static const char *log_path;
static int line_number, parent_line;

static void begin_log(const char *path)
{
    log_path = path;
    line_number = parent_line = 0;
    write_file(path, "");
}

static void add_raw(const char *line)
{
    append_file(log_path, quoted(format("%s\n", line)));
}

/* Members given here come first, and so win over the usual ones. */
static void add(const char *members)
{
    line_number++;
    add_raw(format("{%s,'uuid':'u%d','parentUuid':%s,'timestamp':'2026-12-25T09:%02d:00Z','cwd':'/src/app'}", members,
                   line_number, parent_line ? format("'u%d'", parent_line) : "null", line_number));
    parent_line = line_number;
}

static void user(const char *text)
{
    add(format("'type':'user','message':{'content':'%s'}", text));
}

static void respond(const char *id, const char *block, const char *usage)
{
    add(format("'type':'assistant','message':{'id':'%s','model':'claude-opus-4-6','content':[%s],'usage':{%s}}", id,
               block, usage));
}

static void reply(const char *text)
{
    respond(format("m%d", line_number), format("{'type':'text','text':'%s'}", text),
            "'input_tokens':100,'output_tokens':10");
}

/* `result` is the members of its block, and `details` its toolUseResult. */
static void tool(const char *name, const char *input, const char *result, const char *details)
{
    int id = line_number;
    respond(format("m%d", id), format("{'type':'tool_use','id':'t%d','name':'%s','input':{%s}}", id, name, input), "");
    add(format("'type':'user','message':{'content':[{'type':'tool_result','tool_use_id':'t%d',%s}]},'toolUseResult':%s",
               id, result, details));
}

#define assert_turns(expected)                                                                                         \
    assert_sql(expected, "SELECT user_message, assistant_response FROM turns ORDER BY session_id, turn_index")

static void the_sample_matches_its_truth(void **state)
{
    (void)state;
    home_add_sample("claude-code");
    const cJSON *session, *sessions = json_array(sample_truth("claude-code"), "sessions");
    cJSON_ArrayForEach (session, sessions) {
        assert_session_is_true("claude-code", json_text(session, "key"));
        assert_tokens_are_true("claude-code", json_text(session, "key"));
    }
    const char *subagents = json_text(sample_session("claude-code", "subagents"), "id");
    assert_sql(format("%s:a35c2c71543f1cd37|general-purpose\n%s:accdb8e07d85a0aa2|Explore", subagents, subagents),
               "SELECT id, agent_name FROM sessions WHERE parent_id IS NOT NULL ORDER BY id");
    assert_string_equal(describe_outcomes(json_text(sample_session("claude-code", "cjk-killed"), "id")),
                        "done\nfailed: API Error: 400 The model is not available.\nopen");
    assert_string_equal(describe_thoughts(DISCOUNTS), "0: The cart total is the place to start.");
    assert_contains(describe_usage_flags(json_text(sample_session("claude-code", "retention"), "id")),
                    "46 compaction\n");
    assert_string_equal(describe_problems(), "");
    assert_string_equal(resume_words(DISCOUNTS), "claude --resume " DISCOUNTS);
}

static void a_growing_sample_log_equals_one_read_whole(void **state)
{
    (void)state;
    home_add_sample("claude-code");
    assert_log_grows_fresh(".claude/projects/-home-dev-src-acme-infra/1da0e37f-c52a-4ab6-b4d7-a9b3b7b93fd5.jsonl");
    assert_log_grows_fresh(SHOP FORK ".jsonl");
    assert_tokens_are_true("claude-code", "retention");
    assert_tokens_are_true("claude-code", "fork");
}

static void a_fork_counts_once_in_either_order_and_inherits_from_a_deleted_parent(void **state)
{
    (void)state;
    static const char COUNTS[] =
        "SELECT count(*), (SELECT sum(output_tokens) FROM usage WHERE session_id = t.session_id) FROM turns t WHERE "
        "session_id IN ('" DISCOUNTS "', '" FORK "') GROUP BY session_id";
    home_add_sample("claude-code");
    write_file(".config/daybook/config.ini", "[history]\narchive = none\n");
    const char *parent = read_file(SHOP DISCOUNTS ".jsonl"), *copy = read_file(SHOP FORK ".jsonl");
    remove_path(SHOP DISCOUNTS ".jsonl");
    assert_sql("4|612", COUNTS);
    write_file(SHOP DISCOUNTS ".jsonl", parent);
    assert_sql("3|597\n1|15", COUNTS);
    remove_path(SHOP FORK ".jsonl");
    assert_sql("3|597", COUNTS);
    write_file(SHOP FORK ".jsonl", copy);
    assert_sql("3|597\n1|15", COUNTS);
    remove_path(SHOP DISCOUNTS ".jsonl");
    assert_sql("4|612", COUNTS);
    assert_index_is_fresh();
}

static void an_old_resume_copies_lines_under_the_first_id(void **state)
{
    (void)state;
    begin_log(FOLDER "z-first.jsonl");
    add("'type':'user','sessionId':'z-first','message':{'content':'one'}");
    reply("1");
    log_path = FOLDER "a-second.jsonl";
    write_file(log_path, read_file(FOLDER "z-first.jsonl"));
    add("'type':'user','sessionId':'a-second','message':{'content':'two'}");
    reply("2");
    assert_turns("two|2\none|1");
    assert_sql("a-second|z-first|2026-12-25T09:03:00.000Z\nz-first|NULL|2026-12-25T09:01:00.000Z",
               "SELECT id, forked_from, created_at FROM sessions ORDER BY id");
    assert_sql("20", "SELECT sum(output_tokens) FROM usage");
}

static void a_streamed_response_counts_once_with_its_largest_output(void **state)
{
    (void)state;
    begin_log(LOG);
    user("go");
    respond("m", "{'type':'thinking','thinking':'hm'}", "'input_tokens':5000000000,'output_tokens':9");
    respond("m", "{'type':'text','text':'a'}", "'input_tokens':5000000000,'output_tokens':159");
    respond("m", "{'type':'text','text':'b'}", "'input_tokens':5000000000,'output_tokens':9");
    assert_log_grows_fresh(LOG);
    assert_sql("1|5000000000|159", "SELECT requests, input_tokens, output_tokens FROM usage");
    assert_turns("go|a\n\nb");
}

static void long_cache_writes_fast_mode_and_searches_are_priced(void **state)
{
    (void)state;
    write_file(
        ".config/daybook/config.ini",
        "[price claude-opus-4-6]\ninput = 5\noutput = 25\ncache_read = 0.5\ncache_write = 6.25\ncache_write_1h = 10\n");
    begin_log(LOG);
    user("go");
    respond("a", "",
            "'cache_creation_input_tokens':3000,'cache_creation':{'ephemeral_5m_input_tokens':2000,'ephemeral_1h_input_"
            "tokens':1000}");
    respond("b", "", "'output_tokens':7,'speed':'fast'");
    tool("WebSearch", "'query':'zstd'", "'content':'found'", "{'searchCount':3}");
    assert_sql("0.0225\n0.03",
               "SELECT round(cost_usd, 6) FROM usage WHERE cost_usd > 0 AND output_tokens = 0 ORDER BY timestamp");
    assert_string_equal(describe_usage_flags("s1"), "0\n7 fast\n0\n0 side");
}

static void the_total_at_exit_adds_only_what_the_lines_lack(void **state)
{
    (void)state;
    static const char TOTALS[] = "SELECT model, sum(input_tokens), sum(output_tokens) FROM usage GROUP BY model";
    begin_log(LOG);
    user("go");
    reply("ok");
    for (int i = 0; i < 2; i++)
        add_raw(
            "{'type':'cost-state','modelUsage':{'claude-opus-4-6[1m]':{'inputTokens':100,'outputTokens':10},'haiku':{'"
            "inputTokens':40,'outputTokens':4}}}");
    assert_sql("claude-opus-4-6|100|10\nhaiku|40|4", TOTALS);
    reply("under another name");
    add_raw("{'type':'cost-state','modelUsage':{'gateway-alias':{'inputTokens':200,'outputTokens':20}}}");
    assert_sql("claude-opus-4-6|200|20\nhaiku|40|4", TOTALS);
    assert_log_grows_fresh(LOG);
}

static void a_repeated_block_counts_once(void **state)
{
    (void)state;
    begin_log(LOG);
    user("one");
    tool("Read", "'file_path':'a.c'", "'content':'x'", "{}");
    reply("1");
    const char *block = read_file(LOG);
    user("two");
    append_file(LOG, block);
    reply("2");
    assert_log_grows_fresh(LOG);
    assert_turns("one|1\ntwo|2");
    assert_sql("20|1|2026-12-25T09:01:00.000Z|2026-12-25T09:06:00.000Z",
               "SELECT (SELECT sum(output_tokens) FROM usage), (SELECT reads FROM session_files), created_at, "
               "updated_at FROM sessions");
}

static void a_rewound_turn_goes_and_its_tokens_stay(void **state)
{
    (void)state;
    begin_log(LOG);
    user("false start");
    reply("0");
    parent_line = 0;
    user("one");
    reply("1");
    int branch = parent_line;
    user("wrong");
    tool("Write", "'file_path':'a.c','content':'x'", "'content':'File created'", "{}");
    reply("oops");
    parent_line = branch;
    user("right");
    reply("2");
    parent_line = 0;
    user("after a break in the chain");
    assert_log_grows_fresh(LOG);
    assert_turns("one|1\nright|2\nafter a break in the chain|NULL");
    assert_sql("40|0", "SELECT sum(output_tokens), (SELECT count(*) FROM session_files) FROM usage");
}

static void only_what_a_person_typed_is_a_prompt(void **state)
{
    (void)state;
    begin_log(LOG);
    add("'type':'user','isMeta':true,'message':{'content':'a skill`s text'}");
    user("<command-name>/model</command-name><command-args>opus</command-args>");
    user("<local-command-stdout>Set</local-command-stdout>");
    add("'type':'user','message':{'content':[{'type':'text','text':'<ide_opened_file>a.c</ide_opened_file>'},"
        "{'type':'text','text':'<system-reminder>\\nshh\\n</system-reminder>\\nwhy is <system-reminder> here?'}]}");
    user("[Request interrupted by user]");
    user("<bash-input>ls</bash-input>");
    user("<bash-stdout>a.c</bash-stdout><bash-stderr></bash-stderr>");
    user("<task-notification>done</task-notification>");
    add("'type':'user','origin':{'kind':'peer'},'message':{'content':'from another session'}");
    add("'type':'attachment','attachment':{'type':'queued_command','commandMode':'task-notification','prompt':'done'}");
    add("'type':'attachment','attachment':{'type':'queued_command','commandMode':'prompt','prompt':'and tests'}");
    add("'type':'user','message':{'content':[{'type':'image'}]}");
    assert_turns("why is <system-reminder> here?|NULL\nand tests|NULL\n[image]|NULL");
    assert_string_equal(describe_outcomes("s1"), "aborted\nopen\nopen");
    assert_string_equal(describe_calls("s1"), "Bash shell ok by user: ls");
    assert_string_equal(original_output("s1", 0), "a.c\n");
}

static void meta(const char *text)
{
    add(format("'type':'user','isMeta':true,'message':{'content':'%s'}", text));
}

static void a_slash_command_is_a_turn_if_the_model_answers_it(void **state)
{
    (void)state;
    begin_log(LOG);
    user("<command-message>init</command-message>\\n<command-name>/init</command-name>");
    meta("Write a file of instructions.");
    reply("Wrote it.");
    user("thanks");
    user("<command-name>/model</command-name><command-args>opus</command-args>");
    user("<local-command-stdout>Set</local-command-stdout>");
    reply("Welcome.");
    user("<command-name>/goal</command-name><command-args>green tests</command-args>");
    user("<local-command-stdout>Goal set: green tests</local-command-stdout>");
    reply("Green.");
    add("'type':'system','subtype':'local_command','content':'<command-name>/loop</command-name>'");
    meta("Check the build.");
    reply("Checked.");
    user("<command-name>/fix</command-name><command-args>issue 7</command-args>");
    user("[Request interrupted by user]");
    user("<command-name>/exit</command-name>");
    assert_turns("/init|Wrote it.\nthanks|Welcome.\n/goal green tests|Green.\n/loop|Checked.\n/fix issue 7|NULL");
    assert_string_equal(describe_outcomes("s1"), "done\ndone\ndone\ndone\naborted");
    assert_log_grows_fresh(LOG);
}

static void hooks_and_other_agents_write_no_prompts(void **state)
{
    (void)state;
    begin_log(LOG);
    user("<teammate-message teammate_id=\\'lead\\' summary=\\'Move the schema\\'>\\nDo it\\n</teammate-message>");
    reply("Moved.");
    user("go");
    user("<teammate-message teammate_id=\\'b\\'>idle</teammate-message>");
    user("Another Claude session sent a message:\\nhello");
    user("SubagentStop hook feedback:\\nlint");
    add("'type':'attachment','attachment':{'type':'queued_command','prompt':'Stop hook feedback: lint'}");
    reply("Done.");
    add("'type':'user','promptSource':'typed','message':{'content':'Stop hook feedback: what is that?'}");
    assert_turns("|Moved.\ngo|Done.\nStop hook feedback: what is that?|NULL");
    assert_sql("Move the schema", "SELECT title FROM sessions");
}

static void answers_and_reasons_for_refusing_are_the_users_words(void **state)
{
    (void)state;
    begin_log(LOG);
    user("go");
    tool("AskUserQuestion", "'questions':[{'question':'Which?'}]", "'content':'answered'",
         "{'answers':{'Which?':'the red one'},'annotations':{'Which?':{'notes':'for now','preview':'x'}}}");
    tool("AskUserQuestion", "", "'content':'The user answered: \\'A?\\'=\\'one\\', \\'B?\\'=\\'two\\'. Go on.'",
         "null");
    tool("ExitPlanMode", "'plan':'Drop it'",
         "'is_error':true,'content':'The user doesn`t want to proceed. To tell you how to proceed, the user "
         "said:\\nkeep "
         "zebras\\n\\nNote: The user`s next message may correct you.'",
         "''");
    tool("Bash", "'command':'make'", "'content':'the user said: no'},{'type':'text','text':'then run the tests'", "{}");
    tool("Bash", "'command':'sleep 9'", "'is_error':true,'content':'The user doesn`t want to proceed.'",
         "'','toolDenialKind':'user-rejected','toolCallEnded':'stopped_during_run'");
    assert_log_grows_fresh(LOG);
    assert_sql("ok|the red one\nfor now\nok|one\ntwo\ndenied|keep zebras\nok|then run the tests\ninterrupted|NULL",
               "SELECT status, user_answer FROM tool_requests ORDER BY length(tool_call_id), tool_call_id");
    assert_contains(daybook_ok("search", "zebras"), "s1");
}

static void tasks_are_a_checklist(void **state)
{
    (void)state;
    begin_log(LOG);
    user("go");
    tool("TaskCreate", "'subject':'Schema'", "'content':''", "{'task':{'id':'1'}}");
    tool("TaskCreate", "'subject':'Data'", "'content':'Task #2 created successfully: Data'", "null");
    tool("TaskUpdate", "'taskId':1,'status':'completed'", "'content':''", "{}");
    tool("TaskUpdate", "'taskId':'9','status':'completed'", "'content':'Task not found'", "{'success':false}");
    tool("TaskUpdate", "'taskId':'2','status':'deleted'", "'content':''", "{}");
    tool("TaskCreate", "'subject':'Docs'", "'content':''", "{'task':{'id':'3'}}");
    tool("TaskList", "", "'content':''", "{'tasks':[{'id':'3','subject':'Docs','status':'completed'}]}");
    assert_log_grows_fresh(LOG);
    assert_string_equal(describe_calls("s1"),
                        "TaskCreate plan ok: [ ] Schema\n"
                        "TaskCreate plan ok: [ ] Schema\n[ ] Data\n"
                        "TaskUpdate plan ok: [x] Schema\n[ ] Data\n"
                        "TaskUpdate other ok: \n"
                        "TaskUpdate plan ok: [x] Schema\n"
                        "TaskCreate plan ok: [ ] Docs\n"
                        "TaskList plan ok: [x] Docs");
}

static void the_advisor_counts_once_under_its_own_model(void **state)
{
    (void)state;
    begin_log(LOG);
    user("go");
    for (int block = 0; block < 2; block++)
        respond(
            "m", "",
            "'input_tokens':20,'output_tokens':2,'iterations':[{'type':'message','input_tokens':20,'output_tokens':2},"
            "{'type':'advisor_message','model':'wise','input_tokens':700,'output_tokens':70}]");
    assert_log_grows_fresh(LOG);
    assert_sql("claude-opus-4-6|20|2\nwise|700|70", "SELECT model, input_tokens, output_tokens FROM usage ORDER BY 1");
}

static void one_id_for_every_response_makes_no_fork_and_hides_none(void **state)
{
    (void)state;
    begin_log(LOG);
    user("one");
    respond("relay", "", "'input_tokens':1");
    respond("relay", "", "'input_tokens':1");
    respond("relay", "", "'input_tokens':20");
    log_path = FOLDER "s2.jsonl";
    write_file(log_path, read_file(LOG));
    user("in a fork");
    respond("relay", "", "'input_tokens':300");
    log_path = FOLDER "s1/subagents/agent-a.jsonl";
    user("a task");
    respond("relay", "", "'input_tokens':50000");
    log_path = FOLDER "s3.jsonl";
    user("unrelated");
    respond("relay", "", "'input_tokens':4000");
    user("again");
    respond("relay", "", "'input_tokens':4000");
    assert_sql("s1|NULL|21\ns1:a|NULL|50000\ns2|s1|300\ns3|NULL|8000",
               "SELECT id, forked_from, sum(input_tokens) FROM sessions JOIN usage ON session_id = id GROUP BY id");
}

static void tools_have_kinds_subjects_and_endings(void **state)
{
    (void)state;
    begin_log(LOG);
    user("go");
    tool("TodoWrite", "'todos':[{'content':'read\\nit','status':'completed'},{'content':'fix','status':'pending'}]",
         "'content':''", "{}");
    tool("AskUserQuestion", "'questions':[{'question':'Which?'}]",
         "'is_error':true,'content':'The user doesn`t want to proceed'", "''");
    tool("Skill", "'skill':'pdf'", "'content':[{'type':'text','text':'a'},{'type':'text','text':'b'}]", "{}");
    tool("Bash", "'command':'make'", "'is_error':true,'content':'Exit code 2\\nno rule'", "'Error'");
    tool("Grep", "'pattern':'TODO'", "'content':''", "{}");
    tool("WebFetch", "'url':'https://example.com'", "'content':''", "{}");
    tool("Task", "'description':'Look'", "'content':''", "{}");
    tool("mcp__db__query", "'sql':1", "'content':7", "[]");
    assert_string_equal(describe_calls("s1"),
                        "TodoWrite plan ok: [x] read it\n[ ] fix\n"
                        "AskUserQuestion ask denied: Which?\n"
                        "Skill skill ok: pdf\n"
                        "Bash shell failed 2: make\n"
                        "Grep search ok: TODO\n"
                        "WebFetch web ok: https://example.com\n"
                        "Task agent ok: Look\n"
                        "mcp__db__query other ok: ");
    assert_string_equal(original_output("s1", 2), "a\nb");
}

static void edits_have_their_diffs(void **state)
{
    (void)state;
    begin_log(LOG);
    user("go");
    tool("Write", "'file_path':'new.c','content':'a\\n'", "'content':''", "{'type':'create','structuredPatch':[]}");
    tool("Edit", "'file_path':'a.c','old_string':'1','new_string':'2'", "'content':''",
         "{'structuredPatch':[{'oldStart':4,'oldLines':1,'newStart':4,'newLines':1,'lines':['-x = 1','+x = 2','\\\\ No "
         "newline']}]}");
    tool("MultiEdit",
         "'file_path':'b.c','edits':[{'old_string':'p','new_string':'q'},{'old_string':'r','new_string':''}]",
         "'content':''", "null");
    tool("Edit", "'file_path':'c.c','old_string':'1','new_string':'2'", "'is_error':true,'content':'no'", "''");
    assert_string_equal(describe_edits("s1"),
                        "create /src/app/new.c\n+a\n"
                        "edit /src/app/a.c\n@@ -4,1 +4,1 @@\n-x = 1\n+x = 2\n"
                        "edit /src/app/b.c\n-p\n+q\n@@\n-r\n");
}

static void old_subagents_belong_to_their_parent(void **state)
{
    (void)state;
    begin_log(LOG);
    user("go");
    add("'type':'user','isSidechain':true,'message':{'content':'a task'}");
    add("'type':'assistant','isSidechain':true,'message':{'id':'x','content':[{'type':'text','text':'report'}],'usage':"
        "{'output_tokens':3}}");
    reply("done");
    log_path = FOLDER "agent-1a2b.jsonl";
    add("'type':'user','isSidechain':true,'sessionId':'s1','message':{'content':'another task'}");
    assert_turns("another task|NULL\ngo|done");
    assert_string_equal(describe_usage_flags("s1"), "3 subagent\n10");
    assert_sql("agent-1a2b|s1|NULL\ns1|NULL|NULL", "SELECT id, parent_id, forked_from FROM sessions ORDER BY id");
}

static void a_subagent_that_copies_its_parent_does_not_take_its_turns(void **state)
{
    (void)state;
    begin_log(LOG);
    user("one");
    reply("1");
    log_path = FOLDER "s1/subagents/workflows/run/agent-a.jsonl";
    write_file(log_path, read_file(LOG));
    user("a side question");
    log_path = LOG;
    user("two");
    assert_sql("s1|one\ns1|two\ns1:a|a side question",
               "SELECT session_id, user_message FROM turns ORDER BY 1, turn_index");
    assert_sql("0", "SELECT count(forked_from) FROM sessions");
}

static void an_old_title_counts_only_for_a_message_of_this_log(void **state)
{
    (void)state;
    begin_log(LOG);
    add_raw("{'type':'summary','summary':'Ours','leafUuid':'u2'}");
    add_raw("{'type':'summary','summary':'Theirs','leafUuid':'elsewhere'}");
    user("go");
    reply("done");
    assert_sql("Ours", "SELECT title FROM sessions");
    add_raw("{'type':'summary','summary':'Later','leafUuid':'u1'}");
    assert_log_grows_fresh(LOG);
    assert_sql("Later", "SELECT title FROM sessions");
    assert_turns("go|done");
}

static void a_log_from_windows_reads_like_any_other(void **state)
{
    (void)state;
    setenv("CLAUDE_CONFIG_DIR", home_path("mount"), 1);
    write_file("mount/projects/c--Src-App/-s1.jsonl",
               quoted("\xef\xbb\xbf{'type':'user','cwd':'c:\\\\Src\\\\App','message':{'content':'go \\ud83d'}}\r\n\r\n"
                      "{'type':'assistant','message':{'content':[{'type':'tool_use','id':'t','name':'Read','input':{'"
                      "file_path':'c:/Src/App/a.c'}}]}}\r\n"
                      "{'type':'user','message':{'content':[{'type':'tool_result','tool_use_id':'t'}]}}\r\n"));
    assert_sql("C:\\Src\\App|go \xef\xbf\xbd|C:\\Src\\App\\a.c",
               "SELECT cwd, title, file_path FROM sessions, session_files");
    assert_string_equal(resume_words("-s1"), "claude --resume=-s1");
}

static void the_fuller_of_two_copies_is_read(void **state)
{
    (void)state;
    write_file(".claude/projects/.DS_Store", "");
    write_file(".claude/projects/-a/s1.jsonl", quoted("{'type':'mode'}\n"));
    begin_log(LOG);
    user("go");
    assert_turns("go|NULL");
    assert_string_equal(describe_problems(), "");
}

static void damage_and_novelty_are_reported_and_cost_only_themselves(void **state)
{
    (void)state;
    begin_log(LOG);
    user("one");
    add_raw("{'type':'assistant','mess");
    add_raw("{'type':'hologram'}");
    add("'type':'assistant','sparkle':1,'message':7");
    user("two");
    write_file(FOLDER "s1/custom-title.json", "{");
    assert_turns("one|NULL\ntwo|NULL");
    const char *report = describe_problems();
    assert_contains(report, "s1.jsonl:2");
    assert_contains(report, "custom-title.json");
    assert_contains(report, "hologram");
    assert_contains(report, "sparkle");
}

static void a_copied_response_with_a_new_time_is_still_a_copy(void **state)
{
    (void)state;
    begin_log(LOG);
    user("one");
    const char *prompt = read_file(LOG);
    respond("m", "{'type':'text','text':'1'}", "'output_tokens':1");
    log_path = FOLDER "s2.jsonl";
    write_file(log_path, prompt);
    respond("m", "{'type':'text','text':'1'}", "'output_tokens':1");
    user("two");
    reply("2");
    assert_turns("one|1\ntwo|2");
    assert_sql("11", "SELECT sum(output_tokens) FROM usage");
}

static void the_first_releases_telling_of_a_slash_command_is_replaced(void **state)
{
    (void)state;
    write_file(
        ".local/share/daybook/archive/s1.jsonl",
        quoted("{'type':'session','daybook':1,'id':'s1','source':'claude-code','whole':true}\n"
               "{'type':'turn','turn':0,'time':'2026-12-25T09:03:00Z','prompt':'thanks','reply':'Wrote "
               "it.\\n\\nWelcome.'}\n"
               "{'type':'call','number':0,'time':'2026-12-25T09:01:00Z','id':'u1','name':'SlashCommand',"
               "'kind':'skill','subject':'/init','by_user':true,'status':'ok'}\n"
               "{'type':'usage','number':0,'turn':0,'time':'2026-12-25T09:04:00Z','model':'claude-opus-4-6',"
               "'requests':1,'input_tokens':100,'cache_read_tokens':0,'cache_write_tokens':0,'output_tokens':10}\n"
               "{'type':'end'}\n"));
    assert_turns("thanks|Wrote it.\n\nWelcome.");
    begin_log(LOG);
    user("<command-name>/init</command-name>");
    reply("Wrote it.");
    user("thanks");
    reply("Welcome.");
    assert_turns("/init|Wrote it.\nthanks|Welcome.");
    assert_string_equal(describe_calls("s1"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_sample_matches_its_truth),
        HOME_TEST(a_growing_sample_log_equals_one_read_whole),
        HOME_TEST(a_fork_counts_once_in_either_order_and_inherits_from_a_deleted_parent),
        HOME_TEST(an_old_resume_copies_lines_under_the_first_id),
        HOME_TEST(a_streamed_response_counts_once_with_its_largest_output),
        HOME_TEST(long_cache_writes_fast_mode_and_searches_are_priced),
        HOME_TEST(the_total_at_exit_adds_only_what_the_lines_lack),
        HOME_TEST(a_repeated_block_counts_once),
        HOME_TEST(a_rewound_turn_goes_and_its_tokens_stay),
        HOME_TEST(only_what_a_person_typed_is_a_prompt),
        HOME_TEST(a_slash_command_is_a_turn_if_the_model_answers_it),
        HOME_TEST(hooks_and_other_agents_write_no_prompts),
        HOME_TEST(answers_and_reasons_for_refusing_are_the_users_words),
        HOME_TEST(tasks_are_a_checklist),
        HOME_TEST(the_advisor_counts_once_under_its_own_model),
        HOME_TEST(one_id_for_every_response_makes_no_fork_and_hides_none),
        HOME_TEST(tools_have_kinds_subjects_and_endings),
        HOME_TEST(edits_have_their_diffs),
        HOME_TEST(old_subagents_belong_to_their_parent),
        HOME_TEST(a_subagent_that_copies_its_parent_does_not_take_its_turns),
        HOME_TEST(an_old_title_counts_only_for_a_message_of_this_log),
        HOME_TEST(a_log_from_windows_reads_like_any_other),
        HOME_TEST(the_fuller_of_two_copies_is_read),
        HOME_TEST(damage_and_novelty_are_reported_and_cost_only_themselves),
        HOME_TEST(a_copied_response_with_a_new_time_is_still_a_copy),
        HOME_TEST(the_first_releases_telling_of_a_slash_command_is_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
