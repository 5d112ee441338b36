#include "tests/support/later_samples.h"

#include <stdlib.h>

#define LOG ".qwen/projects/-src-app/chats/one.jsonl"
#define assert_prompts(expected) assert_sql(expected, "SELECT user_message FROM turns ORDER BY turn_index")

/* `parent` is JSON. */
static void add(const char *uuid, const char *parent, const char *members)
{
    static int milliseconds;
    append_file(LOG, quoted(format(
                         "{'uuid':'%s','parentUuid':%s,'cwd':'/src/app','timestamp':'2026-12-25T09:00:00.%03dZ',%s}\n",
                         uuid, parent, ++milliseconds, members)));
}

static void ask(const char *text, const char *parent)
{
    add(text, parent, format("'type':'user','message':{'parts':[{'text':'%s'}]}", text));
}

static void the_sample_matches_its_truth(void **state)
{
    (void)state;
    home_add_sample("qwen-code");
    assert_set_is_true("qwen-code");
    const char *retention = id_of("qwen-code", "retention");
    assert_string_equal(describe_outcomes(id_of("qwen-code", "cjk")),
                        "done\nfailed: 400 Your credit balance is too low.");
    assert_sql("Explore|Find expiry checks", "SELECT agent_name, title FROM sessions WHERE parent_id IS NOT NULL");
    assert_string_equal(original_output(retention, 1), "Error: Invalid value for retention_days");
    assert_string_equal(resume_words(retention), format("qwen --resume %s", retention));
    assert_log_grows_fresh(format(".qwen/projects/-home-dev-src-acme-infra/chats/%s.jsonl", retention));
}

static void only_a_rewind_drops_turns(void **state)
{
    (void)state;
    write_file(LOG, "");
    ask("a", "null");
    ask("b", "'a'");
    ask("c", "null");
    assert_prompts("a\nb\nc");
    add("back", "'a'", "'type':'system','subtype':'rewind'");
    assert_prompts("a");
    ask("d", "'back'");
    assert_prompts("a\nd");
    add("start", "null", "'type':'system','subtype':'rewind'");
    ask("e", "'start'");
    assert_prompts("e");
    assert_index_is_fresh();
}

static void a_fork_can_be_rewound_into_what_it_copied(void **state)
{
    (void)state;
    write_file(LOG, "");
    add("a", "null", "'type':'user','forkedFrom':{'sessionId':'origin'}");
    add("b", "'a'", "'type':'user','forkedFrom':{'sessionId':'origin'}");
    ask("c", "'b'");
    assert_prompts("c");
    add("back", "'a'", "'type':'system','subtype':'rewind'");
    ask("d", "'back'");
    assert_prompts("d");
    assert_index_is_fresh();
}

static void only_what_was_typed_is_a_prompt(void **state)
{
    (void)state;
    write_file(LOG, "");
    add("a", "null", "'type':'user','message':{'parts':[{'text':'Long'}]},'systemPayload':{'displayText':'/review'}");
    add("b", "'a'", "'type':'user','subtype':'cron','message':{'parts':[{'text':'tick'}]}");
    add("c", "'b'", "'type':'user','provenance':'goal_runtime','message':{'parts':[{'text':'go on'}]}");
    add("d", "'c'", "'type':'user','subtype':'mid_turn_user_message','message':{'parts':[{'text':'wait'}]}");
    add("e", "'d'",
        "'type':'system','subtype':'custom_title','systemPayload':{'customTitle':'T','titleSource':'auto'}");
    assert_prompts("/review\nwait");
    assert_sql("T", "SELECT title FROM sessions");
}

static void replies_count_where_there_is_no_telemetry(void **state)
{
    (void)state;
    write_file(LOG, "");
    ask("a", "null");
    add("b", "'a'",
        "'type':'assistant','model':'m','message':{'parts':[{'text':'ok'}]},'usageMetadata':"
        "{'promptTokenCount':100,'candidatesTokenCount':7,'thoughtsTokenCount':3,'totalTokenCount':110}");
    assert_sql("m|100|10", "SELECT model, input_tokens, output_tokens FROM usage");
}

static void an_answer_is_the_users(void **state)
{
    (void)state;
    write_file(LOG, "");
    ask("a", "null");
    add("b", "'a'",
        "'type':'assistant','message':{'parts':[{'functionCall':{'id':'1','name':'ask_user_question',"
        "'args':{'questions':[{'question':'Which?'}]}}}]}");
    add("c", "'b'",
        "'type':'tool_result','message':{'parts':[{'functionResponse':{'id':'1','response':"
        "{'output':'User has provided the following answers:\\n\\n**Colour**: mauve'}}}]}");
    const char *shown = daybook_ok("show", "one");
    assert_contains(shown, "mauve");
    assert_lacks(shown, "Colour");
}

static void the_runtime_folder_and_archived_chats_are_read(void **state)
{
    (void)state;
    setenv("QWEN_RUNTIME_DIR", home_path("runtime"), 1);
    write_file("runtime/projects/p/chats/archive/two.jsonl",
               quoted("{'type':'user','message':{'parts':[{'text':'a'}]}}\n"));
    assert_sql("two|qwen-code", "SELECT id, source FROM sessions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_sample_matches_its_truth),
        HOME_TEST(only_a_rewind_drops_turns),
        HOME_TEST(a_fork_can_be_rewound_into_what_it_copied),
        HOME_TEST(only_what_was_typed_is_a_prompt),
        HOME_TEST(replies_count_where_there_is_no_telemetry),
        HOME_TEST(an_answer_is_the_users),
        HOME_TEST(the_runtime_folder_and_archived_chats_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
