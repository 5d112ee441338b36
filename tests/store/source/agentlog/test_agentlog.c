#include "tests/support/agent_logs.h"

#include "store/util/db.h"
#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <stdlib.h>
#include <string.h>

#define DATABASE ".agentlog/agentlog.db"
#define STOCK "Qm7kT2xw_9LpZc4HnVb1e"
#define HOOK_ROW "Hk1o0Cc5Dd8Ss3Tt6Pp2z"
#define CLAUDE_SESSION "c857d09d-b23e-4822-a360-0bc06ad8d58f"
#define COUNT_SESSIONS "SELECT count(*) FROM sessions"

static const char EXPORT[] =
    "{'id':'e2','createdAt':'2026-12-02T08:00:00.000Z','source':'cline','model':'gpt-5','workspacePath':'/src/app',"
    "'prompt':'one','response':'2','commitHash':'abc1234','affectedFiles':['a.c'],'tags':['bug'],'note':'check',"
    "'transcript':[{'role':'user','content':'one'},{'role':'assistant','content':'1','reasoning':'why'},"
    "{'role':'user','content':'two','timestamp':'2026-12-02T17:05:00+09:00'},{'role':'assistant','content':'2'}],"
    "'tokenUsage':{'inputTokens':5000000000,'outputTokens':7}}\n"
    "{'id':'e1','createdAt':'2026-12-01T08:00:00.000Z','prompt':'plain','response':'(no response)','reasoning':'hm'}";

static void check_turns(const cJSON *truth, const char *id)
{
    struct buf thoughts = {0};
    const cJSON *turn, *tool, *turns = json_array(truth, "turns");
    int index = 0;
    cJSON_ArrayForEach (turn, turns) {
        const char *where = format("session_id = '%s' AND turn_index = %d", id, index);
        assert_sql(format("%s|%s", json_text(turn, "prompt"), text_or(json_text(turn, "response"), "NULL")),
                   "SELECT user_message, assistant_response FROM turns WHERE %s", where);
        struct buf names = {0};
        const cJSON *tools = json_array(turn, "tools");
        cJSON_ArrayForEach (tool, tools)
            buf_join(&names, "\n", tool->valuestring);
        assert_sql(arena_take(test_arena(), &names), "SELECT name FROM tool_requests WHERE %s", where);
        if (!text_is_blank(json_text(turn, "reasoning")))
            buf_join(&thoughts, "\n", format("%d: %s", index, json_text(turn, "reasoning")));
        index++;
    }
    assert_sql(format("%d", index), "SELECT count(*) FROM turns WHERE session_id = '%s'", id);
    assert_string_equal(describe_thoughts(id), arena_take(test_arena(), &thoughts));
}

/* `key` is the member of each item that is compared, or "" for the item itself. */
static void check_list(const cJSON *list, const char *key, const char *prefix, const char *statement)
{
    struct buf wanted = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        buf_join(&wanted, "\n", format("%s%s", prefix, json_text(item, key)));
    assert_sql(arena_take(test_arena(), &wanted), "%s", statement);
}

static void check_session(const cJSON *truth)
{
    const char *id = json_text(truth, "id"), *own = format("session_id = '%s'", id), *cwd = json_text(truth, "cwd");
    assert_sql(format("%s|%s|%s|%s", json_text(truth, "created"),
                      json_is(truth, "source", "unknown") ? "AgentLog" : json_text(truth, "source"), cwd,
                      text_or(json_text(truth, "branch"), "NULL")),
               "SELECT created_at, agent_name, cwd, branch FROM sessions WHERE id = '%s'", id);
    check_turns(truth, id);
    check_list(json_array(truth, "files"), "", format("%s/", cwd),
               format("SELECT file_path FROM session_files WHERE %s AND edits = 1 ORDER BY 1", own));
    check_list(json_array(truth, "refs"), "value", "",
               format("SELECT ref_value FROM session_refs WHERE %s ORDER BY created_at", own));
    check_list(json_array(truth, "tags"), "", "", format("SELECT tag FROM session_tags WHERE %s ORDER BY 1", own));
    assert_sql(text_or(json_text(truth, "note"), ""), "SELECT note FROM session_notes WHERE %s", own);
    const cJSON *model = json_get(truth, "tokens")->child;
    assert_sql(!model ? ""
                      : format("%s|%.0f|%.0f|%.0f|%.0f", model->string, json_number(model, "input", 0),
                               json_number(model, "cache_read", 0), json_number(model, "cache_write", 0),
                               json_number(model, "output", 0)),
               "SELECT model, sum(input_tokens - cache_read_tokens - cache_write_tokens), sum(cache_read_tokens), "
               "sum(cache_write_tokens), sum(output_tokens) FROM usage WHERE %s GROUP BY model",
               own);
    assert_int_equal(strstr(daybook_ok("sessions", "--json"), id) != NULL, json_true(truth, "listed"));
}

static void check_sample(const char *set)
{
    home_add_sample(set);
    const cJSON *item, *sessions = json_array(sample_truth(set), "sessions"),
                       *commits = json_array(sample_truth(set), "commits");
    cJSON_ArrayForEach (item, sessions)
        check_session(item);
    cJSON_ArrayForEach (item, commits) {
        const char *where = format("commit_hash = '%s'", json_text(item, "hash"));
        check_list(json_array(item, "sessions"), "", "",
                   format("SELECT session_id FROM commit_bindings WHERE %s ORDER BY 1 DESC", where));
        assert_sql(format("%s|%s|%s", json_text(item, "message"), json_text(item, "time"),
                          cJSON_GetStringValue(json_array(item, "files")->child)),
                   "SELECT DISTINCT message, committed_at, changed_files ->> 0 FROM commit_bindings WHERE %s", where);
    }
}

static void the_sample_matches_its_truth(void **state)
{
    (void)state;
    check_sample("agentlog");
    assert_sql("0\n1", "SELECT turn_index FROM session_refs WHERE session_id = '" STOCK "' ORDER BY created_at");
    assert_string_equal(describe_calls(STOCK), "read read ok: src/stock.ts\nwrite edit ok: test/stock.test.ts");
    assert_string_equal(original_output(STOCK, 1), "已写入");
    assert_string_equal(describe_usage_flags(STOCK), "1350 summed reported");
    assert_string_equal(describe_outcomes("01MAKYR8G09Y6RSC8ZF51CJ974"), "done\nfailed: TimeoutError");
}

static void the_first_version_matches_its_truth(void **state)
{
    (void)state;
    check_sample("agentlog-v1");
}

static void every_migration_leaves_the_same_sessions(void **state)
{
    (void)state;
    static const char *const MIGRATIONS[] = {
        "ALTER TABLE agent_sessions ADD transcript TEXT NOT NULL DEFAULT '[]'; ALTER TABLE agent_sessions ADD "
        "token_usage",
        ("CREATE TABLE session_commits (session_id, commit_hash, transcript_length, created_at);"
         "INSERT INTO session_commits SELECT id, commit_hash, 0, created_at FROM agent_sessions WHERE commit_hash "
         "NOTNULL;"
         "ALTER TABLE agent_sessions ADD last_activity_at"),
        "ALTER TABLE agent_sessions ADD git_repo_root",
        "ALTER TABLE agent_sessions RENAME reasoning TO formatted_transcript; ALTER TABLE agent_sessions ADD "
        "reasoning_summary",
        "CREATE TABLE enterprise_audit_log (id)",
        ("CREATE TABLE traces (id, task_goal, status, created_at, updated_at);"
         "CREATE TABLE spans (id, trace_id, parent_span_id, actor_type, actor_name, payload, created_at);"
         "INSERT INTO traces VALUES ('t', 'a goal', 'running', '2026-12-05T00:00:00.000Z', NULL);"
         "INSERT INTO spans (trace_id, payload) VALUES ('t', json_object('source', 'git-hook', 'commitHash', "
         "'abc1234', 'author', 'dev'))"),
        "ALTER TABLE traces ADD parent_trace_id",
        "ALTER TABLE traces ADD workspace_path",
        "ALTER TABLE traces ADD affected_files",
    };
    home_add_sample("agentlog-v1");
    for (size_t i = 0; i < COUNT_OF(MIGRATIONS); i++) {
        size_t version = i + 2;
        run_sqlite(DATABASE, format("%s; INSERT INTO schema_version (version) VALUES (%zu)", MIGRATIONS[i], version));
        daybook_ok("reindex", "--force");
        check_session(json_array(sample_truth("agentlog-v1"), "sessions")->child);
        assert_sql(version < 7 ? "" : "a goal|abc1234|dev",
                   "SELECT user_message, commit_hash, author_name FROM turns JOIN commit_bindings USING (session_id) "
                   "WHERE session_id = 't'");
    }
    assert_lacks(describe_problems(), "newer");
}

static void changes_to_a_row_or_its_spans_are_followed(void **state)
{
    (void)state;
    home_add_sample("agentlog");
    refresh();
    run_sqlite(DATABASE, "UPDATE agent_sessions SET note = 'new', tags = '{broken' WHERE id = '" STOCK
                         "';"
                         "DELETE FROM agent_sessions WHERE source = 'trae';"
                         "UPDATE spans SET payload = replace(payload, 'wall clock', 'moon');"
                         "UPDATE commit_bindings SET message = 'reworded'");
    assert_sql("6|new|0|reworded",
               "SELECT count(*), (SELECT note FROM session_notes), (SELECT count(*) FROM session_tags WHERE session_id "
               "= '" STOCK "'), (SELECT group_concat(DISTINCT message) FROM commit_bindings) FROM sessions");
    assert_sql("1", "SELECT count(*) FROM turns WHERE assistant_response = 'It depends on the moon.'");
    assert_contains(describe_problems(), "tags of " STOCK " is not valid JSON");
    assert_index_is_fresh();
}

static void rows_from_claude_codes_hook_are_one_session_and_yield_to_its_log(void **state)
{
    (void)state;
    home_add_sample("agentlog");
    run_sqlite(
        DATABASE,
        "INSERT INTO agent_sessions (id, created_at, provider, model, workspace_path, prompt, response, tags, metadata)"
        " SELECT 'A', '2026-12-23T10:05:00.000Z', provider, model, workspace_path, 'And now?', 'Rename it back.', "
        "json_array('infra'), metadata FROM agent_sessions WHERE id = '" HOOK_ROW "'");
    assert_sql("7", COUNT_SESSIONS);
    assert_sql("1|Rename it back.", "SELECT turn_index, assistant_response FROM turns WHERE session_id = '" HOOK_ROW
                                    "' AND user_message = 'And now?'");
    write_file(".claude/projects/-infra/" CLAUDE_SESSION ".jsonl",
               quoted("{'type':'user','message':{'content':'Why?'}}\n"));
    assert_sql(CLAUDE_SESSION, "SELECT id FROM sessions WHERE id IN ('A', '" HOOK_ROW "', '" CLAUDE_SESSION "')");
    assert_sql(CLAUDE_SESSION, "SELECT session_id FROM session_tags WHERE tag = 'infra'");
    assert_index_is_fresh();
    remove_path(".claude/projects/-infra/" CLAUDE_SESSION ".jsonl");
    assert_sql(CLAUDE_SESSION "|1",
               "SELECT id, archived FROM sessions WHERE id IN ('A', '" HOOK_ROW "', '" CLAUDE_SESSION "')");
}

static void assert_export_was_read(void)
{
    assert_sql(
        "e1|plain|NULL|2026-12-01T08:00:00.000Z\ne2|one|1|2026-12-02T08:00:00.000Z\ne2|two|2|2026-12-02T08:05:00.000Z",
        "SELECT session_id, user_message, assistant_response, timestamp FROM turns WHERE session_id LIKE 'e_' ORDER BY "
        "1, turn_index");
    assert_sql(
        "bug|check|abc1234|/src/app/a.c|5000000000",
        "SELECT tag, note, commit_hash, file_path, input_tokens FROM session_tags JOIN session_notes USING (session_id)"
        " JOIN commit_bindings USING (session_id) JOIN session_files USING (session_id) JOIN usage USING (session_id) "
        "WHERE session_id = 'e2'");
    assert_string_equal(describe_thoughts("e1"), "0: hm");
}

static void an_export_beside_the_database_adds_what_that_lacks(void **state)
{
    (void)state;
    home_add_sample("agentlog");
    write_file(".agentlog/export.jsonl",
               quoted(format("\xef\xbb\xbf{'id':'" STOCK "','prompt':'stale'}\r\n{cut\n%s", EXPORT)));
    assert_export_was_read();
    assert_sql("9|0", "SELECT count(*), sum(title = 'stale') FROM sessions");
    assert_contains(describe_problems(), "line 2");
    write_file(".agentlog/export.jsonl", quoted(EXPORT));
    assert_export_was_read();
    assert_index_is_fresh();
}

static void a_binding_without_a_valid_hash_costs_only_itself(void **state)
{
    (void)state;
    write_file(".agentlog/export.jsonl", quoted("{'id':'e','prompt':'hi','tags':['bug'],'commitHash':'HEAD~1'}\n"));
    assert_sql("hi|bug|0", "SELECT title, tag, (SELECT count(*) FROM commit_bindings) FROM sessions, session_tags");
    assert_contains(describe_problems(), "a commit of e has no valid hash");
    write_file("all.jsonl", daybook_ok("export", "--format", "jsonl"));
    daybook_ok("import", "all.jsonl");
}

static void the_config_and_the_environment_name_other_files(void **state)
{
    (void)state;
    write_file("Downloads/mine.jsonl", quoted(EXPORT));
    write_file(".config/daybook/config.ini", "[sources]\nagentlog = ~/Downloads/mine.jsonl\n");
    write_file("data/beside.jsonl", quoted("{'id':'b','prompt':'hi'}"));
    write_file("data/unrelated.jsonl", quoted("{'level':'info'}\n"));
    run_sqlite("data/other.db",
               "CREATE TABLE agent_sessions (id, prompt); INSERT INTO agent_sessions VALUES ('d', 'hello')");
    setenv("AGENTLOG_DB_PATH", home_path("data/other.db"), 1);
    assert_export_was_read();
    assert_sql("hi\nhello", "SELECT title FROM sessions WHERE id IN ('b', 'd') ORDER BY id");
    assert_string_equal(describe_problems(), "");
}

/* The names in AgentLog's folder, and the database's bytes. */
static uint64_t folder_fingerprint(void)
{
    struct strings names = {0};
    struct buf bytes = {0};
    assert_true(folder_list(home_path(".agentlog"), test_arena(), &names, NULL));
    assert_true(file_read(home_path(DATABASE), SIZE_MAX, &bytes, NULL));
    uint64_t hash = hash_bytes(bytes.data, bytes.length, names.count);
    LIST_RELEASE(names);
    buf_release(&bytes);
    return hash;
}

static void a_newer_database_is_read_and_reported_and_left_as_it_was(void **state)
{
    (void)state;
    home_add_sample("agentlog");
    run_sqlite(DATABASE,
               "INSERT INTO schema_version (version) VALUES (11); ALTER TABLE agent_sessions DROP note; ALTER TABLE "
               "spans ADD mood");
    uint64_t before = folder_fingerprint();
    assert_sql("7", COUNT_SESSIONS);
    assert_contains(describe_problems(), "schema version 11 is newer than 10");
    assert_true(folder_fingerprint() == before);
}

static void a_locked_database_keeps_what_was_indexed(void **state)
{
    (void)state;
    home_add_sample("agentlog");
    run_sqlite(DATABASE, "PRAGMA journal_mode = DELETE");
    refresh();
    run_sqlite(DATABASE, "DELETE FROM agent_sessions WHERE source = 'trae'");
    sqlite3 *writer = NULL;
    assert_int_equal(sqlite3_open(home_path(DATABASE), &writer), SQLITE_OK);
    assert_true(db_exec(writer, "BEGIN EXCLUSIVE; DELETE FROM agent_sessions", NULL));
    assert_contains(describe_problems(), "locked");
    assert_sql("7", COUNT_SESSIONS);
    sqlite3_close(writer);
    assert_sql("6", COUNT_SESSIONS);
}

static void a_corrupt_database_keeps_what_was_indexed(void **state)
{
    (void)state;
    home_add_sample("agentlog");
    refresh();
    struct buf bytes = {0};
    assert_true(file_read(home_path(DATABASE), SIZE_MAX, &bytes, NULL));
    for (size_t kept = bytes.length / 8; kept > 0; kept /= 2048) {
        memset(bytes.data + kept, 0x55, bytes.length - kept);
        write_bytes(DATABASE, bytes.data, bytes.length);
        uint64_t before = folder_fingerprint();
        assert_sql("7|10", "SELECT count(*), (SELECT count(*) FROM turns) FROM sessions");
        assert_contains(describe_problems(), "agentlog.db");
        assert_true(folder_fingerprint() == before);
    }
    buf_release(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_sample_matches_its_truth),
        HOME_TEST(the_first_version_matches_its_truth),
        HOME_TEST(every_migration_leaves_the_same_sessions),
        HOME_TEST(changes_to_a_row_or_its_spans_are_followed),
        HOME_TEST(rows_from_claude_codes_hook_are_one_session_and_yield_to_its_log),
        HOME_TEST(an_export_beside_the_database_adds_what_that_lacks),
        HOME_TEST(a_binding_without_a_valid_hash_costs_only_itself),
        HOME_TEST(the_config_and_the_environment_name_other_files),
        HOME_TEST(a_newer_database_is_read_and_reported_and_left_as_it_was),
        HOME_TEST(a_locked_database_keeps_what_was_indexed),
        HOME_TEST(a_corrupt_database_keeps_what_was_indexed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
