/* Whether a typed word is another with a slip in it: a letter wrong, missing or too many, or two swapped. */
#pragma once

#include "store/util/arena.h"

/* How many slips turn `word` into `typed`, or -1 if that is more than a word of its length may have: none below four
 * letters or with a digit, then one, and two from nine. At four, only a swap or a missing letter is believed. */
int spelling_slips(const char *typed, size_t typed_length, const char *word, size_t length);
/* Adds pieces of `typed`, one of which any such word has whole. A line feed stands for a word's edge. */
void spelling_add_pieces(const char *typed, struct arena *arena, struct strings *out);
