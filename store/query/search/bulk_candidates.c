#include "store/query/search/bulk_candidates.h"

#include "store/query/search/clues.h"
#include "store/query/search/terms.h"
#include "store/schema/bulk_filter.h"
#include "store/schema/tokenizer.h"

#include <string.h>

enum {
    MOST_DEMANDS_LOOKED_UP = 8,
    WORDS_OF_A_MESSAGE = 3, /* so many in a row are a line that was pasted, and may be cut anywhere */
    /* A word is rare with fewer sessions than this in text, and with no more stretches than that in bulk. */
    FEW_TEXT_SESSIONS = 3,
    FEW_STRETCHES = 20
};

/* A set of stretches is a bit for each id. NULL is the set of a word that the filters cannot speak of. */
struct stretch_sets {
    struct search *search;
    size_t size; /* of one, in bytes */
};

struct stretch_row {
    int64_t session; /* 0 in a place that is not taken */
    int first_call, last_call;
};

static struct stretch_sets stretch_sets_of(struct search *search)
{
    struct stmt *last = search_select(search, "SELECT max(id) FROM bulk_shelf", NO_VALUES);
    size_t shelves = stmt_next(last) ? (size_t)stmt_int(last, 0) / BULK_SLICES + 1 : 1;
    search_done(search, last);
    return (struct stretch_sets){search, shelves * STRETCHES_PER_SHELF / 8};
}

static uint8_t *new_set(const struct stretch_sets *sets)
{
    return arena_alloc(&sets->search->arena, sets->size);
}

static bool set_has(const uint8_t *set, size_t id)
{
    return set[id / 8] >> id % 8 & 1;
}

static const uint8_t *both(const struct stretch_sets *sets, const uint8_t *a, const uint8_t *b)
{
    if (!a || !b)
        return a ? a : b;
    uint8_t *set = new_set(sets);
    for (size_t i = 0; i < sets->size; i++)
        set[i] = a[i] & b[i];
    return set;
}

static const uint8_t *either(const struct stretch_sets *sets, const uint8_t *a, const uint8_t *b)
{
    if (!a || !b)
        return a ? a : b;
    uint8_t *set = new_set(sets);
    for (size_t i = 0; i < sets->size; i++)
        set[i] = a[i] | b[i];
    return set;
}

/* The first id from this one on that is in the set, or SIZE_MAX. */
static size_t next_in_set(const struct stretch_sets *sets, const uint8_t *set, size_t id)
{
    while (set && id < sets->size * 8) {
        if (set_has(set, id))
            return id;
        id = set[id / 8] ? id + 1 : id / 8 * 8 + 8;
    }
    return SIZE_MAX;
}

static bool has_few(const struct stretch_sets *sets, const uint8_t *set)
{
    size_t id = next_in_set(sets, set, 0);
    for (int count = 0; count < FEW_STRETCHES && id != SIZE_MAX; count++)
        id = next_in_set(sets, set, id + 1);
    return id == SIZE_MAX;
}

static const uint8_t *stretches_with_word(const struct stretch_sets *sets, const char *word, size_t length)
{
    static const char ROW_OF_EACH_SHELF[] =
        "WITH RECURSIVE wanted (id) AS (SELECT ?1 UNION ALL SELECT id + ?2 FROM wanted WHERE id + ?2 < ?3)"
        " SELECT id, slices FROM wanted CROSS JOIN bulk_shelf USING (id)";
    struct search *search = sets->search;
    if (!bulk_keeps_word(word, length))
        return NULL;
    uint32_t hash = bulk_hash(word, length);
    const uint8_t *cached = search_cache_get(search->cache, CACHED_STRETCHES_WITH_WORD, hash);
    if (cached)
        return cached;
    uint8_t *set = new_set(sets);
    int64_t end = (int64_t)(sets->size * 8 / STRETCHES_PER_SHELF * BULK_SLICES);
    struct stmt *rows =
        search_select(search, ROW_OF_EACH_SHELF, VALUES(bulk_slice_number(hash), (int)BULK_SLICES, end));
    while (stmt_next(rows)) {
        struct bulk_slices rest = {.bytes = stmt_blob(rows, 1)}, slice;
        rest.size = stmt_length(rows, 1);
        size_t first = (size_t)stmt_int(rows, 0) / BULK_SLICES * STRETCHES_PER_SHELF;
        for (size_t id = first; id < first + STRETCHES_PER_SHELF && bulk_next_slice(&rest, &slice); id++)
            if (bulk_slice_has(slice, hash))
                set[id / 8] |= (uint8_t)(1 << id % 8);
    }
    search_done(search, rows);
    if (search_failed(search))
        return set;
    return search_cache_put(search->cache, CACHED_STRETCHES_WITH_WORD, hash, set, sets->size);
}

/* A filter has whole words and their single parts. So RetryPolicy, which may be the end of withRetryPolicy, passes
 * either whole or by all of its parts, unless those are so common that they would drown the whole word. */
struct term_lookup {
    const struct stretch_sets *sets;
    const uint8_t *earlier_words, *word, *parts;
};

static void end_word(struct term_lookup *lookup)
{
    const struct stretch_sets *sets = lookup->sets;
    if (has_few(sets, lookup->parts))
        lookup->word = either(sets, lookup->word, lookup->parts);
    lookup->earlier_words = both(sets, lookup->earlier_words, lookup->word);
    lookup->word = lookup->parts = NULL;
}

static bool look_up_token(void *context, const struct token *token)
{
    struct term_lookup *lookup = context;
    const uint8_t *set = stretches_with_word(lookup->sets, token->text, token->length);
    if (token->same_position) {
        lookup->parts = both(lookup->sets, lookup->parts, set);
    } else {
        end_word(lookup);
        lookup->word = set;
    }
    return !search_failed(lookup->sets->search);
}

static const uint8_t *stretches_with_term(const struct stretch_sets *sets, const struct term *term)
{
    struct term_lookup lookup = {.sets = sets};
    tokenize(term->value, strlen(term->value), TOKENS_WITH_SINGLE_PARTS, look_up_token, &lookup);
    end_word(&lookup);
    return lookup.earlier_words;
}

static struct stretch_row stretch_of(struct search *search, size_t id)
{
    static const char SHELF[] =
        "SELECT id, session, first_call, last_call FROM bulk_stretch WHERE id >= ?1 AND id < ?2";
    size_t first = id - id % STRETCHES_PER_SHELF;
    const struct stretch_row *cached = search_cache_get(search->cache, CACHED_SHELF, first);
    if (cached) /* the row before the first holds their number */
        return id - first < (size_t)cached[0].session ? cached[1 + id - first] : (struct stretch_row){0};
    struct stretch_row rows[1 + STRETCHES_PER_SHELF] = {{0}};
    struct stmt *stored = search_select(search, SHELF, VALUES((int64_t)first, (int64_t)first + STRETCHES_PER_SHELF));
    while (stmt_next(stored)) {
        rows[0].session = stmt_int(stored, 0) - (int64_t)first + 1;
        rows[rows[0].session] =
            (struct stretch_row){stmt_int(stored, 1), (int)stmt_int(stored, 2), (int)stmt_int(stored, 3)};
    }
    search_done(search, stored);
    if (!search_failed(search))
        search_cache_put(search->cache, CACHED_SHELF, first, rows, (size_t)(rows[0].session + 1) * sizeof *rows);
    return rows[1 + id - first];
}

void bulk_add_sessions(struct search *search, const struct term *term, size_t most, struct numbers *keys)
{
    struct stretch_sets sets = stretch_sets_of(search);
    const uint8_t *set = stretches_with_term(&sets, term);
    for (size_t id = 0; keys->count <= most && (id = next_in_set(&sets, set, id)) != SIZE_MAX; id++)
        LIST_ADD(*keys, stretch_of(search, id).session);
}

static bool has_number(const struct demand *demand)
{
    struct arena arena = {0};
    struct strings words = {0};
    bool found = false;
    if (demand->term_count == 1 && !demand->terms->quoted)
        term_add_words(demand->terms, &arena, &words);
    LIST_EACH (const char *const, word, words)
        found |= **word >= '0' && **word <= '9';
    LIST_RELEASE(words);
    arena_release(&arena);
    return found;
}

bool bulk_may_lack(const struct search *search, const struct demand *demand)
{
    if (!search->request->near || !has_number(demand))
        return false;
    size_t others = 0;
    LIST_EACH (const struct demand, other, search->demands)
        others += !has_number(other);
    return others >= WORDS_OF_A_MESSAGE;
}

/* Each look-up reads from every shelf, so of a long text only the rarest words are looked up. */
static bool is_worth_looking_up(const struct search *search, const struct demand *demand)
{
    const struct term *term = demand->terms;
    if (search->demands.count > WORDS_OF_A_MESSAGE && term->prefix && !demand->text_sessions)
        return false;
    if (search->demands.count > 1 && term->tokens.count == 1 && clue_is_filler(term->tokens.items[0]))
        return false;
    size_t rarer = 0;
    LIST_EACH (const struct demand, other, search->demands)
        rarer += other->text_sessions < demand->text_sessions ||
                 (other->text_sessions == demand->text_sessions && other < demand);
    return rarer < MOST_DEMANDS_LOOKED_UP;
}

static const uint8_t *stretches_meeting(const struct stretch_sets *sets, const struct demand *demand)
{
    const uint8_t *any = NULL;
    for (size_t i = 0; i < demand->term_count; i++) {
        const uint8_t *set = stretches_with_term(sets, &demand->terms[i]);
        if (!set && demand->term_count == 1)
            return NULL;
        any = either(sets, any, set);
    }
    return any;
}

struct candidate_finder {
    struct search *search;
    const uint8_t *with_all;
    const uint8_t **with_rare; /* for each demand; NULL unless it is rare */
    struct bulk_candidates candidates;
};

static bool has_missing(const struct candidate_finder *finder, size_t entry, size_t id)
{
    const struct search *search = finder->search;
    for (size_t i = 0; i < search->demands.count; i++)
        if (search->demands.items[i].held[entry] == HELD_NOT &&
            !(finder->with_rare[i] && set_has(finder->with_rare[i], id)))
            return false;
    return true;
}

static void consider(struct candidate_finder *finder, struct bulk_candidate candidate, size_t id)
{
    if (!finder->search->allowed[candidate.entry] || finder->search->is_hit[candidate.entry])
        return;
    candidate.has_all = finder->with_all && set_has(finder->with_all, id);
    candidate.has_missing = has_missing(finder, candidate.entry, id);
    if (candidate.has_all || candidate.has_missing)
        LIST_ADD(finder->candidates, candidate);
}

static void consider_stretch(struct candidate_finder *finder, size_t id)
{
    const struct catalog *catalog = finder->search->catalog;
    struct stretch_row row = stretch_of(finder->search, id);
    size_t member;
    if (!catalog_find(&catalog->by_key, row.session, &member))
        return;
    struct bulk_candidate candidate = {member, member, row.first_call, row.last_call, false, false};
    consider(finder, candidate, id);
    candidate.entry = catalog->entries.items[member].family;
    if (candidate.entry != candidate.member)
        consider(finder, candidate, id);
}

static int by_likelihood(const void *left, const void *right)
{
    const struct bulk_candidate *a = left, *b = right;
    if (a->has_all != b->has_all)
        return COMPARE(b->has_all, a->has_all);
    if (a->entry != b->entry)
        return COMPARE(a->entry, b->entry);
    if (a->member != b->member)
        return COMPARE(a->member, b->member);
    return COMPARE(a->first_call, b->first_call);
}

struct bulk_candidates bulk_find_candidates(struct search *search, size_t enough)
{
    struct stretch_sets sets = stretch_sets_of(search);
    struct candidate_finder finder = {
        search, NULL, arena_alloc(&search->arena, search->demands.count * sizeof(void *)), {0}};
    const uint8_t *with_any_rare = NULL;
    for (size_t i = 0; i < search->demands.count; i++) {
        const struct demand *demand = &search->demands.items[i];
        const uint8_t *set = is_worth_looking_up(search, demand) ? stretches_meeting(&sets, demand) : NULL;
        if (!bulk_may_lack(search, demand))
            finder.with_all = both(&sets, finder.with_all, set);
        if (set && demand->text_sessions < FEW_TEXT_SESSIONS && has_few(&sets, set)) {
            finder.with_rare[i] = set;
            with_any_rare = either(&sets, with_any_rare, set);
        }
    }
    const uint8_t *possible = either(&sets, finder.with_all, with_any_rare);
    for (size_t id = 0; finder.candidates.count <= enough && (id = next_in_set(&sets, possible, id)) != SIZE_MAX; id++)
        consider_stretch(&finder, id);
    LIST_SORT(finder.candidates, by_likelihood);
    return finder.candidates;
}
