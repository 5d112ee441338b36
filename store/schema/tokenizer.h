/* What a word is, for the index, the search box and highlighting alike.
 *
 * A word is a run of letters and digits, or one CJK character or emoji, without case or accents. At the same position
 * it is also known by its camelCase parts and their runs (withRetryPolicy: retry, retrypolicy, …). Where it follows
 * another word with no space between (src/a.c, retry_count, 登录) it is also known as the pair of the two, so that a
 * half-typed path needs a narrow prefix scan and not that of every word that starts with its last letter. */
#pragma once

#include "store/util/memory.h"

#include <sqlite3.h>

/* Before each word of a pair, so that a scan for a word's prefix meets no pairs. */
#define TOKEN_PAIR_MARK '\x1f'

enum {
    TOKEN_LONGEST_WORD = 64 /* bytes; a longer word is known by its start */
};

enum token_forms {
    TOKENS_WORDS,
    TOKENS_WITH_SINGLE_PARTS, /* but not their runs */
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

/* Registers the tokenizer `daybook` with FTS5, which gives all forms.
 * In a query, a string that starts with TOKEN_PAIR_MARK is taken as one finished token. */
bool tokenizer_register(sqlite3 *db);
/* NULL if this SQLite has no FTS5. */
fts5_api *tokenizer_fts_api(sqlite3 *db);
