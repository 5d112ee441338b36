#include "tests/support/agent_logs.h"

#include "store/query/health.h"
#include "store/query/originals.h"
#include "store/query/resume.h"
#include "store/query/sessions.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <string.h>

static struct history indexed_history(struct query *query, const char *id)
{
    struct history history = {0};
    struct error err = {0};
    if (!query_history(query, id, PART_ALL, &history, &err))
        fail_msg("%s", err.message);
    return history;
}

static const char *finish(struct buf *lines, struct history *history)
{
    history_release(history);
    return arena_take(test_arena(), lines);
}

const char *describe_outcomes(const char *id)
{
    struct history history = indexed_history(test_query(), id);
    struct buf lines = {0};
    LIST_EACH (const struct turn, turn, history.turns)
        buf_join(
            &lines, "\n",
            format("%s%s%s", TURN_OUTCOME_NAMES[turn->outcome], turn->error ? ": " : "", text_or(turn->error, "")));
    return finish(&lines, &history);
}

const char *describe_calls(const char *id)
{
    struct history history = indexed_history(test_query(), id);
    struct buf lines = {0};
    LIST_EACH (const struct call, call, history.calls)
        buf_join(&lines, "\n",
                 format("%s %s %s%s%s: %s", call->name, CALL_KIND_NAMES[call->kind], CALL_STATUS_NAMES[call->status],
                        call->exit_code ? format(" %d", call->exit_code) : "", call->by_user ? " by user" : "",
                        text_or(call->subject, "")));
    return finish(&lines, &history);
}

const char *describe_thoughts(const char *id)
{
    struct history history = indexed_history(test_query(), id);
    struct buf lines = {0};
    LIST_EACH (const struct thought, thought, history.thoughts)
        buf_join(&lines, "\n", format("%d: %s", thought->turn, thought->text));
    return finish(&lines, &history);
}

const char *describe_usage_flags(const char *id)
{
    static const char *const NAMES[] = {"billed",   "premium",  "fast",       "summed", "partial",
                                        "reported", "subagent", "compaction", "side"};
    struct history history = indexed_history(test_query(), id);
    struct buf lines = {0};
    LIST_EACH (const struct usage, usage, history.usage) {
        buf_join(&lines, "\n", format("%lld", (long long)usage->output));
        for (size_t bit = 0; bit < COUNT_OF(NAMES); bit++)
            if (usage->flags & 1 << bit)
                buf_join(&lines, " ", NAMES[bit]);
    }
    return finish(&lines, &history);
}

const char *describe_problems(void)
{
    struct health health = {0};
    struct buf lines = {0};
    assert_true(query_health(test_query(), &health, NULL));
    LIST_EACH (const struct health_problem, problem, health.problems)
        buf_printf(&lines, "%s:%lld: %s\n", problem->path, (long long)problem->line, problem->cause);
    LIST_EACH (const struct health_unknown, unknown, health.unknown)
        buf_printf(&lines, "%s %s\n", unknown->kind, unknown->name);
    health_release(&health);
    return arena_take(test_arena(), &lines);
}

const char *describe_edits(const char *id)
{
    struct history history = {0};
    struct error err = {0};
    struct buf lines = {0};
    if (!query_original_history(test_query(), id, DETAIL_EDITS, &history, &err))
        fail_msg("%s", err.message);
    LIST_EACH (const struct touch, touch, history.touches)
        if (touch->kind != TOUCH_READ)
            buf_printf(&lines, "%s %s\n%s", TOUCH_KIND_NAMES[touch->kind], touch->path, text_or(touch->diff, ""));
    return finish(&lines, &history);
}

const char *original_output(const char *id, size_t number)
{
    struct query *query = test_query();
    struct history history = indexed_history(query, id), whole = {0};
    struct error err = {0};
    struct buf output = {0};
    assert_true(number < history.calls.count);
    if (!query_original_call(query, &history.session, &history.calls.items[number], &whole, &err))
        fail_msg("%s", err.message);
    LIST_EACH (const struct call, call, whole.calls)
        buf_puts(&output, call->output);
    history_release(&whole);
    return finish(&output, &history);
}

const char *resume_words(const char *id)
{
    struct query *query = test_query();
    struct history history = indexed_history(query, id);
    struct resume_command command = {0};
    struct error err = {0};
    struct buf words = {0};
    if (!query_resume_command(query, &history.session, &command, &err))
        fail_msg("%s", err.message);
    for (const char **word = command.argv.items; word && *word; word++)
        buf_join(&words, " ", *word);
    resume_command_release(&command);
    return finish(&words, &history);
}

static const char *family_of(const char *id)
{
    return format("session_id IN (SELECT id FROM sessions WHERE '%s' IN (id, parent_id))", id);
}

static void check_turns(const cJSON *truth, const struct history *history)
{
    assert_int_equal(history->turns.count, json_int(truth, "turns", -1));
    int errors = 0;
    LIST_EACH (const struct turn, turn, history->turns) {
        const char *wanted = cJSON_GetStringValue(cJSON_GetArrayItem(json_array(truth, "prompts"), turn->index));
        assert_string_equal(arena_adopt(test_arena(), text_line(turn->prompt, SIZE_MAX)),
                            arena_adopt(test_arena(), text_line(wanted, SIZE_MAX)));
        errors += turn->outcome == TURN_FAILED;
    }
    assert_int_equal(errors, json_int(truth, "errors", 0));
    assert_int_equal(history->checkpoints.count, cJSON_GetArraySize(json_array(truth, "checkpoints")));
    LIST_EACH (const struct checkpoint, checkpoint, history->checkpoints)
        assert_string_equal(
            checkpoint->sections[SECTION_OVERVIEW],
            json_text(cJSON_GetArrayItem(json_array(truth, "checkpoints"), checkpoint->number - 1), "summary"));
}

static void check_calls(const cJSON *truth, const struct history *history)
{
    const cJSON *item, *counts = json_object(truth, "tool_calls"), *failures = json_array(truth, "tool_failures");
    struct buf got = {0}, wanted = {0};
    int unmatched = 0, by_user = 0;
    LIST_EACH (const struct call, call, history->calls) {
        const char *kind = call->status == CALL_PENDING  ? "unfinished"
                           : call->status >= CALL_DENIED ? CALL_STATUS_NAMES[call->status]
                           : call->exit_code             ? "exit"
                                                         : "tool";
        by_user += call->by_user;
        unmatched += !call->by_user;
        if (call->status != CALL_OK)
            buf_printf(&got, "%s %s %d\n", call->name, kind, call->turn);
    }
    cJSON_ArrayForEach (item, failures)
        buf_printf(&wanted, "%s %s %.0f\n", json_text(item, "tool"), json_text(item, "kind"),
                   json_number(item, "turn", -1));
    assert_string_equal(arena_take(test_arena(), &got), arena_take(test_arena(), &wanted));
    cJSON_ArrayForEach (item, counts) {
        assert_sql(
            format("%d", item->valueint),
            "SELECT count(*) FROM tool_requests WHERE session_id = '%s' AND name = '%s' AND arguments_json IS NOT NULL",
            history->session.id, item->string);
        unmatched -= item->valueint;
    }
    assert_int_equal(unmatched, 0);
    assert_int_equal(by_user, cJSON_GetArraySize(json_array(truth, "user_shell_commands")));
}

static void check_files_and_refs(const cJSON *truth, const char *family)
{
    const cJSON *item, *reads = json_object(truth, "files_read"), *edits = json_array(truth, "files_written"),
                       *refs = json_array(truth, "refs");
    assert_sql(format("%d|%d", cJSON_GetArraySize(reads), cJSON_GetArraySize(edits)),
               "SELECT count(*) FILTER (WHERE reads), count(*) FILTER (WHERE edits) FROM session_files WHERE %s",
               family);
    cJSON_ArrayForEach (item, reads)
        assert_sql(format("%d", item->valueint), "SELECT reads FROM session_files WHERE %s AND file_path = '%s'",
                   family, item->string);
    cJSON_ArrayForEach (item, edits)
        assert_sql("1", "SELECT edits FROM session_files WHERE %s AND file_path = '%s'", family, item->valuestring);
    assert_sql(format("%d", cJSON_GetArraySize(refs)), "SELECT count(*) FROM session_refs WHERE %s", family);
    cJSON_ArrayForEach (item, refs)
        assert_sql(format("%s|%s|1", json_text(item, "type"), text_or(json_text(item, "url"), "NULL")),
                   "SELECT ref_type, url, made FROM session_refs WHERE %s AND '%s' LIKE ref_value || '%%'", family,
                   json_text(item, "value"));
}

static void check_subagents(const cJSON *truth, const char *id)
{
    const cJSON *item, *subagents = json_array(truth, "subagents"), *calls = json_object(truth, "subagent_tool_calls");
    const char *theirs = format("session_id IN (SELECT id FROM sessions WHERE parent_id = '%s')", id);
    assert_sql(format("%d", cJSON_GetArraySize(subagents)), "SELECT count(*) FROM turns WHERE %s", theirs);
    cJSON_ArrayForEach (item, subagents)
        assert_sql(format("%s|NULL", json_text(item, "prompt")),
                   "SELECT user_message, forked_from FROM turns JOIN sessions s ON s.id = session_id WHERE parent_id = "
                   "'%s' AND agent_description = '%s'",
                   id, json_text(item, "name"));
    cJSON_ArrayForEach (item, calls)
        assert_sql(format("%d", item->valueint), "SELECT count(*) FROM tool_requests WHERE %s AND name = '%s'", theirs,
                   item->string);
}

void assert_session_is_true(const char *set, const char *key)
{
    static const char *const COLUMNS[] = {"cwd", "repository", "branch", "forked_from"};
    const cJSON *truth = sample_session(set, key);
    const char *id = json_text(truth, "id");
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        assert_sql(text_or(json_text(truth, COLUMNS[i]), "NULL"), "SELECT %s FROM sessions WHERE id = '%s'", COLUMNS[i],
                   id);
    if (json_text(truth, "title"))
        assert_sql(json_text(truth, "title"), "SELECT title FROM sessions WHERE id = '%s'", id);
    struct history history = indexed_history(test_query(), id);
    check_turns(truth, &history);
    check_calls(truth, &history);
    check_files_and_refs(truth, family_of(id));
    check_subagents(truth, id);
    history_release(&history);
}

void assert_tokens_are_true(const char *set, const char *key)
{
    const cJSON *truth = sample_session(set, key), *model, *models = json_object(truth, "tokens_by_model");
    const char *family = family_of(json_text(truth, "id"));
    assert_sql(format("%d", cJSON_GetArraySize(models)), "SELECT count(DISTINCT model) FROM usage WHERE %s", family);
    cJSON_ArrayForEach (model, models)
        assert_sql(format("%.0f|%.0f|%.0f|%.0f|%.0f", json_number(model, "requests", 0), json_number(model, "input", 0),
                          json_number(model, "cached", 0), json_number(model, "cache_write", 0),
                          json_number(model, "output", 0)),
                   "SELECT sum(coalesce(requests, 1)), sum(input_tokens), sum(cache_read_tokens), "
                   "sum(cache_write_tokens), sum(output_tokens) FROM usage WHERE %s AND model = '%s'",
                   family, model->string);
}

/* Or the archive would give the emptied log its turns back. */
static void start_log_afresh(const char *path)
{
    write_file(path, "");
    folder_remove(home_path(".local/share/daybook/archive"));
    folder_remove(home_path(".cache/daybook"));
}

void assert_log_grows_fresh(const char *path)
{
    enum {
        PIECES = 3
    };
    const char *whole = read_file(path), *rest = whole, *line;
    start_log_afresh(path);
    for (size_t length; text_next_line(&rest, &line, &length);) {
        append_file(path, arena_strndup(test_arena(), line, (size_t)(rest - line)));
        refresh();
    }
    assert_index_is_fresh();
    start_log_afresh(path);
    for (size_t piece = 0, size = strlen(whole); piece < PIECES; piece++) {
        size_t from = size * piece / PIECES, to = size * (piece + 1) / PIECES;
        append_file(path, arena_strndup(test_arena(), whole + from, to - from));
        assert_index_is_fresh();
    }
}
