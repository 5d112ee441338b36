/* What search needs to know of a batch's words. It is worked out by the thread that reads the log, and shares nothing,
 * so that the writer has only to insert it. */
#pragma once

#include "store/record/history.h"

/* Some of a session's calls, and which words their bulk has (store/schema/bulk_filter.h). */
struct bulk_stretch {
    int first_call, last_call; /* from NO_CALL, where an edit belongs to no call */
    struct buf filter;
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

    /* The stretch that is still being added to. */
    int first_call, last_call;
    size_t bulk_bytes;
    uint32_t *hashes; /* of its words, with repeats, and as much room again to sort them in */
    size_t hash_count;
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
