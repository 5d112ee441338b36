/* What the user dropped of a session. Other copies of it still stand in the archive, the index and the sync folder, and
 * without this note the rule would save it again from each. It holds times, and no text. */
#pragma once

#include "store/config/settings.h"
#include "store/record/history_join.h"
#include "store/util/map.h"

struct dropped {
    struct map missing, shortened, changed; /* turns: dropped whole, in part, and in their other words */
};

void dropped_load(const struct settings *settings, const char *id, struct dropped *out);
/* Notes what only `copy` has, beside what remains of its session. */
bool dropped_add(const struct settings *settings, const struct history *copy, const struct history *remaining,
                 struct error *err);
/* Takes what was dropped out of the difference between `next` and `copy`. */
void dropped_forgive(const struct dropped *dropped, const struct history *copy, const struct history *next,
                     struct difference *difference);
/* Makes the turns that were dropped whole count as rewound in `history`, so that no join brings them back. */
void dropped_rewind(const struct dropped *dropped, const struct history *copy, struct history *history);
void dropped_forget(const struct settings *settings, const char *id);
void dropped_release(struct dropped *dropped);
