/* What one term asks of the index, and of a single path, ref or name. */
#pragma once

#include "store/query/search/pattern.h"

/* Equal for terms that the index answers alike. */
uint64_t term_hash(const struct term *term);
/* The query to search_index for a text term. The caller frees it. */
NEVER_NULL char *term_expression(const struct term *term);
/* For a text term: false for a phrase, and for words that are joined. */
bool term_is_one_word(const struct term *term);
/* True if word_start answers for it. */
bool term_is_short(const struct term *term);
/* Adds a text term's folded words, those of its pairs each once. The arena owns them. */
void term_add_words(const struct term *term, struct arena *arena, struct strings *out);

/* Adds what a `file:` term looks for in a folded path. */
void term_add_path(struct buf *out, const struct term *term);
/* Whether a `ref:` term names this ref. */
bool term_names_ref(const struct term *term, const char *value, const char *url);
/* Where a text term, negated or not, first stands in the text, which may be NULL. Zeroed if it does not. */
struct span term_find(const struct term *term, const char *text);
bool term_is_in(const struct term *term, const char *text);
/* Whether it is long enough to be meant as the start of a session's id. */
bool term_may_be_id(const struct term *term);
bool term_starts_id(const struct term *term, const char *id);

/* Of a text term: its last token, or the second word of that if it is a pair. */
const char *term_last_word(const struct term *term);
struct term term_with_last_word(const struct term *term, const char *word, size_t length, struct arena *arena);
/* How many bytes of whole characters both start with. */
size_t words_shared_start(const char *word, const char *other);
