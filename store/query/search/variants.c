#include "store/query/search/variants.h"

#include "store/query/search/spelling.h"
#include "store/query/search/stemmer.h"
#include "store/record/git_names.h"
#include "store/schema/tokenizer.h"
#include "store/util/bytes.h"
#include "store/util/text.h"

#include <string.h>

/* Lengths are in bytes. */
enum {
    MOST_VARIANTS = 12,
    MOST_ENDING_SO = 40,
    MOST_WORDS_STEMMED = 3000,
    LONGEST_ENDING = 8,
    SHORTEST_STEMMED = 3,
    SHORTEST_ROOT = 4,
    LONGEST_DERIVATION = 3,
    SHORTEST_MIDDLE = 4,
    SHORTEST_END = 3,
    SHORTEST_HASH = 7
};

/* How remote a candidate is: else its length. */
enum {
    ONE_SLIP = 1,
    TWO_SLIPS = 1000
};

struct candidate {
    const char *word;
    size_t remoteness;
};

struct variant_finder {
    struct search *search;
    const char *word;
    size_t length;
    LIST(struct candidate) candidates;
    struct map seen;
    struct arena arena;
};

static void add_candidate(struct variant_finder *finder, const char *word, size_t length, size_t remoteness)
{
    bool is_itself = length == finder->length && memcmp(word, finder->word, length) == 0;
    if (!is_itself && map_add(&finder->seen, hash_bytes(word, length, 0)))
        LIST_ADD(finder->candidates, (struct candidate){arena_strndup(&finder->arena, word, length), remoteness});
}

static bool is_plain_word(const char *word)
{
    return !word[strspn(word, "abcdefghijklmnopqrstuvwxyz")];
}

/* One stem is the other with a few letters more: pars and parser, quick and quickli. */
static bool are_related(const char *stem, const char *other)
{
    size_t shorter = MIN(strlen(stem), strlen(other)), longer = MAX(strlen(stem), strlen(other));
    return shorter >= SHORTEST_ROOT && longer > shorter && longer - shorter <= LONGEST_DERIVATION &&
           memcmp(stem, other, shorter) == 0;
}

/* What all words of a stem start with. A stem's last letter is not always theirs: happi, make. */
static size_t sure_start(const char *stem, enum variant_kind kind)
{
    size_t length = strlen(stem);
    if (kind == VARIANT_RELATED)
        return MIN(length, MAX(length, SHORTEST_ROOT + LONGEST_DERIVATION) - LONGEST_DERIVATION);
    return length > 2 && strchr("eiy", stem[length - 1]) ? length - 1 : length;
}

static void find_by_stem(struct variant_finder *finder, enum variant_kind kind)
{
    static const char STARTING_SO[] =
        "SELECT text FROM word WHERE text >= ?1 AND text < ?1 || '~' AND length(text) <= ?2 LIMIT ?3";
    struct search *search = finder->search;
    if (finder->length < SHORTEST_STEMMED || !is_plain_word(finder->word))
        return;
    struct stemmer *stemmer = stemmer_new(search->query);
    if (!stemmer) {
        error_set(&search->failure, ERROR_FAILED, "cannot start SQLite's stemmer");
        return;
    }
    const char *stem = arena_strdup(&finder->arena, stemmer_stem(stemmer, finder->word));
    if (kind == VARIANT_SAME_STEM || strlen(stem) >= SHORTEST_ROOT) {
        const char *start = arena_strndup(&finder->arena, stem, sure_start(stem, kind));
        struct stmt *words = search_select(search, STARTING_SO,
                                           VALUES(start, (int)strlen(stem) + LONGEST_ENDING, (int)MOST_WORDS_STEMMED));
        while (stmt_next(words)) {
            const char *word = text_or(stmt_text(words, 0), ""), *its_stem = stemmer_stem(stemmer, word);
            if (is_plain_word(word) &&
                (kind == VARIANT_SAME_STEM ? text_equal(stem, its_stem) : are_related(stem, its_stem)))
                add_candidate(finder, word, strlen(word), strlen(word));
        }
        search_done(search, words);
    }
    stemmer_free(stemmer);
}

typedef void word_handler(struct variant_finder *finder, const char *word, size_t length);

static void scan_page(struct variant_finder *finder, const char *page, size_t size, const char *piece,
                      word_handler *handler)
{
    const char *end = page + size;
    for (const char *at = page; (at = bytes_find(at, (size_t)(end - at), piece, strlen(piece)));) {
        const char *start = at + (*at == '\n');
        while (start > page && start[-1] != '\n')
            start--;
        for (at = start; at < end && *at != '\n';)
            at++;
        handler(finder, start, (size_t)(at - start));
    }
}

static void take_if_misspelled(struct variant_finder *finder, const char *word, size_t length)
{
    int slips = spelling_slips(finder->word, finder->length, word, length);
    if (slips > 0)
        add_candidate(finder, word, length, slips == 1 ? ONE_SLIP : TWO_SLIPS);
}

static void take_if_inside(struct variant_finder *finder, const char *word, size_t length)
{
    if (memcmp(word, finder->word, finder->length) != 0)
        add_candidate(finder, word, length, length);
}

/* In one pass over the list: the words that have `inside`, and the misspellings among those that have one of the
 * `pieces`. A line feed stands for a word's edge. */
static void scan_word_list(struct variant_finder *finder, const char *inside, const struct strings *pieces)
{
    struct stmt *pages = search_select(finder->search, "SELECT CAST(words AS BLOB) FROM word_page", NO_VALUES);
    while (stmt_next(pages)) {
        const char *page = stmt_blob(pages, 0);
        size_t size = stmt_length(pages, 0);
        LIST_EACH (const char *const, piece, *pieces)
            scan_page(finder, page, size, *piece, take_if_misspelled);
        scan_page(finder, page, size, inside, take_if_inside);
    }
    search_done(finder->search, pages);
}

static void find_lookalikes(struct variant_finder *finder)
{
    struct strings pieces = {0};
    spelling_add_pieces(finder->word, &finder->arena, &pieces);
    scan_word_list(finder, finder->word, &pieces);
    LIST_RELEASE(pieces);
}

static void find_short_hashes(struct variant_finder *finder)
{
    static const char ITS_STARTS[] =
        "SELECT text FROM word WHERE text >= substr(?1, 1, ?2) AND text < ?1 AND text = substr(?1, 1, length(text))";
    struct stmt *starts = search_select(finder->search, ITS_STARTS, VALUES(finder->word, (int)SHORTEST_HASH));
    while (stmt_next(starts)) {
        const char *start = text_or(stmt_text(starts, 0), "");
        add_candidate(finder, start, strlen(start), finder->length - strlen(start));
    }
    search_done(finder->search, starts);
}

static void find_candidates(struct variant_finder *finder, enum variant_kind kind)
{
    if (kind == VARIANT_SAME_STEM || kind == VARIANT_RELATED)
        find_by_stem(finder, kind);
    else if (kind == VARIANT_LOOKALIKE && finder->length >= SHORTEST_MIDDLE)
        find_lookalikes(finder);
    else if (kind == VARIANT_ENDING_SO && finder->length >= SHORTEST_END)
        scan_word_list(finder, arena_printf(&finder->arena, "%s\n", finder->word), &(struct strings){0});
    else if (kind == VARIANT_SHORT_HASH && git_is_commit_hash(finder->word))
        find_short_hashes(finder);
}

static int by_remoteness(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->remoteness != b->remoteness)
        return COMPARE(a->remoteness, b->remoteness);
    return strcmp(a->word, b->word);
}

/* The closest candidates, each with its NUL, and one more NUL at the end. */
static void pack_variants(struct variant_finder *finder, enum variant_kind kind, struct buf *out)
{
    LIST_SORT(finder->candidates, by_remoteness);
    size_t most = kind == VARIANT_ENDING_SO ? MOST_ENDING_SO : MOST_VARIANTS;
    for (size_t i = 0; i < MIN(finder->candidates.count, most); i++) {
        const struct candidate *candidate = &finder->candidates.items[i];
        /* Two slips are only believed where nothing closer is found. */
        if (candidate->remoteness == TWO_SLIPS && finder->candidates.items[0].remoteness < TWO_SLIPS)
            break;
        buf_add(out, candidate->word, strlen(candidate->word) + 1);
    }
    buf_putc(out, '\0');
}

struct strings variants_of(struct search *search, const char *word, enum variant_kind kind)
{
    uint64_t key = hash_mix(kind, hash_text(word));
    const char *packed = search_cache_get(search->cache, CACHED_VARIANTS, key);
    if (!packed && !search_failed(search)) {
        struct variant_finder finder = {.search = search, .word = word, .length = strlen(word)};
        struct buf found = {0};
        find_candidates(&finder, kind);
        pack_variants(&finder, kind, &found);
        if (!search_failed(search))
            packed = search_cache_put(search->cache, CACHED_VARIANTS, key, found.data, found.length);
        buf_release(&found);
        LIST_RELEASE(finder.candidates);
        map_release(&finder.seen);
        arena_release(&finder.arena);
    }
    struct strings variants = {0};
    for (; packed && *packed; packed += strlen(packed) + 1)
        LIST_ADD(variants, packed);
    return variants;
}
