/* What a Codex thread spent. Newer logs have a record for each request; older ones only a running total. */
#include "store/source/codex/codex.h"

#include "store/source/kit/message.h"
#include "store/util/text.h"

void codex_read_settings(struct codex_log *log, const cJSON *settings)
{
    static const char *const FAST_TIERS[] = {"priority", "fast", NULL};
    const char *model = json_text(settings, "model"), *folder = json_text(settings, "cwd");
    if (model)
        reading_keep_text(log->reading, "model", model);
    if (folder)
        reading_keep_text(log->reading, "cwd", folder);
    recorder_move(log->recorder, folder);
    /* A thread's settings leave the tier out when it is the usual one; a turn's context seldom has it at all. */
    if (json_get(settings, "service_tier") || json_get(settings, "model_provider_id"))
        log->facts[FACT_FAST] = text_is_one_of(json_text(settings, "service_tier"), FAST_TIERS);
}

static struct usage counts_of(const cJSON *counts)
{
    return (struct usage){.input = message_tokens(counts, "input_tokens"),
                          .cache_read = message_tokens(counts, "cached_input_tokens"),
                          .cache_write = message_tokens(counts, "cache_write_input_tokens"),
                          .output = message_tokens(counts, "output_tokens")};
}

static void count(struct codex_log *log, const char *id, struct usage usage)
{
    usage.time_ms = log->time_ms;
    usage.model = text_or(usage.model, json_text(log->reading->state, "model"));
    usage.flags |= (log->facts[FACT_FAST] ? USAGE_FAST : 0) | (log->facts[FACT_SUMMARISING] ? USAGE_COMPACTION : 0);
    recorder_usage(log->recorder, id, &usage);
    log->facts[FACT_REPLIED] = log->facts[FACT_SUMMARISING] = false;
}

void codex_read_usage_record(struct codex_log *log, const cJSON *record)
{
    const cJSON *counts = json_object(record, "usage");
    if (!counts)
        return;
    struct usage usage = counts_of(counts);
    usage.model = json_text(record, "model");
    count(log, text_or(json_text(record, "response_id"), NULL), usage);
    log->facts[FACT_HAS_USAGE_RECORDS] = true;
}

void codex_note_total(struct codex_log *log, const cJSON *event)
{
    const cJSON *counts = json_object(event, "info.total_token_usage");
    if (!counts)
        return;
    struct usage total = counts_of(counts);
    log->facts[FACT_HAS_TOTAL] = true;
    log->facts[FACT_TOTAL_INPUT] = total.input;
    log->facts[FACT_TOTAL_CACHE_READ] = total.cache_read;
    log->facts[FACT_TOTAL_CACHE_WRITE] = total.cache_write;
    log->facts[FACT_TOTAL_OUTPUT] = total.output;
}

static bool is_same(struct usage a, struct usage b)
{
    return a.input == b.input && a.output == b.output;
}

/* The event is sent again unchanged, so what counts is how far the total rose. */
static struct usage spent_since_last_total(const struct codex_log *log, const cJSON *info)
{
    const cJSON *last_counts = json_object(info, "last_token_usage"),
                *total_counts = json_object(info, "total_token_usage");
    struct usage last = counts_of(last_counts), total = counts_of(total_counts);
    struct usage rise = {.input = total.input - log->facts[FACT_TOTAL_INPUT],
                         .cache_read = MAX(total.cache_read - log->facts[FACT_TOTAL_CACHE_READ], 0),
                         .cache_write = MAX(total.cache_write - log->facts[FACT_TOTAL_CACHE_WRITE], 0),
                         .output = total.output - log->facts[FACT_TOTAL_OUTPUT]};
    if (!total_counts)
        return last;
    if (!rise.input && !rise.output)
        return rise;
    /* A fork's total starts from its parent's, and until the model has answered it is all the parent's. */
    if (log->facts[FACT_FORKED] && !log->facts[FACT_HAS_TOTAL])
        return log->facts[FACT_ANSWERED] ? last : (struct usage){0};
    bool restarted = rise.input < 0 || rise.output < 0 || is_same(total, last);
    if (restarted)
        return last_counts ? last : total;
    rise.flags = last_counts && !is_same(rise, last) ? USAGE_SUMMED : 0;
    return rise;
}

void codex_read_token_count(struct codex_log *log, const cJSON *event)
{
    if (log->facts[FACT_HAS_USAGE_RECORDS])
        return;
    struct usage spent = spent_since_last_total(log, json_get(event, "info"));
    if (spent.input || spent.output)
        count(log, NULL, spent);
    codex_note_total(log, event);
}
