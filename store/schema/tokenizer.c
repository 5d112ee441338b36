#include "store/schema/tokenizer.h"

#include "store/util/lanes.h"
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
    ALONE, /* a word by itself */
    LOWER,
    UPPER,
    DIGIT,
    MARK, /* part of the character before it */
};

struct word {
    char text[TOKEN_LONGEST_WORD + LANES];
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

static bool is_within(int32_t character, int32_t first, int32_t last)
{
    return character >= first && character <= last;
}

/* Scripts that are written without spaces have a word for each character. A Korean syllable may also be spelled as a
 * consonant and the letters that follow it, and is then the same word. */
static enum character_class classify_caseless_letter(int32_t character)
{
    static const struct {
        int32_t first, last;
        enum character_class class;
    } RANGES[] = {
        {0x2e80, 0x9fff, ALONE},   /* kana and ideographs */
        {0xf900, 0xfaff, ALONE},   /* compatibility ideographs */
        {0x20000, 0x3ffff, ALONE}, /* rare ideographs */
        {0xff66, 0xff9f, ALONE},   /* half-width kana */
        {0x0e00, 0x0eff, ALONE},   /* Thai and Lao */
        {0xac00, 0xd7af, ALONE},   /* Korean syllables */
        {0x1100, 0x115f, ALONE},   /* their leading consonants */
        {0x1160, 0x11ff, MARK},    /* their vowels and final consonants */
    };
    for (size_t i = 0; i < COUNT_OF(RANGES); i++)
        if (is_within(character, RANGES[i].first, RANGES[i].last))
            return RANGES[i].class;
    return LOWER;
}

static bool is_variation_selector(int32_t character)
{
    return is_within(character, 0xfe00, 0xfe0f);
}

static bool is_emoji(int32_t symbol)
{
    return is_within(symbol, 0x2600, 0x27bf) || symbol >= 0x1f000;
}

/* They are most of CJK text, and have no other case or form. */
static bool is_common_ideograph(int32_t character)
{
    return is_within(character, 0x4e00, 0x9fa5);
}

static enum character_class classify_wide(int32_t character)
{
    switch (utf8proc_category(character)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LT:
        return UPPER;
    case UTF8PROC_CATEGORY_LL:
        return LOWER;
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
        return classify_caseless_letter(character);
    case UTF8PROC_CATEGORY_ND:
        return DIGIT;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
        return is_variation_selector(character) ? PUNCTUATION : MARK;
    case UTF8PROC_CATEGORY_SO:
        return is_emoji(character) ? ALONE : PUNCTUATION;
    case UTF8PROC_CATEGORY_ZS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return SPACE;
    default:
        return PUNCTUATION;
    }
}

static inline enum character_class classify_ascii(unsigned char byte)
{
    if (byte <= ' ')
        return SPACE;
    if (byte >= 'a' && byte <= 'z')
        return LOWER;
    if (byte >= 'A' && byte <= 'Z')
        return UPPER;
    if (byte >= '0' && byte <= '9')
        return DIGIT;
    return PUNCTUATION;
}

/* The bytes that it takes, if one is there. */
static inline size_t common_ideograph_at(const struct scanner *scanner, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)scanner->text + at;
    if (scanner->length - at < 3 || (bytes[0] & 0xf0) != 0xe0 || (bytes[1] & 0xc0) != 0x80 || (bytes[2] & 0xc0) != 0x80)
        return 0;
    return is_common_ideograph((bytes[0] & 0x0f) << 12 | (bytes[1] & 0x3f) << 6 | (bytes[2] & 0x3f)) ? 3 : 0;
}

static inline enum character_class classify(const struct scanner *scanner, size_t at, size_t *size)
{
    unsigned char byte = (unsigned char)scanner->text[at];
    *size = 1;
    if (byte < 0x80)
        return classify_ascii(byte);
    if ((*size = common_ideograph_at(scanner, at)))
        return ALONE;
    int32_t character;
    *size = text_decode(scanner->text + at, scanner->length - at, &character);
    return classify_wide(character);
}

static inline void add_bytes(struct word *word, const char *bytes, size_t length)
{
    if (word->length + length <= TOKEN_LONGEST_WORD) {
        memcpy(word->text + word->length, bytes, length);
        word->length += length;
    }
}

static inline void add_character(struct scanner *scanner, struct word *word, size_t at, size_t size)
{
    if (size == 1) {
        add_bytes(word, &(char){(char)(scanner->text[at] | 0x20)}, 1); /* digits have that bit already */
    } else if (common_ideograph_at(scanner, at)) {
        add_bytes(word, scanner->text + at, 3);
    } else {
        buf_truncate(&scanner->folded, 0);
        text_add_folded(&scanner->folded, scanner->text + at, size);
        add_bytes(word, scanner->folded.data, scanner->folded.length);
    }
}

/* Whether a capital begins a part: fooBar and utf8Decode break at theirs, HTTPServer at its last, URLs not at all. */
static bool starts_part(const struct scanner *scanner, enum character_class before, size_t next)
{
    if (before != UPPER)
        return before == LOWER || before == DIGIT;
    for (int letters = 0; letters < 2; letters++) {
        size_t size;
        if (next >= scanner->length || classify(scanner, next, &size) != LOWER)
            return false;
        next += size;
    }
    return true;
}

static bool has_room_for_part(const struct word *word)
{
    return word->parts < MOST_PARTS && word->length < TOKEN_LONGEST_WORD &&
           word->length > word->folded_at[word->parts - 1];
}

/* `before` is SPACE at a word's first character. */
static bool ends_word(enum character_class before, enum character_class class)
{
    if (before == SPACE || class == MARK)
        return false;
    return before == ALONE || class == ALONE || class == SPACE || class == PUNCTUATION;
}

static inline lanes lanes_at(const struct scanner *scanner, size_t at)
{
    return lanes_load(scanner->text + at, scanner->text + scanner->length);
}

static inline lanes are_plain(lanes bytes)
{
    return ((bytes >= 'a') & (bytes <= 'z')) | ((bytes >= '0') & (bytes <= '9'));
}

/* Capitals, and all that is not ASCII. */
static inline lanes need_thought(lanes bytes)
{
    return ((bytes >= 'A') & (bytes <= 'Z')) | (bytes < 0);
}

/* Lower-case ASCII and digits need no more than copying. Gives how many it took. */
static inline size_t add_plain_run(const struct scanner *scanner, size_t at, struct word *word)
{
    lanes bytes = lanes_at(scanner, at);
    size_t length = lanes_first(~are_plain(bytes));
    memcpy(word->text + word->length, &bytes, LANES);
    word->length = MIN(word->length + length, TOKEN_LONGEST_WORD);
    return length;
}

static void read_word(struct scanner *scanner, size_t at, struct word *word)
{
    word->folded_at[0] = 0;
    word->source_at[0] = at;
    word->parts = 1;
    word->length = 0;
    enum character_class before = SPACE;
    for (size_t size; at < scanner->length; at += size) {
        if (before != ALONE && (size = add_plain_run(scanner, at, word))) {
            before = classify_ascii((unsigned char)scanner->text[at + size - 1]);
            if ((at += size) == scanner->length)
                break;
        }
        enum character_class class = classify(scanner, at, &size);
        if (ends_word(before, class))
            break;
        if (class == UPPER && has_room_for_part(word) && starts_part(scanner, before, at + size)) {
            word->folded_at[word->parts] = word->length;
            word->source_at[word->parts++] = at;
        }
        add_character(scanner, word, at, size);
        if (class != MARK || before == SPACE)
            before = class;
    }
    word->folded_at[word->parts] = word->length;
    word->source_at[word->parts] = at;
}

/* The word's parts from `first` up to `end`, as one token. */
static inline bool emit_run(const struct scanner *scanner, const struct word *word, int first, int end)
{
    struct token token = {word->text + word->folded_at[first], word->folded_at[end] - word->folded_at[first],
                          word->source_at[first], word->source_at[end], first > 0 || end < word->parts};
    return !token.length || scanner->handler(scanner->context, &token);
}

static bool emit_parts(const struct scanner *scanner, const struct word *word, enum token_forms forms)
{
    bool with_runs = forms != TOKENS_WITH_SINGLE_PARTS && word->parts <= MOST_PARTS_WITH_RUNS;
    int longest = with_runs ? word->parts - 1 : 1;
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
    int endings = before->parts <= MOST_PARTS_WITH_RUNS ? before->parts : 1;
    for (int first = 0; first < endings; first++) {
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

/* `before` is the word that this one follows with no space between, or NULL. */
static inline bool emit_forms(const struct scanner *scanner, const struct word *before, const struct word *word,
                              enum token_forms forms)
{
    if (!emit_run(scanner, word, 0, word->parts))
        return false;
    if (forms != TOKENS_WORDS && word->parts > 1 && !emit_parts(scanner, word, forms))
        return false;
    return forms != TOKENS_WITH_PARTS_AND_PAIRS || !before || emit_pairs(scanner, before, word);
}

/* Most words are short, plain and followed by ASCII, and these are taken without a branch on their letters. */
static inline bool read_plain_word(const struct scanner *scanner, size_t at, struct word *word)
{
    lanes bytes = lanes_at(scanner, at);
    size_t length = lanes_first(~are_plain(bytes));
    if ((lanes_bits(need_thought(bytes)) | 1U << LANES) >> length & 1)
        return false;
    memcpy(word->text, &bytes, LANES);
    word->parts = 1;
    word->folded_at[0] = 0;
    word->folded_at[1] = word->length = length;
    word->source_at[0] = at;
    word->source_at[1] = at + length;
    return true;
}

bool tokenize(const char *text, size_t length, enum token_forms forms, token_handler *handler, void *context)
{
    struct scanner scanner = {text, length, {0}, handler, context};
    struct word words[2], *before = NULL;
    int turn = 0; /* the two take turns at being the word and the one before it */
    bool going = true;
    for (size_t at = 0, size; going && at < length;) {
        lanes bytes = lanes_at(&scanner, at);
        size_t gap = lanes_first(are_plain(bytes) | need_thought(bytes));
        before = lanes_first(bytes <= ' ') < gap ? NULL : before;
        at += gap;
        if (gap == LANES)
            continue;
        struct word *word = &words[turn];
        if (!read_plain_word(&scanner, at, word)) {
            enum character_class class = classify(&scanner, at, &size);
            before = class == SPACE ? NULL : before;
            if (class == SPACE || class == PUNCTUATION) {
                at += size;
                continue;
            }
            read_word(&scanner, at, word);
        }
        at = word->source_at[word->parts];
        if (!word->length)
            continue;
        going = emit_forms(&scanner, before, word, forms);
        before = word;
        turn = !turn;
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

fts5_api *tokenizer_fts_api(sqlite3 *db)
{
    fts5_api *api = NULL;
    sqlite3_stmt *stmt = NULL;
    if (sqlite3_prepare_v2(db, "SELECT fts5(?1)", -1, &stmt, NULL) != SQLITE_OK)
        return NULL;
    sqlite3_bind_pointer(stmt, 1, (void *)&api, "fts5_api_ptr", NULL);
    sqlite3_step(stmt);
    sqlite3_finalize(stmt);
    return api;
}

bool tokenizer_register(sqlite3 *db)
{
    static fts5_tokenizer methods = {fts_create, fts_delete, fts_tokenize};
    fts5_api *api = tokenizer_fts_api(db);
    return api && api->xCreateTokenizer(api, "daybook", NULL, &methods, NULL) == SQLITE_OK;
}
