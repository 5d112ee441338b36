/* Qwen Code logs each request twice: as a telemetry event, and on the reply. The events also cover compaction and
 * subagents, so they are what counts, and replies count only in a log that has none. */
#include "store/source/qwen_code/qwen_code.h"

#include "store/source/kit/message.h"
#include "store/util/text.h"

struct token_keys {
    const char *input, *cached, *output, *total;
};

static const struct token_keys IN_EVENT = {"input_token_count", "cached_content_token_count", "output_token_count",
                                           "total_token_count"};
static const struct token_keys IN_REPLY = {"promptTokenCount", "cachedContentTokenCount", "candidatesTokenCount",
                                           "totalTokenCount"};

/* Whether output includes thoughts depends on the provider. The total less the input is right for both. */
static struct usage usage_of(const struct qwen_log *log, const cJSON *tokens, const struct token_keys *keys)
{
    struct usage usage = {.time_ms = log->time_ms,
                          .input = message_tokens(tokens, keys->input),
                          .cache_read = message_tokens(tokens, keys->cached),
                          .output = message_tokens(tokens, keys->output)};
    int64_t beyond_input = message_tokens(tokens, keys->total) - usage.input;
    if (usage.input)
        usage.output = MAX(usage.output, beyond_input);
    return usage;
}

/* No flag means the conversation itself. */
static int origin_of(const cJSON *event)
{
    const char *prompt = json_text(event, "prompt_id");
    if (json_text(event, "subagent_id") || json_text(event, "subagent_name"))
        return USAGE_SUBAGENT;
    if (text_starts_with(prompt, "compress-"))
        return USAGE_COMPACTION;
    if (text_starts_with(prompt, "side-query"))
        return USAGE_SIDE;
    return 0;
}

void qwen_read_telemetry(struct qwen_log *log, const cJSON *event)
{
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(event, "event.name"));
    if (text_ends_with(name, ".api_error") && !origin_of(event))
        recorder_outcome(log->recorder, log->time_ms, TURN_FAILED,
                         text_or(json_text(event, "error_message"), json_text(event, "error")));
    if (!text_ends_with(name, ".api_response"))
        return;
    struct usage usage = usage_of(log, event, &IN_EVENT);
    usage.model = json_text(event, "model");
    usage.flags = origin_of(event);
    if (usage.input || usage.output)
        recorder_usage(log->recorder, NULL, &usage);
    if (!json_get(log->reading->state, "has_events"))
        reading_keep_number(log->reading, "has_events", 1);
}

void qwen_count_reply(struct qwen_log *log, const cJSON *line)
{
    if (log->is_subagent || json_get(log->reading->state, "has_events"))
        return;
    struct usage usage = usage_of(log, json_object(line, "usageMetadata"), &IN_REPLY);
    usage.model = json_text(line, "model");
    if (usage.input || usage.output)
        recorder_usage(log->recorder, NULL, &usage);
}
