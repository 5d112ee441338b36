/* Tells whether two short texts say much the same, by the words that carry their meaning. */
#pragma once

#include "store/util/buf.h"
#include "store/util/map.h"

struct word_set {
    struct numbers hashes; /* sorted; without filler, negations or numbers */
    uint64_t numbers;      /* a hash of the numbers in it */
    bool is_negative;      /* it has a word such as "never" */
    bool is_cut;           /* the text was too long to read all of */
};

struct word_set word_set_of(const char *text, size_t length);
/* The share of `part`'s words that `whole` has too, from 0 to 1. */
double word_set_coverage(const struct word_set *part, const struct word_set *whole);
void word_set_release(struct word_set *words);

/* Adds the text's words, folded, each followed by a space. A mark that ends a clause is the word ",". */
void words_add_spaced(struct buf *out, const char *text, size_t length);
/* Adds at most `most` of the words that carry meaning, in ASCII and joined by hyphens. */
void words_add_slug(struct buf *out, const char *text, int most);

/* Zeroed is empty. */
struct clusters {
    LIST(struct word_set) founders;
    LIST(struct cluster_link) links;
    struct map newest_link;
};

/* The key, never 0, of the first text seen in this scope that has at least `share` of their words in common with it. */
uint64_t clusters_key(struct clusters *clusters, const struct word_set *words, uint64_t scope, double share);
void clusters_release(struct clusters *clusters);
