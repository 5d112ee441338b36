/* Two agents that use one id. */
#include "tests/support/agent_logs.h"

#define ID "01a2ac00-0000-7000-8000-000000000001"
#define CLAUDE ".claude/projects/-app/" ID
#define COPILOT ".copilot/session-state/" ID
#define CODEX ".codex/sessions/2026/12/25/rollout-2026-12-25T09-00-00-" ID ".jsonl"
#define TURNS "SELECT s.id, parent_id, user_message FROM sessions s JOIN turns ON session_id = s.id ORDER BY 3"

static void write_claude(const char *path, const char *prompt)
{
    write_file(path, quoted(format("{'type':'user','uuid':'%s','sessionId':'" ID "','message':{'content':'%s'}}\n",
                                   prompt, prompt)));
}

static void write_codex(void)
{
    write_file(CODEX, quoted("{'type':'session_meta','payload':{'id':'" ID "'}}\n"
                             "{'type':'event_msg','payload':{'type':'user_message','message':'d'}}\n"));
}

static void each_is_kept_and_resumed_by_its_clients_id(void **state)
{
    (void)state;
    write_file(COPILOT "/events.jsonl", quoted("{'type':'user.message','data':{'content':'a'}}\n"));
    write_claude(CLAUDE ".jsonl", "b");
    write_claude(CLAUDE "/subagents/agent-x.jsonl", "c");
    write_codex();
    write_file(".codex/session_index.jsonl", quoted("{'id':'" ID "','thread_name':'Named by Codex'}\n"));
    assert_log_grows_fresh(CODEX);
    assert_sql(ID "|NULL|a\nclaude-code@" ID "|NULL|b\nclaude-code@" ID ":x|claude-code@" ID "|c\ncodex@" ID "|NULL|d",
               TURNS);
    assert_sql("0", "SELECT count(forked_from) FROM sessions");
    assert_contains(daybook_ok("show", "codex@01a2"), "Named by Codex");
    assert_contains(daybook_ok("show", "01a2"), "Copilot");
    assert_string_equal(resume_words("codex@" ID), "codex resume " ID);
    remove_path(COPILOT);
    remove_path(CODEX);
    assert_sql("claude-code@" ID "|NULL|b\nclaude-code@" ID ":x|claude-code@" ID "|c", TURNS);
}

static void an_archived_session_keeps_its_id_from_its_namesake(void **state)
{
    (void)state;
    write_claude(CLAUDE ".jsonl", "b");
    write_codex();
    assert_sql(ID "|NULL|b\ncodex@" ID "|NULL|d", TURNS);
    remove_path(CLAUDE ".jsonl");
    assert_sql(ID "|NULL|b\ncodex@" ID "|NULL|d", TURNS);
    assert_index_is_fresh();
}

static void a_title_alone_makes_no_namesake(void **state)
{
    (void)state;
    write_claude(CLAUDE ".jsonl", "b");
    write_file(".codex/session_index.jsonl", quoted("{'id':'" ID "','thread_name':'Gone'}\n"));
    assert_sql(ID, "SELECT id FROM sessions");
    assert_string_equal(describe_problems(), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(each_is_kept_and_resumed_by_its_clients_id),
        HOME_TEST(an_archived_session_keeps_its_id_from_its_namesake),
        HOME_TEST(a_title_alone_makes_no_namesake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
