/* Telling the user of a change: that an agent has begun to wait, or has finished a long turn. */
#pragma once

#include "store/live/roll_call.h"
#include "store/util/map.h"

enum alert_kind {
    ALERT_WAITING,
    ALERT_FINISHED,
};

struct alert {
    enum alert_kind kind;
    const struct attendee *attendee; /* in one of the two roll calls */
};

struct alerts {
    struct alert *items;
    size_t count, capacity;
};

/* What was last seen of each session. Zeroed is new. */
struct alert_memory {
    bool has_begun;
    struct map waits;       /* the start of the last wait that was told */
    struct map turn_starts; /* 0 between turns */
    int lock;               /* the descriptor + 1, once this daybook is the one that tells other programs */
};

/* Adds what is new in `now`, once. Of the first roll call, nothing is. */
void alerts_find(struct alert_memory *memory, const struct settings *settings, const struct roll_call *before,
                 const struct roll_call *now, struct alerts *out);
/* Starts the desktop notice and the user's command, as far as the config asks for them, and does not wait. */
bool alert_send(struct alert_memory *memory, const struct settings *settings, const struct alert *alert,
                struct error *err);
void alert_memory_release(struct alert_memory *memory);
