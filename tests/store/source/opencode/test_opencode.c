/* What OpenCode's messages mean, in each of its stores. */
#include "tests/store/source/opencode/opencode_rows.h"

#include "store/util/text.h"
#include "tests/support/later_samples.h"

#define assert_turns(expected)                                                                                         \
    assert_sql(expected, "SELECT user_message, assistant_response FROM turns ORDER BY turn_index")

static void assert_subagent_is_true(const cJSON *truth)
{
    const char *id = json_text(truth, "id");
    const cJSON *subagent = cJSON_GetArrayItem(json_array(truth, "subagents"), 0);
    assert_sql(subagent ? format("%s|Find expiry checks|%s", json_text(subagent, "name"), json_text(subagent, "prompt"))
                        : "",
               "SELECT agent_name, agent_description, user_message FROM sessions s JOIN turns ON session_id = s.id "
               "WHERE parent_id = '%s'",
               id);
}

static void assert_sample_is_true(const char *set)
{
    home_add_sample(set);
    const cJSON *truth, *sessions = json_array(sample_truth(set), "sessions");
    assert_sql(format("%d", cJSON_GetArraySize(sessions)), "SELECT count(*) FROM sessions WHERE parent_id IS NULL");
    cJSON_ArrayForEach (truth, sessions) {
        const char *id = json_text(truth, "id"),
                   *title = text_or(json_text(truth, "title"), json_text(truth, "generated_title"));
        assert_sql(format("%s|NULL|OpenCode", json_text(truth, "cwd")),
                   "SELECT cwd, branch, agent_name FROM sessions WHERE id = '%s'", id);
        if (title)
            assert_sql(title, "SELECT title FROM sessions WHERE id = '%s'", id);
        assert_work_is_true(truth);
        assert_subagent_is_true(truth);
        assert_tokens_are_true(set, json_text(truth, "key"));
    }
    assert_string_equal(describe_problems(), "");
    const char *edits = describe_edits(id_of(set, "discounts"));
    assert_contains(edits, "-function total(items) {\n+function total(items, code) {\n   return items");
    assert_contains(edits, format("create %s\n+exports.CODES", home_path("src/acme/shop/src/discounts.js")));
    assert_contains(describe_thoughts(id_of(set, "discounts")), "0: **Reading the cart**");
    assert_string_equal(describe_outcomes(id_of(set, "cjk")), "done\nfailed: Your credit balance is too low.");
}

static void the_sample_of_json_files_matches_its_truth(void **state)
{
    (void)state;
    assert_sample_is_true("opencode-json");
}

static void the_sample_of_1_x_matches_its_truth(void **state)
{
    (void)state;
    assert_sample_is_true("opencode");
    const char *discounts = id_of("opencode", "discounts");
    assert_sql(discounts, "SELECT forked_from FROM sessions WHERE forked_from IS NOT NULL");
    assert_contains(describe_calls(id_of("opencode", "retention")), "bash shell ok by user: git status --short");
    assert_contains(original_output(discounts, 0), "1: function total(items) {");
    assert_string_equal(resume_words(discounts), format("opencode --session %s", discounts));
    assert_contains(daybook_ok("sessions"), format(" %.13s ", discounts));
}

static void the_sample_of_2_x_matches_its_truth(void **state)
{
    (void)state;
    assert_sample_is_true("opencode-v2");
    assert_sql(id_of("opencode-v2", "discounts"), "SELECT forked_from FROM sessions WHERE forked_from IS NOT NULL");
    assert_contains(describe_calls(id_of("opencode-v2", "upgraded")), "shell shell ok by user: git status --short");
}

static void only_what_the_user_typed_is_a_prompt(void **state)
{
    (void)state;
    opencode_begin("1.19.5");
    opencode_prompt("\\'say \\\\\\'hi\\\\\\' twice\\'");
    opencode_part("'type':'text','text':'the file','synthetic':true");
    opencode_prompt("\\'one\\' or \\'two\\'");
    opencode_message("user", "");
    opencode_part("'type':'text','text':'a plugin says hello','ignored':true");
    opencode_message("user", "");
    opencode_part("'type':'file','filename':'screen.png'");
    opencode_message("user", "");
    opencode_part("'type':'subtask','prompt':'Review the branch'");
    assert_sql("say \"hi\" twice\n\"one\" or \"two\"\n[screen.png]\nReview the branch",
               "SELECT user_message FROM turns ORDER BY turn_index");
    assert_sql("say \"hi\" twice", "SELECT title FROM sessions");
}

static void a_prompt_sent_again_after_an_overflow_is_one_turn(void **state)
{
    (void)state;
    opencode_begin("1.19.5");
    opencode_prompt("go on");
    opencode_message("user", "");
    opencode_part("'type':'compaction','auto':true,'overflow':true");
    opencode_message("assistant", "'summary':true");
    opencode_part("'type':'text','text':'So far'");
    opencode_prompt("go on");
    opencode_reply("Done");
    opencode_prompt("go on");
    assert_turns("go on|Done\ngo on|NULL");
    assert_sql("So far", "SELECT overview FROM checkpoints");
}

static void an_undone_turn_is_dropped_until_it_is_redone(void **state)
{
    (void)state;
    opencode_begin("1.19.5");
    opencode_prompt("one");
    opencode_reply("1");
    opencode_prompt("two");
    opencode_reply("2");
    run_sqlite(OPENCODE_DATABASE_PATH, "UPDATE session SET revert = '{\"messageID\":\"m003\"}'");
    assert_turns("one|1");
    assert_sql("200", "SELECT sum(input_tokens) FROM usage");
    run_sqlite(OPENCODE_DATABASE_PATH, "UPDATE session SET revert = NULL");
    assert_turns("one|1\ntwo|2");
}

static void add_tool(const char *name, const char *input, const char *state)
{
    static int number;
    opencode_part(
        format("'type':'tool','tool':'%s','callID':'c%d','state':{'input':{%s},%s}", name, number++, input, state));
}

static void a_call_has_its_real_outcome(void **state)
{
    (void)state;
    opencode_begin("1.19.5");
    opencode_prompt("go");
    opencode_message("assistant", "'error':{'name':'MessageAbortedError'}");
    add_tool("bash", "'command':'make'", "'status':'completed','metadata':{'exit':2}");
    add_tool("bash", "'command':'sleep 999'", "'status':'completed','metadata':{'exit':null}");
    add_tool("bash", "'command':'yes'",
             "'status':'completed','metadata':{'exit':null},'output':'<bash_metadata>\\nUser aborted the command'");
    add_tool("edit", "'filePath':'a.c'",
             "'status':'error','error':'The user rejected permission to use this specific tool call with the following "
             "feedback: leave walrus be'");
    add_tool("invalid", "'tool':'frob'", "'status':'completed'");
    add_tool("read", "'filePath':'/src'", "'status':'completed','output':'<path>/src</path>\\n<type>directory</type>'");
    add_tool("todowrite", "'todos':[{'content':'Test','status':'completed'}]", "'status':'completed'");
    add_tool("grep", "'pattern':'x'", "'status':'running'");
    assert_string_equal(describe_calls("s"),
                        "bash shell failed 2: make\nbash shell failed: sleep 999\nbash shell interrupted: yes\n"
                        "edit edit denied: a.c\ninvalid other failed: frob\nread read ok: /src\n"
                        "todowrite plan ok: [x] Test\ngrep search interrupted: x");
    assert_string_equal(describe_outcomes("s"), "aborted");
    assert_sql("0", "SELECT count(*) FROM session_files");
    assert_sql("s", "SELECT session_id FROM search_index WHERE search_index MATCH 'walrus'");
}

static void reasoning_counts_once_whichever_version_wrote_it(void **state)
{
    (void)state;
    opencode_begin("1.1.20");
    opencode_prompt("go");
    opencode_message("assistant", "'tokens':{'input':5,'output':30,'reasoning':20,'cache':{'read':7}}");
    opencode_message("assistant", "'tokens':{'input':5,'output':10,'reasoning':20}");
    opencode_message("assistant", "'tokens':{'total':55,'input':5,'output':30,'reasoning':20}");
    assert_sql("12|30\n5|30\n5|50", "SELECT input_tokens, output_tokens FROM usage ORDER BY timestamp");
    run_sqlite(OPENCODE_DATABASE_PATH, "UPDATE session SET version = '1.19.5'");
    assert_sql("50\n30\n50", "SELECT output_tokens FROM usage ORDER BY timestamp");
}

static void each_request_of_an_early_message_counts(void **state)
{
    (void)state;
    opencode_begin("0.15.0");
    opencode_prompt("go");
    opencode_message("assistant", "'tokens':{'input':20,'output':2}");
    opencode_part("'type':'step-finish','tokens':{'input':10,'output':1}");
    opencode_part("'type':'step-finish','tokens':{'input':20,'output':2}");
    assert_sql("2|30|3", "SELECT count(*), sum(input_tokens), sum(output_tokens) FROM usage");
}

static void a_model_without_a_list_price_costs_what_the_client_reckoned(void **state)
{
    (void)state;
    opencode_begin("1.19.5");
    opencode_prompt("go");
    opencode_message("assistant", "'modelID':'unheard-of','cost':0.5,'tokens':{'input':20,'output':2}");
    opencode_message("assistant", "'modelID':'unheard-of','cost':0.25,'tokens':{'input':10,'output':1}");
    assert_sql("0.75", "SELECT round(sum(cost_usd), 6) FROM usage");
}

static void idle_tells_how_a_turn_of_2_x_ended(void **state)
{
    (void)state;
    opencode_begin("2.2.5");
    opencode_typed_message("user", "'text':'one'");
    opencode_typed_message("idle", "'outcome':'interrupted'");
    opencode_typed_message("compaction", "'status':'completed','summary':'So far'");
    opencode_typed_message("idle", "'outcome':'succeeded'");
    opencode_typed_message("user", "'text':'two'");
    opencode_typed_message("assistant",
                           "'content':[{'type':'tool','id':'c','name':'shell','state':{'status':'error',"
                           "'input':{'command':'rm x'},'error':{'type':'permission.rejected','message':'no'}}}]");
    opencode_typed_message("idle", "'outcome':'failed','error':{'message':'Overloaded'}");
    opencode_typed_message("hologram", "");
    assert_string_equal(describe_outcomes("s"), "aborted\nfailed: Overloaded");
    assert_string_equal(describe_calls("s"), "shell shell denied: rm x");
    assert_string_equal(describe_problems(), "type hologram\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_sample_of_json_files_matches_its_truth),
        HOME_TEST(the_sample_of_1_x_matches_its_truth),
        HOME_TEST(the_sample_of_2_x_matches_its_truth),
        HOME_TEST(only_what_the_user_typed_is_a_prompt),
        HOME_TEST(a_prompt_sent_again_after_an_overflow_is_one_turn),
        HOME_TEST(an_undone_turn_is_dropped_until_it_is_redone),
        HOME_TEST(a_call_has_its_real_outcome),
        HOME_TEST(reasoning_counts_once_whichever_version_wrote_it),
        HOME_TEST(each_request_of_an_early_message_counts),
        HOME_TEST(a_model_without_a_list_price_costs_what_the_client_reckoned),
        HOME_TEST(idle_tells_how_a_turn_of_2_x_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
