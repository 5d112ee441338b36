#include "store/schema/tokenizer.h"

#include "store/util/text.h"

#include <string.h>
#include <utf8proc.h>

/* Past this many parts it is base64 or the like, and their runs would only fill the index. */
enum {
    MOST_PARTS = 16,
    MOST_PARTS_WITH_RUNS = 5
};

enum character_class {
    SPACE,
    PUNCTUATION,
    ALONE,
    LOWER,
    UPPER,
    DIGIT,
    MARK,
};

struct word {
    char text[TOKEN_LONGEST_WORD];
    size_t length;
    int parts;
    size_t folded_at[MOST_PARTS + 1], source_at[MOST_PARTS + 1]; /* each part's start, then the word's end */
};

struct scanner {
    const char *text;
    size_t length;
    struct buf folded;
    token_handler *handler;
    void *context;
};

static bool stands_alone(int32_t character)
{
    return (character >= 0x2e80 && character <= 0x9fff) || (character >= 0xac00 && character <= 0xd7af) ||
           (character >= 0xf900 && character <= 0xfaff) || (character >= 0xff66 && character <= 0xff9f) ||
           (character >= 0x20000 && character <= 0x3ffff) || (character >= 0xe00 && character <= 0xeff);
}

static enum character_class classify_wide(int32_t character)
{
    switch (utf8proc_category(character)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LT:
        return UPPER;
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
        return stands_alone(character) ? ALONE : LOWER;
    case UTF8PROC_CATEGORY_ND:
        return DIGIT;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
        return character >= 0xfe00 && character <= 0xfe0f ? PUNCTUATION : MARK;
    case UTF8PROC_CATEGORY_SO:
        return (character >= 0x2600 && character <= 0x27bf) || character >= 0x1f000 ? ALONE : PUNCTUATION;
    case UTF8PROC_CATEGORY_ZS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return SPACE;
    default:
        return PUNCTUATION;
    }
}

static inline enum character_class classify(const struct scanner *scanner, size_t at, size_t *size)
{
    unsigned char byte = (unsigned char)scanner->text[at];
    *size = 1;
    if (byte >= 'a' && byte <= 'z')
        return LOWER;
    if (byte < 0x80)
        return byte <= ' '                  ? SPACE
               : byte >= 'A' && byte <= 'Z' ? UPPER
               : byte >= '0' && byte <= '9' ? DIGIT
                                            : PUNCTUATION;
    int32_t character;
    *size = text_decode(scanner->text + at, scanner->length - at, &character);
    return classify_wide(character);
}

static inline void add_character(struct scanner *scanner, struct word *word, size_t at, size_t size)
{
    if (size == 1) {
        if (word->length < sizeof word->text)
            word->text[word->length++] = (char)(scanner->text[at] | 0x20); /* digits have that bit already */
        return;
    }
    buf_truncate(&scanner->folded, 0);
    text_add_folded(&scanner->folded, scanner->text + at, size);
    if (word->length + scanner->folded.length <= sizeof word->text) {
        memcpy(word->text + word->length, scanner->folded.data, scanner->folded.length);
        word->length += scanner->folded.length;
    }
}

/* fooBar and utf8Decode break at the capital, HTTPServer before its last one, URLs not at all. */
static bool starts_part(const struct scanner *scanner, enum character_class before, size_t next)
{
    size_t size;
    return before == LOWER || before == DIGIT ||
           (before == UPPER && next + 1 < scanner->length && classify(scanner, next, &size) == LOWER &&
            next + size < scanner->length && classify(scanner, next + size, &size) == LOWER);
}

static size_t read_word(struct scanner *scanner, size_t at, struct word *word)
{
    word->folded_at[0] = 0;
    word->source_at[0] = at;
    word->parts = 1;
    size_t size, plain = 0;
    /* Most words are lower-case ASCII and nothing else. */
    for (size_t most = MIN(sizeof word->text, scanner->length - at);
         plain < most && scanner->text[at + plain] >= 'a' && scanner->text[at + plain] <= 'z'; plain++)
        word->text[plain] = scanner->text[at + plain];
    word->length = plain;
    at += plain;
    for (enum character_class before = plain ? LOWER : SPACE, class; at < scanner->length; at += size) {
        class = classify(scanner, at, &size);
        if (before != SPACE && class != MARK && (class <= ALONE || before == ALONE))
            break;
        if (class == UPPER && word->parts < MOST_PARTS && word->length < sizeof word->text &&
            word->length > word->folded_at[word->parts - 1] && starts_part(scanner, before, at + size)) {
            word->folded_at[word->parts] = word->length;
            word->source_at[word->parts++] = at;
        }
        add_character(scanner, word, at, size);
        before = class == MARK && before != SPACE ? before : class;
    }
    word->folded_at[word->parts] = word->length;
    word->source_at[word->parts] = at;
    return at;
}

static bool emit_run(const struct scanner *scanner, const struct word *word, int first, int end)
{
    struct token token = {word->text + word->folded_at[first], word->folded_at[end] - word->folded_at[first],
                          word->source_at[first], word->source_at[end], first > 0 || end < word->parts};
    return !token.length || scanner->handler(scanner->context, &token);
}

static bool emit_parts(const struct scanner *scanner, const struct word *word)
{
    int longest = word->parts <= MOST_PARTS_WITH_RUNS ? word->parts - 1 : 1;
    for (int first = 0; first < word->parts; first++)
        for (int end = first + 1; end <= MIN(word->parts, first + longest); end++)
            if (!emit_run(scanner, word, first, end))
                return false;
    return true;
}

/* One pair for each ending of the word before, so that `policy.ts` finds RetryPolicy.ts. */
static bool emit_pairs(const struct scanner *scanner, const struct word *before, const struct word *word)
{
    char pair[2 * TOKEN_LONGEST_WORD + 2];
    pair[0] = TOKEN_PAIR_MARK;
    for (int first = 0; first < (before->parts <= MOST_PARTS_WITH_RUNS ? before->parts : 1); first++) {
        size_t head = before->length - before->folded_at[first];
        memcpy(pair + 1, before->text + before->folded_at[first], head);
        pair[head + 1] = TOKEN_PAIR_MARK;
        memcpy(pair + head + 2, word->text, word->length);
        struct token token = {pair, head + 2 + word->length, before->source_at[first], word->source_at[word->parts],
                              true};
        if (!scanner->handler(scanner->context, &token))
            return false;
    }
    return true;
}

bool tokenize(const char *text, size_t length, enum token_forms forms, token_handler *handler, void *context)
{
    struct scanner scanner = {text, length, {0}, handler, context};
    struct word words[2], *word = &words[0], *before = NULL;
    bool going = true;
    for (size_t at = 0, size; going && at < length;) {
        enum character_class class = classify(&scanner, at, &size);
        if (class <= PUNCTUATION) {
            before = class == SPACE ? NULL : before;
            at += size;
            continue;
        }
        at = read_word(&scanner, at, word);
        if (!word->length)
            continue;
        going = emit_run(&scanner, word, 0, word->parts) &&
                (forms == TOKENS_WORDS || word->parts == 1 || emit_parts(&scanner, word)) &&
                (forms != TOKENS_WITH_PARTS_AND_PAIRS || !before || emit_pairs(&scanner, before, word));
        before = word;
        word = &words[word == &words[0]];
    }
    buf_release(&scanner.folded);
    return going;
}

typedef int fts_token_handler(void *context, int flags, const char *token, int length, int start, int end);

struct fts_call {
    fts_token_handler *handler;
    void *context;
    int result;
};

static bool pass_to_fts(void *context, const struct token *token)
{
    struct fts_call *call = context;
    call->result = call->handler(call->context, token->same_position ? FTS5_TOKEN_COLOCATED : 0, token->text,
                                 (int)token->length, (int)token->start, (int)token->end);
    return call->result == SQLITE_OK;
}

static int fts_create(void *unused, const char **arguments, int count, Fts5Tokenizer **out)
{
    static char stateless;
    (void)unused, (void)arguments, (void)count;
    *out = (Fts5Tokenizer *)&stateless;
    return SQLITE_OK;
}

static void fts_delete(Fts5Tokenizer *tokenizer)
{
    (void)tokenizer;
}

static int fts_tokenize(Fts5Tokenizer *tokenizer, void *context, int flags, const char *text, int length,
                        fts_token_handler *handler)
{
    (void)tokenizer;
    bool is_query = flags & FTS5_TOKENIZE_QUERY;
    if (is_query && length > 1 && *text == TOKEN_PAIR_MARK)
        return handler(context, 0, text + 1, length - 1, 0, length);
    struct fts_call call = {handler, context, SQLITE_OK};
    tokenize(text, (size_t)MAX(length, 0), is_query ? TOKENS_WORDS : TOKENS_WITH_PARTS_AND_PAIRS, pass_to_fts, &call);
    return call.result;
}

bool tokenizer_register(sqlite3 *db)
{
    static fts5_tokenizer methods = {fts_create, fts_delete, fts_tokenize};
    fts5_api *api = NULL;
    sqlite3_stmt *stmt = NULL;
    if (sqlite3_prepare_v2(db, "SELECT fts5(?1)", -1, &stmt, NULL) != SQLITE_OK)
        return false;
    sqlite3_bind_pointer(stmt, 1, (void *)&api, "fts5_api_ptr", NULL);
    sqlite3_step(stmt);
    sqlite3_finalize(stmt);
    return api && api->xCreateTokenizer(api, "daybook", NULL, &methods, NULL) == SQLITE_OK;
}
