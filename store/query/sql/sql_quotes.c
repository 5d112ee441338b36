#include "store/query/sql/sql_quotes.h"

#include "store/record/secrets.h"
#include "store/schema/tokenizer.h"
#include "store/util/text.h"

enum {
    LONGEST_SNIPPET = 64 /* tokens, as in FTS5 */
};

struct quoted_token {
    size_t start, end;
    uint64_t phrases;       /* a bit for each that matches here */
    bool continues_a_match; /* of the token before */
};

struct quotation {
    const char *text;
    size_t length;
    LIST(struct quoted_token) tokens;
    struct secrets secrets;
    const char *open, *close, *ellipsis;
};

static int add_token(void *context, int flags, const char *token, int length, int start, int end)
{
    (void)token, (void)length;
    struct quotation *quotation = context;
    if (!(flags & FTS5_TOKEN_COLOCATED))
        LIST_ADD(quotation->tokens, (struct quoted_token){(size_t)start, (size_t)end, 0, false});
    return SQLITE_OK;
}

static int read_document(const Fts5ExtensionApi *api, Fts5Context *row, int column, struct quotation *out)
{
    const char *text = NULL;
    int length = 0, matches = 0, code = api->xColumnText(row, column, &text, &length);
    if (code != SQLITE_OK || !text)
        return code;
    out->text = text;
    out->length = (size_t)length;
    secrets_find(text, &out->secrets);
    code = api->xTokenize(row, text, length, out, add_token);
    code = code ? code : api->xInstCount(row, &matches);
    for (int i = 0; code == SQLITE_OK && i < matches; i++) {
        int phrase, in_column, first;
        code = api->xInst(row, i, &phrase, &in_column, &first);
        int size = code == SQLITE_OK && in_column == column ? api->xPhraseSize(row, phrase) : 0;
        for (int step = 0; step < size && (size_t)first + (size_t)step < out->tokens.count; step++) {
            out->tokens.items[first + step].phrases |= UINT64_C(1) << phrase % 64;
            out->tokens.items[first + step].continues_a_match |= step > 0;
        }
    }
    return code;
}

/* The first token of the earliest stretch that has the most phrases, with its matches in the middle. */
static size_t choose_stretch(const struct quotation *quotation, size_t width)
{
    size_t count = quotation->tokens.count, best = 0;
    int most = 0;
    for (size_t first = 0; width < count && first < count; first++) {
        uint64_t phrases = 0;
        size_t last = first;
        for (size_t i = first; quotation->tokens.items[first].phrases && i < MIN(first + width, count); i++) {
            phrases |= quotation->tokens.items[i].phrases;
            last = quotation->tokens.items[i].phrases ? i : last;
        }
        if (__builtin_popcountll(phrases) <= most)
            continue;
        most = __builtin_popcountll(phrases);
        best = MIN(first - MIN(first, (width - (last - first + 1)) / 2), count - width);
    }
    return best;
}

/* Where the text has been written up to, and the first secret that is not all behind that. */
struct quote_cursor {
    size_t offset, secret;
};

static void add_up_to(struct buf *out, const struct quotation *quotation, struct quote_cursor *cursor, size_t end)
{
    while (cursor->offset < end) {
        const struct secret *secret =
            cursor->secret < quotation->secrets.count ? &quotation->secrets.items[cursor->secret] : NULL;
        if (secret && secret->start <= cursor->offset) {
            buf_puts(out, secret->end > cursor->offset ? MASK : "");
            cursor->offset = MAX(cursor->offset, secret->end);
            cursor->secret++;
            continue;
        }
        size_t stop = secret ? MIN(secret->start, end) : end;
        buf_add(out, quotation->text + cursor->offset, stop - cursor->offset);
        cursor->offset = stop;
    }
}

static void add_quotation(struct buf *out, const struct quotation *quotation, size_t width)
{
    const struct quoted_token *tokens = quotation->tokens.items;
    size_t count = quotation->tokens.count, first = choose_stretch(quotation, width), end = MIN(first + width, count);
    struct quote_cursor cursor = {first ? tokens[first].start : 0, 0};
    buf_puts(out, first ? quotation->ellipsis : "");
    for (size_t i = first; i < end; i++) {
        if (!tokens[i].phrases)
            continue;
        size_t start = tokens[i].start;
        while (i + 1 < end && tokens[i + 1].continues_a_match)
            i++;
        add_up_to(out, quotation, &cursor, start);
        if (cursor.offset >= tokens[i].end) /* the match is inside a secret */
            continue;
        buf_puts(out, quotation->open);
        add_up_to(out, quotation, &cursor, tokens[i].end);
        buf_puts(out, quotation->close);
    }
    add_up_to(out, quotation, &cursor, end < count ? tokens[end - 1].end : quotation->length);
    buf_puts(out, end < count ? quotation->ellipsis : "");
}

/* snippet(table, column, open, close, ellipsis, tokens), or highlight(table, column, open, close). */
static void quote(const Fts5ExtensionApi *api, Fts5Context *row, sqlite3_context *context, int count,
                  sqlite3_value **values)
{
    bool is_snippet = api->xUserData(row) != NULL;
    if (count != (is_snippet ? 5 : 3)) {
        sqlite3_result_error(context,
                             is_snippet ? "wrong number of arguments to function snippet()"
                                        : "wrong number of arguments to function highlight()",
                             -1);
        return;
    }
    struct quotation quotation = {.open = (const char *)sqlite3_value_text(values[1]),
                                  .close = (const char *)sqlite3_value_text(values[2]),
                                  .ellipsis = is_snippet ? (const char *)sqlite3_value_text(values[3]) : ""};
    int code = read_document(api, row, MAX(sqlite3_value_int(values[0]), 0), &quotation); /* only 0 is searched */
    if (code != SQLITE_OK) {
        sqlite3_result_error_code(context, code);
    } else if (quotation.text) {
        struct buf out = {0};
        int width = is_snippet ? MIN(MAX(sqlite3_value_int(values[4]), 1), LONGEST_SNIPPET) : 0;
        add_quotation(&out, &quotation, is_snippet ? (size_t)width : quotation.tokens.count);
        sqlite3_result_text(context, buf_detach(&out), -1, free);
    }
    LIST_RELEASE(quotation.tokens);
    LIST_RELEASE(quotation.secrets);
}

bool sql_define_masked_quotes(sqlite3 *db)
{
    fts5_api *api = tokenizer_fts_api(db);
    return api && api->xCreateFunction(api, "snippet", api, quote, NULL) == SQLITE_OK &&
           api->xCreateFunction(api, "highlight", NULL, quote, NULL) == SQLITE_OK;
}
