#include "store/query/search/occurrences.h"

#include "store/query/search/narrowing.h"
#include "store/query/search/terms.h"
#include "store/record/tag.h"
#include "store/schema/path_list.h"
#include "store/schema/row_id.h"
#include "store/schema/word_start.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <ctype.h>
#include <string.h>

/* A word that is in more documents than this tells little, and to count or keep them would cost a keystroke dearly. */
enum {
    MOST_DOCUMENTS = 6000,
    MOST_PROSE_FOR_SHORT_PREFIX = 4 * 1000 * 1000, /* bytes, in the sessions that have it */
    MOST_SESSIONS_OF_ONE_ID = 3,
    SHORTEST_NARROWED = 3,    /* bytes; the word list has no shorter word */
    WALKED_FOR_ONE_READ = 300 /* reading a document takes about as long as walking so many */
};

/* Occurrences while they are found. */
struct tally {
    struct search *search;
    uint32_t *counts; /* for each entry */
    struct numbers documents;
    size_t walked;                       /* documents, kept or not */
    LIST(struct title_word) title_words; /* of a text term */
};

/* In the cache, the documents follow this, and then the presences. */
struct packed_occurrences {
    size_t count, sessions, document_count, walked;
};

static struct tally tally_new(struct search *search)
{
    return (struct tally){.search = search, .counts = xcalloc(search->entry_count, sizeof(uint32_t))};
}

static struct occurrences unpack(const struct packed_occurrences *packed)
{
    const int64_t *documents = (const void *)(packed + 1);
    return (struct occurrences){(const void *)(documents + packed->document_count), packed->count, packed->sessions,
                                documents, packed->document_count};
}

static void look_for_in_titles(struct tally *tally, const struct term *term)
{
    struct arena *arena = &tally->search->arena;
    struct strings words = {0};
    term_add_words(term, arena, &words);
    LIST_EACH (const char *const, word, words)
        LIST_ADD(tally->title_words, title_word_of(*word, term->prefix && word == LIST_LAST(words), arena));
    LIST_RELEASE(words);
}

static bool title_has(const struct tally *tally, size_t entry)
{
    struct titles *titles = search_cache_titles(tally->search->cache);
    LIST_EACH (const struct title_word, word, tally->title_words)
        if (!titles_have(titles, entry, word))
            return false;
    return tally->title_words.count > 0;
}

/* Releases the tally. */
static struct occurrences keep(struct tally *tally, enum cached_kind kind, uint64_t key)
{
    struct search *search = tally->search;
    struct packed_occurrences head = {.document_count = tally->documents.count, .walked = tally->walked};
    struct buf packed = {0};
    buf_add(&packed, &head, sizeof head);
    if (head.document_count)
        buf_add(&packed, tally->documents.items, head.document_count * sizeof(int64_t));
    buf_reserve(&packed, search->entry_count * sizeof(struct presence));
    struct presence *presences = (void *)(packed.data + packed.length);
    for (uint32_t entry = 0; entry < search->entry_count; entry++) {
        if (!tally->counts[entry])
            continue;
        presences[head.count++] =
            (struct presence){entry, MIN(tally->counts[entry], INT16_MAX) & INT16_MAX, title_has(tally, entry)};
        head.sessions += search->catalog->entries.items[entry].family == entry;
    }
    memcpy(packed.data, &head, sizeof head);
    struct occurrences occurrences = {0};
    size_t size = packed.length + head.count * sizeof *presences;
    if (!search_failed(search))
        occurrences = unpack(search_cache_put(search->cache, kind, key, packed.data, size));
    if (tally->walked > MOST_DOCUMENTS)
        search_cache_set_effort(search->cache, kind, key, tally->walked);
    buf_release(&packed);
    LIST_RELEASE(tally->documents);
    LIST_RELEASE(tally->title_words);
    free(tally->counts);
    return occurrences;
}

static void count_in(struct tally *tally, const struct entry_places *places, int64_t number, uint32_t documents)
{
    size_t entry;
    if (!documents || !catalog_find(places, number, &entry))
        return;
    uint32_t family = tally->search->catalog->entries.items[entry].family;
    tally->counts[entry] += documents;
    if (family != entry)
        tally->counts[family] += documents;
}

/* ---- Text. ---- */

/* False if it stopped at `most` documents. */
static bool count_documents(struct tally *tally, const struct term *term, size_t most)
{
    struct search *search = tally->search;
    char *expression = term_expression(term);
    struct stmt *hits = search_select(search, "SELECT rowid FROM search_index(?1)", VALUES(expression));
    int64_t session = 0;
    uint32_t in_session = 0;
    size_t seen = 0;
    while (seen <= most && stmt_next(hits)) {
        int64_t id = stmt_int(hits, 0);
        if (row_session(id) != session) {
            count_in(tally, &search->catalog->by_key, session, in_session);
            session = row_session(id);
            in_session = 0;
        }
        in_session++;
        if (++seen <= MOST_DOCUMENTS)
            LIST_ADD(tally->documents, id);
    }
    count_in(tally, &search->catalog->by_key, session, in_session);
    tally->walked += seen;
    if (seen > MOST_DOCUMENTS)
        tally->documents.count = 0;
    search_done(search, hits);
    free(expression);
    return seen <= most;
}

/* The longest start of a one-token term that was walked earlier; NULL if the cache has none. */
static const struct packed_occurrences *find_wider(struct search *search, const struct term *term, struct term *wider)
{
    const char *word = term_last_word(term);
    for (size_t length = strlen(word); term->tokens.count == 1 && length >= SHORTEST_NARROWED; length--) {
        *wider = term_with_last_word(term, word, length, &search->arena);
        wider->prefix = true;
        const struct packed_occurrences *cached = search_cache_get(search->cache, CACHED_OCCURRENCES, term_hash(wider));
        if (cached && cached->walked)
            return cached;
    }
    return NULL;
}

static void take_out(struct tally *tally, int64_t document)
{
    const struct catalog *catalog = tally->search->catalog;
    size_t entry;
    if (!catalog_find(&catalog->by_key, row_session(document), &entry))
        return;
    uint32_t family = catalog->entries.items[entry].family;
    tally->counts[entry]--;
    tally->counts[family] -= family != entry;
}

/* Gives a common term the counts that count_documents would, from an earlier keystroke's. False if that is no quicker.
 */
static bool count_by_narrowing(struct tally *tally, const struct term *term)
{
    struct term wider;
    const struct packed_occurrences *packed = find_wider(tally->search, term, &wider);
    size_t most = packed ? packed->walked / WALKED_FOR_ONE_READ : 0;
    if (!packed || packed->walked - most <= MOST_DOCUMENTS)
        return false;
    struct numbers lost = {0};
    if (!narrowing_find_lost(tally->search, &wider, term, most, &lost))
        return false;
    struct occurrences earlier = unpack(packed);
    for (size_t i = 0; i < earlier.count; i++)
        tally->counts[earlier.presences[i].entry] = earlier.presences[i].documents;
    LIST_EACH (const int64_t, document, lost)
        take_out(tally, *document);
    tally->walked = packed->walked - lost.count;
    LIST_RELEASE(lost);
    return true;
}

static uint32_t slots_with(const struct stmt *row, uint32_t bytes)
{
    const void *entries = stmt_blob(row, 1);
    size_t size = stmt_length(row, 1);
    for (size_t at = 0; at + sizeof(struct word_start) <= size; at += sizeof(struct word_start))
        if (word_start_at(entries, at).bytes == bytes)
            return word_start_at(entries, at).slots;
    return 0;
}

static void find_by_word_start(struct tally *tally, const struct term *term)
{
    struct search *search = tally->search;
    uint32_t bytes = word_start_bytes(term->tokens.items[0], strlen(term->tokens.items[0]));
    int row = word_start_row(bytes, !term->prefix);
    struct stmt *rows = search_select(search, "SELECT id, entries FROM word_start WHERE id >= ?1 AND id < ?2",
                                      VALUES(word_start_id(row, 0), word_start_id(row + 1, 0)));
    while (stmt_next(rows)) {
        int64_t slot = word_start_block(stmt_int(rows, 0)) * SLOTS_PER_BLOCK;
        for (uint32_t slots = slots_with(rows, bytes); slots; slots >>= 1, slot++)
            count_in(tally, &search->catalog->by_slot, slot, slots & 1);
    }
    search_done(search, rows);
}

/* word_start tells which sessions have a short term, but not how often. search_index is asked for that where it will be
 * quick: for a prefix that little text can have, and else for the whole word, unless that proves common. */
static void find_short_text(struct tally *tally, const struct term *term)
{
    struct search *search = tally->search;
    find_by_word_start(tally, term);
    float prose_bytes = 0;
    size_t sessions = 0;
    for (size_t entry = 0; entry < search->entry_count; entry++)
        if (tally->counts[entry]) {
            prose_bytes += search->catalog->entries.items[entry].prose_bytes;
            sessions++;
        }
    if (!sessions || sessions > MOST_DOCUMENTS / 2)
        return;
    struct term counted = *term;
    counted.prefix = term->prefix && prose_bytes <= (float)MOST_PROSE_FOR_SHORT_PREFIX;
    struct tally closer = tally_new(search);
    if (count_documents(&closer, &counted, MOST_DOCUMENTS))
        for (size_t entry = 0; entry < search->entry_count; entry++)
            tally->counts[entry] = MAX(tally->counts[entry], closer.counts[entry]);
    if (counted.prefix == term->prefix)
        tally->documents = closer.documents;
    else
        LIST_RELEASE(closer.documents);
    free(closer.counts);
}

/* ---- Filters. ---- */

static void find_file(struct tally *tally, const struct term *term)
{
    struct buf wanted = {0};
    term_add_path(&wanted, term);
    struct stmt *lists = search_select(tally->search, "SELECT key, paths FROM path_list", NO_VALUES);
    while (stmt_next(lists)) {
        const char *list = text_or(stmt_text(lists, 1), "");
        if (path_list_has(list, stmt_length(lists, 1), buf_text(&wanted)))
            count_in(tally, &tally->search->catalog->by_key, stmt_int(lists, 0), 1);
    }
    search_done(tally->search, lists);
    buf_release(&wanted);
}

static void find_ref(struct tally *tally, const struct term *term)
{
    static const char REFS[] =
        "SELECT {row_session(id)}, value, url FROM ref UNION ALL"
        " SELECT key, value, NULL FROM mark JOIN session ON id = session_id WHERE kind = {MARK_BOUND}";
    struct stmt *refs = search_select(tally->search, REFS, NO_VALUES);
    while (stmt_next(refs))
        if (term_names_ref(term, text_or(stmt_text(refs, 1), ""), stmt_text(refs, 2)))
            count_in(tally, &tally->search->catalog->by_key, stmt_int(refs, 0), 1);
    search_done(tally->search, refs);
}

static void find_tag(struct tally *tally, const struct term *term)
{
    static const char TAGS[] = "SELECT key, value FROM mark JOIN session ON id = session_id WHERE kind = {MARK_TAG}";
    struct stmt *tags = search_select(tally->search, TAGS, NO_VALUES);
    while (stmt_next(tags)) {
        const char *tag = tag_name(text_or(stmt_text(tags, 1), ""));
        if (text_contains_folded(tag, term->value) && text_contains_folded(term->value, tag))
            count_in(tally, &tally->search->catalog->by_key, stmt_int(tags, 0), 1);
    }
    search_done(tally->search, tags);
}

/* The word list tells how far all words that start as the term's last does agree. So `checko`, `checkou` and `checkout`
 * become one term, which is looked up once, and as a whole word if there is only one. False if no word is so. */
static bool complete(struct search *search, struct term *term)
{
    static const char FIRST_AND_LAST[] =
        "SELECT (SELECT min(text) FROM word WHERE text >= ?1 AND text <= ?2),"
        " (SELECT max(text) FROM word WHERE text >= ?1 AND text <= ?2)";
    const char *word = term_last_word(term);
    const char *bound = term->prefix ? arena_printf(&search->arena, "%s\xff", word) : word;
    struct stmt *range = search_select(search, FIRST_AND_LAST, VALUES(word, bound));
    const char *first = stmt_next(range) ? stmt_copy(range, 0, &search->arena) : NULL;
    const char *last = first ? stmt_copy(range, 1, &search->arena) : NULL;
    search_done(search, range);
    if (!first || !last)
        return false;
    *term = term_with_last_word(term, first, words_shared_start(first, last), &search->arena);
    term->prefix = strcmp(first, last) != 0;
    return true;
}

static struct occurrences look_up(struct search *search, const struct term *term)
{
    uint64_t key = term_hash(term);
    const void *cached = search_cache_get(search->cache, CACHED_OCCURRENCES, key);
    if (cached)
        return unpack(cached);
    if (search_failed(search))
        return (struct occurrences){0};
    struct tally tally = tally_new(search);
    if (term->field == TERM_TEXT)
        look_for_in_titles(&tally, term);
    if (term->field == TERM_FILE)
        find_file(&tally, term);
    else if (term->field == TERM_REF)
        find_ref(&tally, term);
    else if (term->field == TERM_TAG)
        find_tag(&tally, term);
    else if (term_is_short(term))
        find_short_text(&tally, term);
    else if (!count_by_narrowing(&tally, term))
        count_documents(&tally, term, SIZE_MAX);
    return keep(&tally, CACHED_OCCURRENCES, key);
}

struct occurrences occurrences_of(struct search *search, const struct term *term)
{
    struct term completed = *term;
    bool is_in_word_list =
        term->field == TERM_TEXT && term->tokens.count && strlen(term_last_word(term)) > WORD_START_BYTES;
    if (is_in_word_list && !complete(search, &completed))
        return (struct occurrences){0};
    return look_up(search, &completed);
}

/* ---- What the catalog alone tells. ---- */

/* What many ids start with, as some clients' all do, is no more than a name. */
static void find_ids(struct tally *tally, const struct term *term)
{
    const struct catalog *catalog = tally->search->catalog;
    struct numbers entries = {0};
    size_t sessions = 0;
    int initial = tolower((unsigned char)*term->value);
    for (size_t entry = 0; entry < catalog->entries.count; entry++) {
        const char *id = catalog->rows[entry].id;
        if (tolower((unsigned char)*id) == initial && term_starts_id(term, id)) {
            LIST_ADD(entries, (int64_t)entry);
            sessions += catalog->entries.items[entry].family == entry;
        }
    }
    LIST_EACH (const int64_t, entry, entries) {
        enum held held = sessions <= MOST_SESSIONS_OF_ONE_ID ? HELD_BY_ID : HELD_BY_NAME;
        tally->counts[*entry] = tally->counts[catalog->entries.items[*entry].family] = held;
    }
    LIST_RELEASE(entries);
}

struct occurrences occurrences_in_names(struct search *search, const struct term *term)
{
    uint64_t key = hash_mix(term_hash(term), hash_text(term->value));
    const void *cached = search_cache_get(search->cache, CACHED_NAMED, key);
    if (cached)
        return unpack(cached);
    const struct catalog *catalog = search->catalog;
    bool *has_term = xcalloc(catalog->names.count, sizeof *has_term);
    for (size_t name = 0; name < catalog->names.count; name++)
        has_term[name] = term_is_in(term, catalog->names.items[name]);
    struct tally tally = tally_new(search);
    for (size_t entry = 0; entry < search->entry_count; entry++)
        if (has_term[catalog->entries.items[entry].repository] || has_term[catalog->entries.items[entry].branch])
            tally.counts[entry] = HELD_BY_NAME;
    if (term_may_be_id(term))
        find_ids(&tally, term);
    free(has_term);
    return keep(&tally, CACHED_NAMED, key);
}

struct occurrences occurrences_at_date(struct search *search, const char *format, const char *date)
{
    uint64_t key = hash_mix(hash_text(format), hash_text(date));
    const void *cached = search_cache_get(search->cache, CACHED_DATED, key);
    if (cached)
        return unpack(cached);
    struct tally tally = tally_new(search);
    for (size_t entry = 0; entry < search->entry_count; entry++) {
        const struct session_row *row = &search->catalog->rows[entry];
        bool spans_days = row->updated_ms - row->created_ms > DAY_MS;
        tally.counts[entry] = text_equal(time_local(row->created_ms, format).text, date) ||
                              (spans_days && text_equal(time_local(row->updated_ms, format).text, date));
    }
    return keep(&tally, CACHED_DATED, key);
}

static int by_entry(const void *entry, const void *presence)
{
    return COMPARE(*(const size_t *)entry, ((const struct presence *)presence)->entry);
}

const struct presence *occurrences_find(const struct occurrences *occurrences, size_t entry)
{
    if (!occurrences->count)
        return NULL;
    return bsearch(&entry, occurrences->presences, occurrences->count, sizeof *occurrences->presences, by_entry);
}
