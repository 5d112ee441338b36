/* Keeps search_index and word_start in step with the view `document`. */
#pragma once

#include "store/index/index.h"

/* Call before changing or deleting rows with ids in this range, which lies in one session… */
void documents_remove(struct index *index, int64_t first, int64_t last);
/* …and this after writing them. FTS5 is quick only with rising rowids, so they are taken in later, together. */
void documents_add(struct index *index, int64_t first, int64_t last);
void documents_flush(struct index *index);

/* For a session that lost text: the starts of the words that it still has, in a new slot. */
void documents_renew_starts(struct index *index, int64_t session_key);
/* The same for all, leaving nothing of what is gone. */
void documents_rebuild_starts(struct index *index);
