/* The form of the index's table bulk_shelf, for the layer that writes it and the one that reads it.
 *
 * Bulk is what calls printed and the code that they wrote. It is most of a log and is not stored again. For each
 * stretch of a session's calls the index keeps a filter, which tells that a word is not there or that it probably is;
 * the log has the last word.
 *
 * A filter is cut into slices by the first byte of a word's hash. Filters stand on shelves, and a shelf has a row for
 * each slice, with that slice of every filter in order. So looking a word up reads one row in 256.
 *
 * A slice is its number of words in one byte, then the words' marks in order, each as a 16-bit step from the one
 * before. The marks are spread over a range that grows with their number, so that a word which is absent passes for
 * present once in 16,384 stretches, whatever their size. A Bloom filter of as many bits errs ten times as often. */
#pragma once

#include "store/util/buf.h"

enum {
    BULK_SLICES = 256,
    STRETCHES_PER_SHELF = 1024, /* a stretch's id is its shelf times this, plus its place there */
    MOST_STRETCH_WORDS = 40000  /* so that a slice's count fits its byte */
};

/* Filters leave out the shortest words and small numbers, which nearly every stretch has. */
bool bulk_keeps_word(const char *word, size_t length);
/* Never 0. */
uint32_t bulk_hash(const char *word, size_t length);
int bulk_slice_number(uint32_t hash);

/* Adds all slices of the filter for these hashes, which are in rising order. */
void bulk_filter_pack(struct buf *out, const uint32_t *hashes, size_t count);

/* What is left of a filter or of a shelf's row. */
struct bulk_slices {
    const unsigned char *bytes;
    size_t size;
};

/* Takes the next slice off `rest`. False at the end. */
bool bulk_next_slice(struct bulk_slices *rest, struct bulk_slices *slice);
bool bulk_slice_has(struct bulk_slices slice, uint32_t hash);
