/* Made-up text with the statistics of real text: Zipf's law over words, identifiers and CJK. */
#pragma once

#include "store/util/arena.h"

struct vocabulary {
    struct arena arena;
    struct strings words; /* commonest first */
    uint64_t random;
};

void vocabulary_init(struct vocabulary *vocabulary, uint64_t seed);
void vocabulary_release(struct vocabulary *vocabulary);
/* Each replaces what `out` held, and returns its text. */
const char *vocabulary_prose(struct vocabulary *vocabulary, size_t bytes, struct buf *out);
const char *vocabulary_code(struct vocabulary *vocabulary, size_t bytes, struct buf *out);
const char *vocabulary_path(struct vocabulary *vocabulary, struct buf *out);
/* A log-normal size. */
size_t vocabulary_size(struct vocabulary *vocabulary, double median, double sigma);
