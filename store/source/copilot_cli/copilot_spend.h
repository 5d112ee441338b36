/* What a Copilot CLI session spent, counted once. The same spend can stand in four places, and the best one counts:
 * the store's ledger, the log's record of each request, the totals written at exit, and each message's output. */
#pragma once

#include "store/source/kit/reading.h"

struct spend {
    struct reading *reading;
    const struct history *ledger;
    LIST(struct usage) ledger_by_time;
    struct history messages; /* usage of this launch that counts only if nothing better turns up */
};

/* False if an earlier read counted in a way that this ledger overturns. Release `spend` either way. */
bool spend_begin(struct spend *spend, struct reading *reading, const struct history *ledger);
/* `inherited` is for the events that a fork copied: they move the running totals, and cost nothing. */
void spend_take_event(struct spend *spend, const cJSON *event, int64_t time_ms, bool inherited);
/* After the log. */
void spend_finish(struct spend *spend);
void spend_release(struct spend *spend);
