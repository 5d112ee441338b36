#include "tests/support/later_samples.h"

#define LOG ".pi/agent/sessions/--src-app--/2026-12-25T09-00-00-000Z_one.jsonl"
#define assert_turns(expected)                                                                                         \
    assert_sql(expected, "SELECT user_message, assistant_response FROM turns ORDER BY turn_index")

static int seconds;

static void begin_log(const char *path)
{
    seconds = 0;
    write_file(path, quoted("{'type':'session','id':'one','timestamp':'2026-12-25T09:00:00Z','cwd':'/src/app'}\n"));
}

/* `parent` is JSON. */
static void add(const char *id, const char *parent, const char *message)
{
    append_file(LOG, quoted(format("{'type':'message','id':'%s','parentId':%s,'timestamp':'2026-12-25T09:00:%02dZ',"
                                   "'message':{%s}}\n",
                                   id, parent, ++seconds, message)));
}

static void exchange(const char *name, const char *parent)
{
    add(format("ask-%s", name), parent, format("'role':'user','content':'%s?'", name));
    add(name, format("'ask-%s'", name),
        format("'role':'assistant','model':'m','content':[{'type':'text','text':'%s.'}],'usage':{'input':9,'output':1}",
               name));
}

static void the_sample_matches_its_truth(void **state)
{
    (void)state;
    home_add_sample("pi");
    assert_set_is_true("pi");
    assert_string_equal(describe_outcomes(id_of("pi", "retention")), "done\ndone\naborted\ndone");
    assert_contains(describe_outcomes(id_of("pi", "cjk")), "done\nfailed: 400 ");
    assert_contains(describe_calls(id_of("pi", "retention")), "bash shell ok by user: git status --short");
    assert_sql("variables.tf", "SELECT important_files FROM checkpoints");
    assert_string_equal(original_output(id_of("pi", "cjk"), 0), "# notes\n");
    assert_string_equal(resume_words(id_of("pi", "cjk")), format("pi --session %s", id_of("pi", "cjk")));
    assert_log_grows_fresh(
        format(".pi/agent/sessions/--home-dev-src-acme-shop-rounding--/2026-12-25T18-06-51-687Z_%s.jsonl",
               id_of("pi", "tree")));
}

static void the_last_branch_is_the_conversation_and_all_are_paid_for(void **state)
{
    (void)state;
    write_file(".config/daybook/config.ini", "[history]\narchive = pi\n");
    begin_log(LOG);
    exchange("a", "null");
    exchange("b", "'a'");
    assert_turns("a?|a.\nb?|b.");
    exchange("c", "'a'");
    assert_turns("a?|a.\nc?|c.");
    exchange("d", "'b'");
    assert_turns("a?|a.\nb?|b.\nd?|d.");
    exchange("e", "null");
    assert_turns("e?|e.");
    assert_sql("45|5", "SELECT sum(input_tokens), sum(output_tokens) FROM usage");
    assert_index_is_fresh();
}

static void a_broken_line_does_not_cut_off_what_came_before(void **state)
{
    (void)state;
    begin_log(LOG);
    exchange("a", "null");
    append_file(LOG, "{\"type\":\"label\",\"id\":\"lost\",\"par\n");
    exchange("b", "'lost'");
    assert_turns("a?|a.\nb?|b.");
    assert_contains(describe_problems(), "_one.jsonl:4: ");
}

static void the_first_version_has_no_ids(void **state)
{
    (void)state;
    begin_log(LOG);
    append_file(LOG, quoted("{'type':'message','message':{'role':'user','content':'one'}}\n"
                            "{'type':'message','message':{'role':'user','content':'two'}}\n"));
    assert_turns("one|NULL\ntwo|NULL");
}

static void a_skill_reads_as_it_was_typed(void **state)
{
    (void)state;
    begin_log(LOG);
    add("a", "null",
        "'role':'user','content':'<skill name=\\'pdf\\' location=\\'/s\\'>\\nLong.\\n</skill>\\n\\nfill it in'");
    assert_turns("/skill:pdf fill it in|NULL");
}

static void use_tool(const char *id, const char *parent, const char *call, const char *result)
{
    add(format("call-%s", id), parent,
        format("'role':'assistant','content':[{'type':'toolCall','id':'%s',%s}]", id, call));
    add(id, format("'call-%s'", id), format("'role':'toolResult','toolCallId':'%s',%s", id, result));
}

static void calls_have_their_real_outcome(void **state)
{
    (void)state;
    begin_log(LOG);
    exchange("a", "null");
    use_tool("1", "'a'", "'name':'read','arguments':{'path':'old.c'}", "'content':'x'");
    use_tool("2", "'1'", "'name':'write','arguments':{'path':'old.c','content':'y'}", "'content':'ok'");
    use_tool("3", "'2'", "'name':'bash','arguments':{'command':'sleep 9'}",
             "'isError':true,'content':'z\\n\\nCommand aborted'");
    assert_string_equal(describe_calls("one"),
                        "read read ok: old.c\nwrite edit ok: old.c\nbash shell interrupted: sleep 9");
    assert_contains(describe_edits("one"), "edit /src/app/old.c\n+y");
}

static void one_chosen_id_in_two_projects_is_two_sessions(void **state)
{
    (void)state;
    begin_log(LOG);
    begin_log("elsewhere/2026-12-26T09-00-00-000Z_one.jsonl");
    write_file(".pi/agent/settings.json", "{\"sessionDir\": \"~/elsewhere\"}");
    assert_sql("one\none+2026-12-26T09-00-00-000Z", "SELECT id FROM sessions ORDER BY id");
    assert_string_equal(resume_words("one+2026-12-26T09-00-00-000Z"),
                        format("pi --session %s", home_path("elsewhere/2026-12-26T09-00-00-000Z_one.jsonl")));
}

static void a_path_is_read_as_the_client_reads_it(void **state)
{
    (void)state;
    begin_log(LOG);
    add("a", "null", "'role':'user','content':'look'");
    add("b", "'a'",
        "'role':'assistant','content':["
        "{'type':'toolCall','id':'1','name':'read','arguments':{'path':'@lib/a.c'}},"
        "{'type':'toolCall','id':'2','name':'write','arguments':{'path':'~/.vimrc','content':'x'}}]");
    add("c", "'b'", "'role':'toolResult','toolCallId':'1'");
    add("d", "'c'", "'role':'toolResult','toolCallId':'2'");
    assert_sql(format("/src/app/lib/a.c\n%s", home_path(".vimrc")),
               "SELECT file_path FROM session_files ORDER BY edits");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_path_is_read_as_the_client_reads_it),
        HOME_TEST(the_sample_matches_its_truth),
        HOME_TEST(the_last_branch_is_the_conversation_and_all_are_paid_for),
        HOME_TEST(a_broken_line_does_not_cut_off_what_came_before),
        HOME_TEST(the_first_version_has_no_ids),
        HOME_TEST(a_skill_reads_as_it_was_typed),
        HOME_TEST(calls_have_their_real_outcome),
        HOME_TEST(one_chosen_id_in_two_projects_is_two_sessions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
