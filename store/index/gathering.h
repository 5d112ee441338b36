/* What search needs to know of a batch's words. It is worked out by the thread that reads the log, and shares nothing,
 * so that the writer has only to insert it. */
#pragma once

#include "store/record/history.h"

/* Some of a session's calls, and which words their bulk has (store/schema/bulk_filter.h). Edits that belong to no call
 * have stretches of their own, from NO_CALL to the stretch_turn_mark of the first turn that they may be in. */
struct bulk_stretch {
    int first_call, last_call;
    struct buf filter;
};

/* It falls as the turn rises, and so is never a call's number. */
static inline int stretch_turn_mark(int turn)
{
    return NO_CALL - (turn - NO_TURN);
}

/* One that is still being added to. */
struct open_stretch {
    int first_call, last_call;
    size_t bulk_bytes;
    uint32_t *hashes; /* of its words, with repeats, and as much room again to sort them in */
    size_t hash_count;
};

struct listed_word {
    uint64_t hash;
    uint32_t start, length;
};

/* Folded words, each once. */
struct gathered_words {
    struct buf text;
    LIST(struct listed_word) words;
};

/* Zeroed is empty. */
struct gathered {
    struct gathered_words words; /* of the batch's documents */
    int64_t prose_bytes;
    LIST(struct bulk_stretch) stretches;
    struct open_stretch of_calls, of_edits;
};

/* As the log is read. */
void gather_bulk(struct gathered *gathered, int call, const char *text);
/* When the batch is complete. */
void gather_batch(struct gathered *gathered, const struct history *batch);
/* The same as `words`, for one text. */
void gather_words_of_text(struct gathered_words *out, const char *text);
void gathered_words_release(struct gathered_words *set);
size_t gathered_size(const struct gathered *gathered);
void gathered_release(struct gathered *gathered);
