/* What the user dropped of a session. Other copies of it still stand in the archive, the index and the sync folder, and
 * without this note the rule would save it again from each. It holds times, and no text. */
#pragma once

#include "store/config/settings.h"
#include "store/record/history_join.h"
#include "store/util/map.h"

struct dropped {
    struct map missing, changed; /* turns, as in struct difference */
};

void dropped_load(const struct settings *settings, const char *id, struct dropped *out);
/* Notes the turns of `copy` that the difference names. */
bool dropped_add(const struct settings *settings, const struct history *copy, const struct difference *difference,
                 struct error *err);
/* Takes the turns of `copy` that were dropped out of the difference. */
void dropped_forgive(const struct dropped *dropped, const struct history *copy, struct difference *difference);
/* Makes the turns that were dropped whole count as rewound in `history`, so that no join brings them back. */
void dropped_rewind(const struct dropped *dropped, const struct history *copy, struct history *history);
void dropped_forget(const struct settings *settings, const char *id);
void dropped_release(struct dropped *dropped);
