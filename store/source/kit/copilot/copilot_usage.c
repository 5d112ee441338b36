#include "store/source/kit/copilot/copilot_usage.h"

#include "store/util/text.h"

/* 2026-06-01. Until then users paid by the premium request, whatever the logs say of credits. */
#define CREDITS_BEGAN_MS INT64_C(1780272000000)

int64_t copilot_nano_aiu(const cJSON *object, const char *key)
{
    int64_t nano_aiu = json_int(object, key, UNKNOWN);
    bool unavailable = json_is(object, "aiCreditsStatus", "unavailable") || json_true(object, "isByok");
    return nano_aiu < 0 || (unavailable && !nano_aiu) ? UNKNOWN : nano_aiu;
}

void copilot_usage_charge(struct usage *usage, int64_t nano_aiu)
{
    if (nano_aiu < 0 || (usage->time_ms && usage->time_ms < CREDITS_BEGAN_MS))
        return;
    usage->nano_aiu = nano_aiu;
    usage->flags |= USAGE_BILLED;
}

void copilot_usage_initiator(struct usage *usage, const char *initiator, double multiplier)
{
    usage->flags |= text_equal(initiator, "compaction")  ? USAGE_COMPACTION
                    : text_equal(initiator, "sub-agent") ? USAGE_SUBAGENT
                                                         : 0;
    if (multiplier < 0)
        return;
    usage->premium_requests = text_equal(initiator, "user") ? multiplier : 0;
    usage->flags |= USAGE_PREMIUM;
}

void copilot_usage_details(struct usage *usage, const cJSON *details)
{
    const cJSON *detail, *list = json_array(details, "");
    cJSON_ArrayForEach (detail, list)
        if (json_is(detail, "tokenType", "cache_write"))
            usage->cache_write = MAX(usage->cache_write, json_int(detail, "tokenCount", UNKNOWN));
}

struct usage copilot_usage_of(const cJSON *counts, int64_t time_ms)
{
    struct usage usage = {
        .time_ms = time_ms,
        .model = json_text(counts, "model"),
        .input = json_int(counts, "inputTokens", UNKNOWN),
        .output = json_int(counts, "outputTokens", UNKNOWN),
        .cache_read = json_int(counts, "cacheReadTokens", json_int(counts, "cachedTokens", UNKNOWN)),
        .cache_write = json_int(counts, "cacheWriteTokens", UNKNOWN),
    };
    copilot_usage_details(&usage, json_get(counts, "copilotUsage.tokenDetails"));
    copilot_usage_charge(&usage, copilot_nano_aiu(counts, "copilotUsage.totalNanoAiu"));
    return usage;
}
