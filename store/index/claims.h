/* Forks copy messages under the same ids, and are read in no particular order. Each session claims the ids that it has;
 * afterwards one keeps each, and the others are read again without it. */
#pragma once

#include "store/index/index.h"

void claims_add(struct index *index, int64_t unit, const struct history *batch);
void claims_remove(struct index *index, int64_t unit);
/* Adds those that the unit has not lost to the history's. */
void claims_recall(struct index *index, int64_t unit, struct history *out);
/* Adds the uids that the unit lost, and gives the id of the session that it lost the last of them to, or NULL. */
const char *claims_lost(struct index *index, int64_t unit, struct map *lost, struct arena *arena);
/* Decides the open contests, and marks as unread each unit whose share changed. */
void claims_settle(struct index *index);
