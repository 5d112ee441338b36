/* AgentLog's tables agent_sessions and commit_bindings, over every agent. */
#include "tests/support/support.h"

#include "store/util/db.h"
#include "store/util/text.h"

/* The same query in AgentLog's own database, in the form that sql() gives. */
static const char *agentlogs_answer(const char *query)
{
    struct error err = {0};
    sqlite3 *db = db_open(home_path(".agentlog/agentlog.db"), SQLITE_OPEN_READONLY, &err);
    require(db, &err);
    struct buf out = {0};
    struct stmt rows = stmt_prepare(db, query);
    while (stmt_next(&rows))
        for (int column = 0; column < sqlite3_column_count(rows.handle); column++)
            buf_join(&out, column ? "|" : "\n", text_or(stmt_text(&rows, column), "NULL"));
    require(stmt_finish(&rows, &err), &err);
    sqlite3_close(db);
    assert_true(out.length > 0);
    return arena_take(test_arena(), &out);
}

static void agentlogs_own_queries_get_its_answers(void **state)
{
    (void)state;
    static const char *const COLUMNS[] = {
        "created_at, model, source, workspace_path, commit_hash, note",
        "prompt, response",
        "(SELECT group_concat(value) FROM (SELECT value FROM json_each(tags) ORDER BY 1))",
        "token_usage ->> 'outputTokens', token_usage ->> 'inputTokens'",
    };
    home_add_sample("agentlog");
    /* Not the rows that daybook joins into one session, nor those with placeholders or the other spelling of usage. */
    const char *ids = agentlogs_answer(
        "SELECT group_concat(quote(id)) FROM agent_sessions WHERE metadata ->> 'claudeSessionId' IS NULL"
        " AND response NOT LIKE '(%' AND coalesce(token_usage, '') NOT LIKE '%input_tokens%'");
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        const char *query = format("SELECT id, %s FROM agent_sessions WHERE id IN (%s) ORDER BY id", COLUMNS[i], ids);
        assert_sql(agentlogs_answer(query), "%s", query);
    }
    const char *bound = format(
        "SELECT DISTINCT commit_hash, value, b.workspace_path FROM commit_bindings b, json_each(session_ids)"
        " WHERE value IN (%s) ORDER BY 1, 2",
        ids);
    assert_sql(agentlogs_answer(bound), "%s", bound);
}

static void another_agents_session_has_agentlogs_shapes(void **state)
{
    (void)state;
    home_add_sample("opencode");
    const cJSON *truth = sample_session("opencode", "discounts"), *tokens = json_get(truth, "tokens_by_origin.main");
    const char *id = json_text(truth, "id"), *row = format("FROM agent_sessions WHERE id = '%s'", id);
    assert_sql("5", "SELECT count(*) FROM agent_sessions");
    assert_sql(format("opencode|claude-sonnet-4-6|%s|%s|[]|NULL|NULL", json_text(truth, "cwd"),
                      json_array(truth, "prompts")->child->valuestring),
               "SELECT source, model, git_repo_root, prompt, tags, note, commit_hash %s", row);
    assert_sql("[\"src/cart.js\",\"src/discounts.js\"]|acme/shop",
               "SELECT affected_files, metadata ->> 'repository' %s", row);
    assert_contains(sql("SELECT reasoning %s", row), "**Reading the cart**");
    double fresh =
        json_number(tokens, "input", 0) - json_number(tokens, "cached", 0) - json_number(tokens, "cache_write", 0);
    assert_sql(
        format("%.0f|%.0f|%.0f", fresh, json_number(tokens, "cached", 0), json_number(tokens, "requests", 0)),
        "SELECT token_usage ->> 'inputTokens', token_usage ->> 'cacheReadTokens', token_usage ->> 'apiCallCount' %s",
        row);
    assert_sql("user read read edit write edit bash assistant user bash assistant user bash bash assistant",
               "SELECT group_concat(coalesce(value ->> 'toolName', value ->> 'role'), ' ') FROM json_each((SELECT "
               "transcript %s))",
               row);

    const char *fork = json_text(sample_session("opencode", "fork"), "id"),
               *hash = json_text(json_array(truth, "refs")->child, "value");
    daybook_ok("tag", id, "cart");
    succeed(run_daybook("src/acme/shop", NULL, ARGS("bind", id, hash)));
    succeed(run_daybook("src/acme/shop", NULL, ARGS("bind", fork, hash)));
    assert_sql(format("[\"cart\"]|%s", hash), "SELECT tags, commit_hash %s", row);
    assert_sql(format("[\"%s\",\"%s\"]|%s", fork, id, json_text(truth, "cwd")),
               "SELECT session_ids, workspace_path FROM commit_bindings WHERE session_id = '%s'", id);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(agentlogs_own_queries_get_its_answers),
        HOME_TEST(another_agents_session_has_agentlogs_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
