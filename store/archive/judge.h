/* Whether one copy of a session may take the place of another. */
#pragma once

#include "store/config/settings.h"
#include "store/record/history.h"

struct verdict {
    bool lacks;   /* the old copy has records that the new one has not */
    bool differs; /* it has some in other words */
};

/* True if `next` is a new reading of the log that `held` was read from, which has at most grown since. */
bool judge_is_same_log(const struct provenance *held, const struct provenance *next);
/* Of what `held` has, leaves aside what was rewound, masked, dropped, or told otherwise by another reader. */
struct verdict judge_copies(const struct settings *settings, const struct history *held, const struct history *next);
