/* How Copilot spells one record of usage, and what of it is a charge. */
#pragma once

#include "store/record/history.h"
#include "store/util/json.h"

/* From an object with model, inputTokens, outputTokens and their kin. The model's name is borrowed from it. */
struct usage copilot_usage_of(const cJSON *counts, int64_t time_ms);
/* Takes AI credits as billed, if the client recorded them (else UNKNOWN) at a time when they were what users paid. */
void copilot_usage_charge(struct usage *usage, int64_t nano_aiu);
/* Only the request that a prompt starts costs `multiplier` premium requests. That is negative where unknown. */
void copilot_usage_initiator(struct usage *usage, const char *initiator, double multiplier);
/* A compaction's cache writes are only in its list of token details. */
void copilot_usage_details(struct usage *usage, const cJSON *details);
/* The object's charge under `key`, or UNKNOWN. With the user's own API key the client writes a zero that is none. */
int64_t copilot_nano_aiu(const cJSON *object, const char *key);
