/* What search needs to know of a batch's words. It is worked out by the thread that reads the log, and shares nothing,
 * so that the writer has only to insert it. */
#pragma once

#include "store/record/history.h"

/* Some of a session's calls, and which words their bulk has (store/schema/bulk_filter.h). */
struct bulk_stretch {
    int first_call, last_call; /* from NO_CALL, where an edit belongs to no call */
    struct buf filter;
};

/* Zeroed is empty. */
struct gathered {
    struct buf words; /* of the batch's documents, folded, each once and with a line feed after it */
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
void gather_words_of_text(struct buf *out, const char *text);
size_t gathered_size(const struct gathered *gathered);
void gathered_release(struct gathered *gathered);
