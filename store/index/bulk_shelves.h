/* Writes the tables bulk_stretch and bulk_shelf (store/schema/bulk_filter.h). */
#pragma once

#include "store/index/gathering.h"
#include "store/index/index.h"

void bulk_shelves_add(struct index *index, int64_t session_key, const struct bulk_stretch *stretch);
/* Its filters are gone from the shelves after the next flush. */
void bulk_shelves_remove(struct index *index, int64_t session_key);
/* Once the calls of the turns from `kept_turns` on are deleted: removes the stretches of which nothing is left. */
void bulk_shelves_rewind(struct index *index, int64_t session_key, int kept_turns);
void bulk_shelves_flush(struct index *index);
void bulk_shelves_release(struct index *index);
