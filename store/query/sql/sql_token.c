#include "store/query/sql/sql_token.h"

#include "store/util/text.h"

#include <string.h>
#include <strings.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *skip_space(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\n\f\r");
        if (text_starts_with(at, BYTE_ORDER_MARK)) {
            at += strlen(BYTE_ORDER_MARK);
        } else if (text_starts_with(at, "--")) {
            at += strcspn(at, "\n");
        } else if (text_starts_with(at, "/*")) {
            for (at += 2; *at && !text_starts_with(at, "*/");)
                at++;
            at += *at ? 2 : 0;
        } else {
            return at;
        }
    }
}

static const char *skip_quoted(const char *at)
{
    char closer = (char)(*at == '[' ? ']' : *at);
    for (at++; *at; at++)
        if (*at == closer && (closer == ']' || *++at != closer))
            return at + (closer == ']');
    return at;
}

static bool is_word_byte(char byte)
{
    return (byte & 0x80) || byte == '_' || byte == '$' || (byte >= '0' && byte <= '9') ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

struct sql_token sql_token_first(const char *sql)
{
    struct sql_token token = {.space = sql, .text = skip_space(sql)};
    const char *end = token.text;
    if (!*end) {
        token.kind = SQL_END;
    } else if (strchr("'\"`[", *end)) {
        token.kind = *end == '\'' ? SQL_STRING : SQL_QUOTED_NAME;
        end = skip_quoted(end);
    } else if (is_word_byte(*end)) {
        token.kind = SQL_WORD;
        while (is_word_byte(*end))
            end++;
    } else {
        token.kind = SQL_SYMBOL;
        end += text_starts_with(end, "::") || text_starts_with(end, "//") ? 2 : 1;
    }
    token.length = (size_t)(end - token.text);
    return token;
}

struct sql_token sql_token_after(struct sql_token token)
{
    return sql_token_first(token.text + token.length);
}

bool sql_token_is(struct sql_token token, const char *text)
{
    return strlen(text) == token.length && strncasecmp(token.text, text, token.length) == 0;
}

bool sql_token_is_one_of(struct sql_token token, const char *const choices[])
{
    while (*choices && !sql_token_is(token, *choices))
        choices++;
    return *choices != NULL;
}
