/* Writes the tables word and word_page: every word of the documents, once. */
#pragma once

#include "store/index/gathering.h"
#include "store/index/index.h"

/* The word is folded. */
void word_list_add(struct index *index, const struct gathered_words *set);
void word_list_flush(struct index *index);
/* A word stays when the last document that had it goes, until this empties the list. */
void word_list_clear(struct index *index);
