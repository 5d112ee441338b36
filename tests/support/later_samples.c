#include "tests/support/later_samples.h"

#include "store/util/text.h"

const char *id_of(const char *set, const char *key)
{
    return json_text(sample_session(set, key), "id");
}

/* The truth counts the model's calls, and not a !command. */
static int count_by_user(const char *id, const char *tool)
{
    const char *calls = describe_calls(id), *line;
    int count = 0;
    for (size_t length; text_next_line(&calls, &line, &length);)
        count += text_starts_with(line, format("%s shell ok by user: ", tool));
    return count;
}

static void assert_prompts_and_calls_are_true(const cJSON *truth)
{
    const char *id = json_text(truth, "id");
    struct buf wanted = {0};
    const cJSON *item, *prompts = json_array(truth, "prompts"), *calls = json_object(truth, "tool_calls");
    cJSON_ArrayForEach (item, prompts)
        buf_join(&wanted, "\n", item->valuestring);
    assert_sql(arena_take(test_arena(), &wanted),
               "SELECT user_message FROM turns WHERE session_id = '%s' ORDER BY turn_index", id);
    cJSON_ArrayForEach (item, calls) {
        int by_user = count_by_user(id, item->string);
        assert_sql(format("%d", item->valueint + by_user),
                   "SELECT count(*) FROM tool_requests WHERE session_id = '%s' AND name = '%s'", id, item->string);
    }
    const cJSON *failures = json_array(truth, "tool_failures");
    cJSON_ArrayForEach (item, failures)
        buf_join(&wanted, "\n", format("%s|%.0f", json_text(item, "tool"), json_number(item, "turn", -1)));
    assert_sql(arena_take(test_arena(), &wanted),
               "SELECT name, turn_index FROM tool_requests WHERE session_id = '%s' AND NOT success", id);
}

static void assert_findings_are_true(const cJSON *truth)
{
    const char *id = json_text(truth, "id");
    const char *family = format("session_id IN (SELECT id FROM sessions WHERE '%s' IN (id, parent_id))", id);
    const cJSON *item, *reads = json_object(truth, "files_read"), *edits = json_array(truth, "files_written");
    assert_sql(format("%d|%d", cJSON_GetArraySize(reads), cJSON_GetArraySize(edits)),
               "SELECT count(*) FILTER (WHERE reads), count(*) FILTER (WHERE edits) FROM session_files WHERE %s",
               family);
    cJSON_ArrayForEach (item, edits)
        assert_sql("1", "SELECT max(edits) > 0 FROM session_files WHERE %s AND file_path = '%s'", family,
                   item->valuestring);
    const cJSON *refs = json_array(truth, "refs"), *checkpoints = json_array(truth, "checkpoints");
    cJSON_ArrayForEach (item, refs)
        assert_sql(json_text(item, "type"),
                   "SELECT ref_type FROM session_refs WHERE %s AND '%s' LIKE ref_value || '%%'", family,
                   json_text(item, "value"));
    cJSON_ArrayForEach (item, checkpoints)
        assert_contains(sql("SELECT overview FROM checkpoints WHERE %s", family), json_text(item, "summary"));
}

void assert_work_is_true(const cJSON *truth)
{
    assert_prompts_and_calls_are_true(truth);
    assert_findings_are_true(truth);
}

void assert_set_is_true(const char *set)
{
    static const char *const COLUMNS[] = {"cwd", "repository", "branch", "forked_from"};
    const cJSON *truth, *sessions = json_array(sample_truth(set), "sessions");
    assert_sql(format("%d", cJSON_GetArraySize(sessions)), "SELECT count(*) FROM sessions WHERE parent_id IS NULL");
    cJSON_ArrayForEach (truth, sessions) {
        const char *id = json_text(truth, "id");
        for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
            if (json_text(truth, COLUMNS[i]))
                assert_sql(json_text(truth, COLUMNS[i]), "SELECT %s FROM sessions WHERE id = '%s'", COLUMNS[i], id);
        if (json_text(truth, "branch_in_no_file"))
            assert_sql("NULL", "SELECT branch FROM sessions WHERE id = '%s'", id);
        if (json_text(truth, "title"))
            assert_sql(json_text(truth, "title"), "SELECT title FROM sessions WHERE id = '%s'", id);
        assert_sql(text_or(json_text(cJSON_GetArrayItem(json_array(truth, "subagents"), 0), "prompt"), ""),
                   "SELECT user_message FROM sessions s JOIN turns ON session_id = s.id WHERE parent_id = '%s'", id);
        assert_sql(format("%d", cJSON_GetArraySize(json_array(truth, "checkpoints"))),
                   "SELECT count(*) FROM checkpoints WHERE session_id = '%s'", id);
        assert_work_is_true(truth);
        const cJSON *model, *models = json_object(truth, "tokens_by_model");
        cJSON_ArrayForEach (model, models)
            assert_sql(
                format("%.0f|%.0f|%.0f|%.0f", json_number(model, "input", 0), json_number(model, "cached", 0),
                       json_number(model, "cache_write", 0), json_number(model, "output", 0)),
                "SELECT sum(input_tokens), sum(cache_read_tokens), sum(cache_write_tokens), sum(output_tokens)"
                " FROM usage JOIN sessions s ON s.id = session_id WHERE '%s' IN (s.id, parent_id) AND model = '%s'",
                id, model->string);
    }
    assert_string_equal(describe_problems(), "");
    const char *edits = describe_edits(id_of(set, "discounts"));
    assert_contains(edits, "-function total(items) {\n+function total(items, code) {\n   return items");
    assert_contains(edits, format("create %s\n", home_path("src/acme/shop/src/discounts.js")));
    assert_contains(describe_thoughts(id_of(set, "discounts")), "0: **Reading the cart**");
    assert_contains(describe_calls(id_of(set, "discounts")), " shell failed 1: npm test");
}
