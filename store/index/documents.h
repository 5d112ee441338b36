/* Keeps search_index in step with the view `document`. */
#pragma once

#include "store/index/index.h"

/* Call before changing or deleting rows with ids in this range, which lies in one session… */
void documents_remove(struct index *index, int64_t first, int64_t last);
/* …and this after writing them. FTS5 is quick only with rising rowids, so they are taken in later, together. */
void documents_add(struct index *index, int64_t first, int64_t last);
void documents_flush(struct index *index);
