/* The form of the index's table word_start, for the layer that writes it and the one that reads it.
 *
 * It tells which sessions have a word that starts so. Sessions take slots, 32 to a block, and a block has a few rows
 * for starts and a few for whole words. A row is an array of entries, in no order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    WORD_START_BYTES = 4,
    SLOTS_PER_BLOCK = 32,
    ROWS_OF_STARTS = 32,
    ROWS_PER_BLOCK = ROWS_OF_STARTS + 4
};

struct word_start {
    uint32_t bytes; /* of the folded word, the first one lowest */
    uint32_t slots; /* a bit for each session of the block */
};

static inline uint32_t word_start_bytes(const char *word, size_t length)
{
    uint32_t bytes = 0;
    for (size_t i = 0; i < length && i < WORD_START_BYTES; i++)
        bytes |= (uint32_t)(unsigned char)word[i] << 8 * i;
    return bytes;
}

/* Within a block. */
static inline int word_start_row(uint32_t bytes, bool whole)
{
    uint32_t spread = (uint32_t)(bytes * UINT64_C(0x9e3779b97f4a7c15) >> 40);
    return (int)(whole ? ROWS_OF_STARTS + spread % (ROWS_PER_BLOCK - ROWS_OF_STARTS) : spread % ROWS_OF_STARTS);
}

/* The same row of all blocks lies together, since a look-up reads it from each. */
static inline int64_t word_start_id(int row, int64_t block)
{
    return (int64_t)row << 32 | block;
}

static inline int64_t word_start_block(int64_t id)
{
    return id & UINT32_MAX;
}

/* A blob need not be aligned. */
static inline struct word_start word_start_at(const void *row, size_t offset)
{
    struct word_start entry;
    memcpy(&entry, (const char *)row + offset, sizeof entry);
    return entry;
}
