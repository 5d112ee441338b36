/* The recorded Copilot CLI sessions, against their truth file. */
#include "tests/store/source/copilot_cli/copilot_support.h"

#include "store/query/originals.h"
#include "store/query/sessions.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <string.h>

#define SET "copilot-cli"
#define STORE ".copilot/session-store.db"

static const char *id_of(const char *key)
{
    return json_text(sample_session(SET, key), "id");
}

static void check_each_session(void (*check)(const cJSON *truth, const struct history *history))
{
    home_add_sample(SET);
    const cJSON *truth, *sessions = json_array(sample_truth(SET), "sessions");
    assert_int_equal(cJSON_GetArraySize(sessions), 18);
    cJSON_ArrayForEach (truth, sessions) {
        struct history history = {0};
        assert_true(query_history(test_query(), json_text(truth, "id"), PART_ALL, &history, NULL));
        check(truth, &history);
        history_release(&history);
    }
}

static void check_text(const char *got, const cJSON *truth, const char *key)
{
    assert_string_equal(text_or(got, ""), text_or(json_text(truth, key), ""));
}

static void check_session(const cJSON *truth, const struct history *history)
{
    check_text(history->session.cwd, truth, "cwd");
    check_text(history->session.git_root, truth, "git_root");
    check_text(history->session.branch, truth, json_get(truth, "branch_at_end") ? "branch_at_end" : "branch");
    check_text(history->session.name, truth, "title");
    check_text(history->session.generated_title, truth, "generated_title");
    check_text(history->session.forked_from, truth, "forked_from");
    if (json_text(truth, "repository"))
        check_text(history->session.repository, truth, "repository");
    assert_int_equal(history->turns.count, json_int(truth, "turns", UNKNOWN));
    LIST_EACH (const struct turn, turn, history->turns)
        check_text(turn->prompt, cJSON_GetArrayItem(json_array(truth, "prompts"), turn->index), "");
}

static void check_call_counts(const cJSON *counts, const struct history *history, bool by_subagent)
{
    int64_t unexplained = 0;
    LIST_EACH (const struct call, call, history->calls)
        unexplained += !call->by_user && (call->agent != NULL) == by_subagent;
    const cJSON *count;
    cJSON_ArrayForEach (count, counts) {
        int made = 0;
        LIST_EACH (const struct call, call, history->calls)
            made += text_equal(call->name, count->string) && (call->agent != NULL) == by_subagent;
        assert_int_equal(made, count->valueint);
        unexplained -= made;
    }
    assert_int_equal(unexplained, 0);
}

static void check_calls(const cJSON *truth, const struct history *history)
{
    check_call_counts(json_object(truth, "tool_calls"), history, false);
    check_call_counts(json_object(truth, "subagent_tool_calls"), history, true);
    int failures = 0, commands = 0;
    LIST_EACH (const struct call, call, history->calls) {
        if (call->by_user)
            check_text(call->subject, cJSON_GetArrayItem(json_array(truth, "user_shell_commands"), commands++), "");
        if (call->status == CALL_OK)
            continue;
        const cJSON *failure = cJSON_GetArrayItem(json_array(truth, "tool_failures"), failures++);
        check_text(call->name, failure, "tool");
        assert_int_equal(call->turn, json_int(failure, "turn", UNKNOWN));
        assert_true(cJSON_Compare(parse_json(call->arguments), json_get(failure, "arguments"), true));
        assert_contains(call->status == CALL_PENDING  ? "unfinished"
                        : call->status >= CALL_DENIED ? CALL_STATUS_NAMES[call->status]
                        : call->exit_code             ? "exit"
                                                      : "tool",
                        json_text(failure, "kind"));
    }
    assert_int_equal(failures, cJSON_GetArraySize(json_array(truth, "tool_failures")));
    assert_int_equal(commands, cJSON_GetArraySize(json_array(truth, "user_shell_commands")));
}

static void check_files(const cJSON *truth, const struct history *history)
{
    cJSON *reads = cJSON_CreateObject();
    struct strings written = {0};
    LIST_EACH (const struct touch, touch, history->touches) {
        cJSON *count = cJSON_GetObjectItemCaseSensitive(reads, touch->path);
        if (touch->kind == TOUCH_READ && count)
            cJSON_SetNumberValue(count, count->valueint + 1);
        else if (touch->kind == TOUCH_READ)
            cJSON_AddNumberToObject(reads, touch->path, 1);
        else if (!strings_contain(&written, touch->path))
            LIST_ADD(written, touch->path);
    }
    assert_true(cJSON_Compare(reads, json_get(truth, "files_read"), true));
    const cJSON *path, *paths = json_array(truth, "files_written");
    assert_int_equal(written.count, cJSON_GetArraySize(paths));
    cJSON_ArrayForEach (path, paths)
        assert_true(strings_contain(&written, path->valuestring));
    LIST_RELEASE(written);
    cJSON_Delete(reads);
}

static void check_refs_and_checkpoints(const cJSON *truth, const struct history *history)
{
    assert_int_equal(history->refs.count, cJSON_GetArraySize(json_array(truth, "refs")));
    for (size_t i = 0; i < history->refs.count; i++) {
        const struct ref *ref = &history->refs.items[i];
        const cJSON *wanted = cJSON_GetArrayItem(json_array(truth, "refs"), (int)i);
        check_text(REF_TYPE_NAMES[ref->type], wanted, "type");
        check_text(ref->url, wanted, "url");
        assert_true(text_starts_with(json_text(wanted, "value"), ref->value));
    }
    assert_int_equal(history->checkpoints.count, cJSON_GetArraySize(json_array(truth, "checkpoints")));
    LIST_EACH (const struct checkpoint, checkpoint, history->checkpoints) {
        const cJSON *wanted = cJSON_GetArrayItem(json_array(truth, "checkpoints"), checkpoint->number - 1);
        check_text(checkpoint->title, wanted, "checkpoint_title");
        for (int section = 0; section < SECTION_COUNT; section++)
            check_text(checkpoint->sections[section], wanted, SECTION_NAMES[section]);
    }
}

static void check_tokens(const cJSON *truth, const struct history *history)
{
    assert_tokens_are_true(SET, json_text(truth, "key"));
    int64_t compaction = 0, rest = 0;
    LIST_EACH (const struct usage, usage, history->usage) {
        assert_int_equal(usage->flags & (USAGE_BILLED | USAGE_PARTIAL), 0);
        compaction += usage->flags & USAGE_COMPACTION ? usage->input : 0;
        rest += usage->flags & (USAGE_COMPACTION | USAGE_SUBAGENT) ? 0 : usage->input;
    }
    assert_int_equal(compaction, json_int(truth, "tokens_by_origin.compaction.input", 0));
    /* The old client's totals do not tell a subagent's share. */
    if (!json_is(truth, "key", "old-failure"))
        assert_int_equal(rest, json_int(truth, "tokens_by_origin.main.input", 0));
}

static void check_everything(const cJSON *truth, const struct history *history)
{
    check_session(truth, history);
    check_calls(truth, history);
    check_files(truth, history);
    check_refs_and_checkpoints(truth, history);
    check_tokens(truth, history);
}

static void every_session_matches_the_truth(void **state)
{
    (void)state;
    check_each_session(check_everything);
    assert_string_equal(describe_problems(), "");
}

static void the_logs_alone_give_all_tokens_but_a_rewound_turns(void **state)
{
    (void)state;
    home_add_sample(SET);
    const char *totals =
        "SELECT session_id, model, sum(requests), sum(input_tokens), sum(output_tokens) FROM usage"
        " WHERE session_id != '%s' GROUP BY 1, 2";
    const char *with_store = sql(totals, id_of("rewind"));
    remove_path(STORE);
    assert_string_equal(sql(totals, id_of("rewind")), with_store);
    assert_sql("5", "SELECT sum(requests) FROM usage WHERE session_id = '%s'", id_of("rewind"));
}

static void turns_say_how_they_ended(void **state)
{
    (void)state;
    home_add_sample(SET);
    assert_string_equal(describe_outcomes(id_of("no-git")), "done\nfailed: 400 The model is not available.");
    assert_string_equal(describe_outcomes(id_of("rewind")), "open\ndone\naborted\ndone\ndone");
    assert_string_equal(describe_outcomes(id_of("killed")), "done\nopen");
    assert_sql("They pass.\n\nChangelog added; tests pass.",
               "SELECT assistant_response FROM turns WHERE session_id = '%s' AND turn_index = 1",
               id_of("patch-autopilot"));
    assert_string_equal(copilot_whole(id_of("discounts"))->thoughts.items[0].text,
                        "The cart total is the place to start.");
}

static void subagents_make_calls_but_no_replies(void **state)
{
    (void)state;
    home_add_sample(SET);
    const struct history *whole = copilot_whole(id_of("subagents"));
    struct buf agents = {0};
    LIST_EACH (const struct call, call, whole->calls)
        buf_join(&agents, " ", call->kind == CALL_AGENT ? "task:" : call->agent);
    assert_string_equal(arena_take(test_arena(), &agents),
                        "task: explore explore task: general-purpose general-purpose");
    assert_lacks(whole->turns.items[1].reply, "Wrote docs/auth.md");
}

static void plans_skills_and_patches_are_recognised(void **state)
{
    (void)state;
    home_add_sample(SET);
    assert_contains(describe_calls(id_of("retention")),
                    "create plan ok: [x] set retention_days\n[ ] add the lifecycle rule\n");
    assert_contains(describe_calls(id_of("patch-autopilot")),
                    "skill skill ok: changelog\napply_patch edit ok: CHANGELOG.md, README.md\n");
    assert_contains(describe_edits(id_of("patch-autopilot")), "/src/acme/shop/CHANGELOG.md\n+# Changelog\n");
    assert_contains(describe_edits(id_of("rounding")),
                    "src/tax.js\n@@ -1,5 +1,5 @@\n function withTax(cents, rate) {\n"
                    "-  return Math.floor(cents * (1 + rate));\n+  return Math.round(cents * (1 + rate));\n");
}

static void one_call_is_fetched_from_the_middle_of_the_log(void **state)
{
    (void)state;
    home_add_sample(SET);
    struct query *query = test_query();
    struct history indexed = {0};
    assert_true(query_history(query, id_of("patch-autopilot"), PART_CALLS, &indexed, NULL));
    const struct history *whole = copilot_whole(id_of("patch-autopilot"));
    for (size_t i = 0; i < indexed.calls.count; i++) {
        struct history one = {0};
        assert_true(query_original_call(test_query(), &indexed.session, &indexed.calls.items[i], &one, NULL));
        assert_string_equal(one.calls.items[0].output, whole->calls.items[i].output);
        assert_int_equal(one.touches.count, text_equal(one.calls.items[0].name, "apply_patch") ? 2 : 0);
        history_release(&one);
    }
    history_release(&indexed);
}

/* Empties every log, and gives each its lines back in steps that end in mid-line. */
static void grow_all_logs(size_t steps)
{
    struct strings paths = {0}, texts = {0};
    const cJSON *truth, *sessions = json_array(sample_truth(SET), "sessions");
    cJSON_ArrayForEach (truth, sessions) {
        const char *path = copilot_log_path(json_text(truth, "id"));
        if (!file_exists(home_path(path)))
            continue;
        LIST_ADD(paths, path);
        LIST_ADD(texts, read_file(path));
        write_file(path, "");
    }
    for (size_t step = 0; step < steps; step++) {
        for (size_t i = 0; i < paths.count; i++) {
            size_t length = strlen(texts.items[i]), from = length * step / steps, to = length * (step + 1) / steps;
            append_file(paths.items[i], arena_strndup(test_arena(), texts.items[i] + from, to - from));
        }
        assert_index_is_fresh();
    }
    LIST_RELEASE(paths);
    LIST_RELEASE(texts);
}

static void growing_logs_read_like_whole_ones(void **state)
{
    (void)state;
    home_add_sample(SET);
    grow_all_logs(7);
    remove_path(STORE);
    grow_all_logs(13);
}

static void logs_that_grow_by_the_line_read_like_whole_ones(void **state)
{
    (void)state;
    home_add_sample(SET);
    assert_log_grows_fresh(copilot_log_path(id_of("fork")));
    assert_log_grows_fresh(copilot_log_path(id_of("subagents")));
}

static void rows_that_are_only_in_the_wal_are_read(void **state)
{
    (void)state;
    static const char *const SUFFIXES[] = {"", "-wal", "-shm"}, *const COUNTS[] = {"13|25", "14|31", "14|31"};
    for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++) {
        struct buf bytes = {0}, after = {0};
        const char *copy = format(STORE "%s", SUFFIXES[i]);
        const char *original = source_path(format("tests/samples/" SET "/db-live-wal/session-store.db%s", SUFFIXES[i]));
        assert_true(file_read(original, SIZE_MAX, &bytes, NULL));
        write_bytes(copy, bytes.data, bytes.length);
        assert_sql(COUNTS[i], "SELECT (SELECT count(*) FROM sessions), count(*) FROM turns");
        assert_true(file_read(home_path(copy), SIZE_MAX, &after, NULL));
        assert_int_equal(after.length, bytes.length);
        assert_memory_equal(after.data, bytes.data, bytes.length);
        struct strings names = {0};
        assert_true(folder_list(home_path(".copilot"), test_arena(), &names, NULL));
        assert_int_equal(names.count, i + 1);
        LIST_RELEASE(names);
        buf_release(&bytes);
        buf_release(&after);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(every_session_matches_the_truth),
        HOME_TEST(the_logs_alone_give_all_tokens_but_a_rewound_turns),
        HOME_TEST(turns_say_how_they_ended),
        HOME_TEST(subagents_make_calls_but_no_replies),
        HOME_TEST(plans_skills_and_patches_are_recognised),
        HOME_TEST(one_call_is_fetched_from_the_middle_of_the_log),
        HOME_TEST(growing_logs_read_like_whole_ones),
        HOME_TEST(logs_that_grow_by_the_line_read_like_whole_ones),
        HOME_TEST(rows_that_are_only_in_the_wal_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
