/* A session's records as rows. */
#pragma once

#include "store/index/index.h"

/* Adds a batch to the session, or with `is_new` makes the session of it. */
void rows_write(struct index *index, int64_t key, const struct history *batch, bool is_new);
/* Deletes the session and all its records, if there is one. */
void rows_delete(struct index *index, int64_t key);
