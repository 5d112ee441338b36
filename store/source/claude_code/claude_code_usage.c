/* What a Claude Code session spent: its responses, the requests logged beside them, and what only its total shows. */
#include "store/source/claude_code/claude_code.h"

#include "store/record/logged_cost.h"
#include "store/source/kit/message.h"
#include "store/util/text.h"

#include <string.h>

enum {
    TOKEN_KINDS = 4,
    MOST_TALLIED_MODELS = 32
};

/* As a `cost-state` line spells them. The tally that it is held against is kept in the same shape. */
static const char *const TOTAL_KEYS[TOKEN_KINDS] = {"inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens",
                                                    "outputTokens"};

static struct usage usage_of(const cJSON *counts, const char *model, int64_t time_ms)
{
    struct usage usage = {
        .time_ms = time_ms,
        .model = model,
        .cache_read = message_tokens(counts, "cache_read_input_tokens"),
        .cache_write = message_tokens(counts, "cache_creation_input_tokens"),
        .cache_write_1h = message_tokens(counts, "cache_creation.ephemeral_1h_input_tokens"),
        .output = message_tokens(counts, "output_tokens"),
        .web_searches = message_tokens(counts, "server_tool_use.web_search_requests"),
        .flags = json_is(counts, "speed", "fast") ? USAGE_FAST : 0,
    };
    usage.cache_write = MAX(usage.cache_write, usage.cache_write_1h);
    usage.input = message_tokens(counts, "input_tokens") + usage.cache_read + usage.cache_write;
    return usage;
}

/* Adds to the model's entry in `totals`. Totals spell a model with its context size, as in claude-opus-5[1m]. */
static void add_to_totals(cJSON *totals, const char *model, const int64_t tokens[TOKEN_KINDS])
{
    model = text_or(model, "");
    size_t length = strcspn(model, "[");
    cJSON *entry = totals->child;
    while (entry && (strncmp(entry->string, model, length) != 0 || entry->string[length]))
        entry = entry->next;
    if (!entry && cJSON_GetArraySize(totals) < MOST_TALLIED_MODELS) {
        char *name = xstrndup(model, length);
        entry = cJSON_AddObjectToObject(totals, name);
        for (int kind = 0; kind < TOKEN_KINDS; kind++)
            cJSON_AddNumberToObject(entry, TOTAL_KEYS[kind], 0);
        free(name);
    }
    cJSON *count = entry ? entry->child : NULL;
    for (int kind = 0; count && kind < TOKEN_KINDS; kind++, count = count->next)
        cJSON_SetNumberHelper(count, count->valuedouble + (double)tokens[kind]);
}

static cJSON *tally_of(struct claude_log *log)
{
    cJSON *tally = json_object(log->reading->state, "tally");
    if (!tally && !(tally = cJSON_AddObjectToObject(log->reading->state, "tally")))
        out_of_memory();
    return tally;
}

static void count(struct claude_log *log, const char *id, const struct usage *usage)
{
    int64_t tokens[TOKEN_KINDS] = {usage->input - usage->cache_read - usage->cache_write, usage->cache_read,
                                   usage->cache_write, usage->output};
    add_to_totals(tally_of(log), usage->model, tokens);
    recorder_usage(log->recorder, id, usage);
}

/* What tells this response from others. A gateway may give them all one id, and none to the request; but the lines of
 * one response lie in one turn and agree on its input. */
static const char *response_key(struct claude_log *log, const cJSON *message, const struct usage *usage)
{
    const char *id = json_text(message, "id"), *request = json_text(log->line, "requestId");
    if (!id)
        return request;
    buf_truncate(&log->text, 0);
    buf_puts(&log->text, id);
    buf_puts(&log->text, request);
    if (!request)
        buf_printf(&log->text, " %d %lld", recorder_turn_count(log->recorder), (long long)usage->input);
    return buf_text(&log->text);
}

/* A response's own counts leave out what the server asked of an advisor, or spent on compaction, along the way. */
static void count_iterations(struct claude_log *log, const char *key, const cJSON *message)
{
    int number = 0;
    const cJSON *iteration, *iterations = json_array(message, "usage.iterations");
    cJSON_ArrayForEach (iteration, iterations) {
        bool is_advice = json_is(iteration, "type", "advisor_message");
        if (!is_advice && !json_is(iteration, "type", "compaction"))
            continue;
        const char *usual_model = is_advice ? json_text(log->line, "advisorModel") : json_text(message, "model");
        struct usage usage = usage_of(iteration, text_or(json_text(iteration, "model"), usual_model), log->time_ms);
        usage.flags |= is_advice ? USAGE_SIDE : USAGE_COMPACTION;
        char *id = xformat("%s %d", text_or(key, text_or(json_text(log->line, "uuid"), "")), number++);
        if (recorder_first_sight(log->recorder, id))
            count(log, id, &usage);
        free(id);
    }
}

void claude_count_response(struct claude_log *log, const cJSON *message)
{
    const cJSON *counts = json_object(message, "usage"), *state = log->reading->state;
    if (!counts)
        return;
    struct usage usage = usage_of(counts, json_text(message, "model"), log->time_ms);
    const char *id = response_key(log, message, &usage);
    count_iterations(log, id, message);
    usage.flags |= log->on_sidechain ? USAGE_SUBAGENT : 0;
    if (!json_is(state, "model", text_or(usage.model, "")))
        reading_keep_text(log->reading, "model", usage.model);
    if (recorder_first_sight(log->recorder, id)) {
        count(log, id, &usage);
    } else {
        /* Each block of a response has a line, and each line all of the usage so far. */
        int64_t growth = usage.output - json_int(state, "output", 0);
        add_to_totals(tally_of(log), usage.model, (int64_t[TOKEN_KINDS]){0, 0, 0, MAX(growth, 0)});
        recorder_usage(log->recorder, id, &usage);
        if (growth <= 0)
            return;
    }
    reading_keep_number(log->reading, "output", (double)usage.output);
}

void claude_count_web_searches(struct claude_log *log, const cJSON *details)
{
    int64_t searches = 0;
    const cJSON *result, *results = json_array(details, "results");
    cJSON_ArrayForEach (result, results)
        searches += cJSON_IsObject(result);
    searches = json_int(details, "searchCount", details ? searches : 1);
    if (searches > 0)
        recorder_usage(log->recorder, NULL,
                       &(struct usage){.time_ms = log->time_ms,
                                       .model = json_text(log->reading->state, "model"),
                                       .web_searches = searches,
                                       .flags = USAGE_SIDE});
}

static void read_model_call(void *context, const cJSON *line)
{
    struct claude_log *log = context;
    const cJSON *call = json_get(line, "attachment"), *counts = json_object(call, "came.usage");
    if (json_text(call, "sent.model"))
        log->side_model = arena_strdup(&log->arena, json_text(call, "sent.model"));
    const char *id = text_or(json_text(call, "came.requestId"), json_text(line, "uuid"));
    if (!counts || !id)
        return;
    struct usage usage = usage_of(counts, log->side_model, json_time(line, "timestamp"));
    usage.flags |= json_is(call, "source", "compact") ? USAGE_COMPACTION : USAGE_SIDE;
    LIST_ADD(log->side_requests, (struct side_request){arena_strdup(&log->arena, id), usage});
}

void claude_load_side_requests(struct claude_log *log)
{
    const struct unit_file *file = unit_file(log->reading->unit, CLAUDE_MODEL_CALLS);
    struct error cause;
    if (file && !reading_file(log->reading, file->path, read_model_call, log, &cause))
        reading_try_again(log->reading, file->path, &cause);
}

void claude_count_side_requests(struct claude_log *log)
{
    for (; log->next_side_request < log->side_requests.count; log->next_side_request++) {
        const struct side_request *request = &log->side_requests.items[log->next_side_request];
        if (request->usage.time_ms > log->time_ms)
            return;
        if (recorder_first_sight(log->recorder, request->id) &&
            recorder_claim(log->recorder, request->id, request->usage.time_ms))
            count(log, request->id, &request->usage);
    }
}

/* Adds each model's counts, times `sign`, to `totals`. */
static void add_all(cJSON *totals, const cJSON *models, int sign)
{
    const cJSON *model;
    cJSON_ArrayForEach (model, models) {
        int64_t tokens[TOKEN_KINDS];
        for (int kind = 0; kind < TOKEN_KINDS; kind++)
            tokens[kind] = sign * message_tokens(model, TOTAL_KEYS[kind]);
        add_to_totals(totals, model->string, tokens);
    }
}

static bool has_negative_count(const cJSON *totals)
{
    const cJSON *model, *tokens;
    cJSON_ArrayForEach (model, totals)
        cJSON_ArrayForEach (tokens, model)
            if (tokens->valuedouble < 0)
                return true;
    return false;
}

static struct usage usage_of_total(const cJSON *model)
{
    struct usage usage = {.model = model->string,
                          .requests = UNKNOWN,
                          .cache_read = message_tokens(model, "cacheReadInputTokens"),
                          .cache_write = message_tokens(model, "cacheCreationInputTokens"),
                          .output = message_tokens(model, "outputTokens"),
                          .flags = USAGE_SIDE | USAGE_SUMMED};
    usage.input = message_tokens(model, "inputTokens") + usage.cache_read + usage.cache_write;
    return usage;
}

static void count_remainder(struct claude_log *log, const cJSON *model)
{
    struct usage usage = usage_of_total(model);
    usage.time_ms = recorder_session(log->recorder)->updated_ms;
    if (usage.input || usage.output)
        count(log, NULL, &usage);
}

/* One that the log has yet to pass could be in the total already. */
static bool awaits_side_request(const struct claude_log *log)
{
    return log->side_requests.count &&
           LIST_LAST(log->side_requests)->usage.time_ms > recorder_session(log->recorder)->updated_ms;
}

/* Where Claude Code does not know a model it charges it as one of its own, which says nothing of another maker's. */
static void keep_logged_costs(struct claude_log *log)
{
    struct buf lines = {0};
    const cJSON *model, *models = json_object(log->line, "modelUsage");
    cJSON_ArrayForEach (model, models) {
        if (json_true(log->line, "hasUnknownModelCost") && !strstr(model->string, "claude"))
            continue;
        struct usage usage = usage_of_total(model);
        usage.web_searches = message_tokens(model, "webSearchRequests");
        logged_costs_put(&lines, &(struct logged_cost){json_number(model, "costUSD", 0), usage});
    }
    recorder_set(log->recorder, &recorder_session(log->recorder)->logged_costs, lines.data);
    buf_release(&lines);
}

/* Titles and other errands have no line, and show only as the excess of the client's running total over the lines.
 * That total also holds what subagents, a fork's parent and a deleted log spent, and lacks a run that was killed, so it
 * is used only where none of those apply. */
void claude_read_cost_state(struct claude_log *log)
{
    keep_logged_costs(log);
    const struct unit *unit = log->reading->unit;
    bool shared = log->is_subagent || unit_file(unit, CLAUDE_SUBAGENTS) || unit_file(unit, ROLE_ARCHIVED_SUBAGENT) ||
                  unit_file(unit, ROLE_EARLIER_PART) || recorder_session(log->recorder)->forked_from ||
                  json_get(log->reading->state, "has_copies");
    if (shared || !recorder_turn_count(log->recorder) || awaits_side_request(log))
        return;
    cJSON *excess = cJSON_CreateObject();
    if (!excess)
        out_of_memory();
    add_all(excess, json_object(log->line, "modelUsage"), 1);
    add_all(excess, tally_of(log), -1);
    for (const cJSON *model = has_negative_count(excess) ? NULL : excess->child; model; model = model->next)
        count_remainder(log, model);
    cJSON_Delete(excess);
}
