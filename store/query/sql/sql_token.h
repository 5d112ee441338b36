/* Splits SQL where SQLite does, so that a keyword in a string, a quoted name or a comment is not taken for one. */
#pragma once

#include "store/util/memory.h"

enum sql_token_kind {
    SQL_END,
    SQL_WORD, /* a keyword, name or number */
    SQL_QUOTED_NAME,
    SQL_STRING,
    SQL_SYMBOL, /* one character, or :: or // */
};

struct sql_token {
    enum sql_token_kind kind;
    const char *text; /* with its quotes; not terminated */
    size_t length;
    const char *space; /* where the white space and comments before it start */
};

struct sql_token sql_token_first(const char *sql);
struct sql_token sql_token_after(struct sql_token token);
/* Without regard to case. */
bool sql_token_is(struct sql_token token, const char *text);
bool sql_token_is_one_of(struct sql_token token, const char *const choices[]); /* `choices` ends with NULL */
