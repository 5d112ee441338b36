/* Writes the table word_start (store/schema/word_start.h). */
#pragma once

#include "store/index/index.h"

/* The word is folded. Words are gathered for one block at a time, so add them in the order of the slots. */
void word_starts_add(struct index *index, int64_t slot, const char *word, size_t length);
void word_starts_flush(struct index *index);

/* Bits are never cleared. A session that loses text takes a new slot, and its old one leads nowhere. */
int64_t word_starts_new_slot(struct index *index);
/* True when most slots lead nowhere. */
bool word_starts_are_sparse(struct index *index);
/* Empties the table, and gives the sessions slots anew. */
void word_starts_clear(struct index *index);
