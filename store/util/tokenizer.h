/* What a word is, for the index, the search box and highlighting alike.
 *
 * A word is a run of letters and digits, or one CJK character or emoji, without case or accents. At the same position
 * it is also known by its camelCase parts and their runs (withRetryPolicy: retry, retrypolicy, …). Where it follows
 * another word with no space between (src/a.c, retry_count, 登录) it is also known as the pair of the two, so that a
 * half-typed path needs a narrow prefix scan and not that of every word that starts with its last letter. */
#pragma once

#include "store/util/memory.h"

#include <sqlite3.h>

#define TOKEN_PAIR_MARK '\x1f'
#define TOKEN_WHOLE_MARK '\x1e'

enum {
    TOKEN_LONGEST_WORD = 64
}; /* bytes; a longer word is known by its start */

enum {
    TOKEN_LONGEST_START = 4
}; /* bytes */

enum token_forms {
    TOKENS_WORDS,
    TOKENS_WITH_PARTS,
    TOKENS_WITH_PARTS_AND_PAIRS,
};

struct token {
    const char *text; /* folded, not terminated */
    size_t length;
    size_t start, end;  /* of the bytes that it stands for */
    bool same_position; /* another name for the word before it */
};

/* Return false to stop. */
typedef bool token_handler(void *context, const struct token *token);
/* False if the handler stopped it. */
bool tokenize(const char *text, size_t length, enum token_forms forms, token_handler *handler, void *context);

/* Registers two tokenizers with FTS5. `daybook` gives all forms. `daybook starts` gives, once each, the starts of the
 * words and parts up to TOKEN_LONGEST_START, and those that are no longer than that with TOKEN_WHOLE_MARK after them.
 * In a query, a string that starts with TOKEN_PAIR_MARK is taken as one finished token. */
bool tokenizer_register(sqlite3 *db);
