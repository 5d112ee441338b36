#include "store/query/search/bulk_reading.h"

#include "store/query/originals.h"
#include "store/query/search/terms.h"
#include "store/record/secrets.h"
#include "store/schema/row_id.h"
#include "store/util/text.h"

#include <string.h>

/* In bytes, but for the sightings. */
enum {
    WHOLE_LOG_BYTES = 2 * 1024 * 1024,
    MOST_SIGHTINGS = 50000,
    WIDEST_LINE = 160, /* besides twice what was typed */
    EXCERPT_MARGIN = 300
};

struct known_call {
    int number, turn;
};

struct sighting {
    size_t demand;
    struct span span;
};

struct stretch_reader {
    struct search *search;
    const struct bulk_candidate *candidate;
    const struct session_row *member;
    size_t typed_bytes;
    const struct term *surest;             /* one that any finding has, or NULL */
    bool *all, *missing, *all_but_numbers; /* the demands that each fit needs */

    /* The stretch's calls as the index has them, which leaves out those that were rewound. */
    LIST(struct known_call) calls;
    struct map call_by_key;
    int64_t first_offset, last_offset;
    bool in_part, met_a_call;

    LIST(struct sighting) sightings; /* in the text in hand */
    struct bulk_finding best;
};

bool bulk_finding_is_better(const struct bulk_finding *a, const struct bulk_finding *b)
{
    return a->fit != b->fit ? a->fit > b->fit : a->preference > b->preference;
}

/* A read of part of a log numbers its calls afresh, and there the place in the log tells. */
static uint64_t key_by_offset(int64_t offset, const char *id)
{
    return hash_mix(hash_text(id), (uint64_t)offset);
}

static void load_calls(struct stretch_reader *reader)
{
    static const char CALLS[] =
        "SELECT id, turn, call_id, start_offset, end_offset FROM call WHERE id BETWEEN ?1 AND ?2";
    const struct bulk_candidate *candidate = reader->candidate;
    int64_t key = reader->member->key;
    reader->first_offset = candidate->first_call == NO_CALL ? UNKNOWN : INT64_MAX;
    int64_t first = row_id(key, ROW_CALL, MAX(candidate->first_call, 0));
    int64_t last = row_id(key, ROW_CALL, MAX(candidate->last_call, 0));
    struct stmt *calls = search_select(reader->search, CALLS, VALUES(first, last));
    while (stmt_next(calls)) {
        struct known_call call = {row_number(stmt_int(calls, 0)), (int)stmt_int_or(calls, 1, NO_TURN)};
        int64_t offset = stmt_int_or(calls, 3, UNKNOWN);
        map_put(&reader->call_by_key, (uint64_t)call.number, (int64_t)reader->calls.count);
        map_put(&reader->call_by_key, key_by_offset(offset, stmt_text(calls, 2)), (int64_t)reader->calls.count);
        LIST_ADD(reader->calls, call);
        reader->first_offset = MIN(reader->first_offset, offset);
        reader->last_offset = MAX(reader->last_offset, stmt_int(calls, 4));
    }
    search_done(reader->search, calls);
}

static bool recognize(struct stretch_reader *reader, const struct call *call, struct known_call *out)
{
    *out = (struct known_call){NO_CALL, NO_TURN};
    if (call->number == NO_CALL)
        return true;
    int64_t at;
    uint64_t key = reader->in_part ? key_by_offset(call->offset, call->id) : (uint64_t)call->number;
    if (!map_get(&reader->call_by_key, key, &at))
        return false;
    *out = reader->calls.items[at];
    reader->met_a_call = true;
    return true;
}

static bool note_sighting(void *context, size_t term, struct span span)
{
    struct stretch_reader *reader = context;
    const struct term *seen = &reader->search->result->pattern.terms.items[term];
    for (size_t i = 0; i < reader->search->demands.count; i++) {
        const struct demand *demand = &reader->search->demands.items[i];
        if (seen >= demand->terms && seen < demand->terms + demand->term_count)
            LIST_ADD(reader->sightings, (struct sighting){i, span});
    }
    return reader->sightings.count < MOST_SIGHTINGS;
}

/* Output has most words somewhere, so they count only where they stand together: on one line, or over several about as
 * closely as they were typed. */
static bool is_close(const struct stretch_reader *reader, const char *text, struct span span)
{
    size_t width = span.end - span.start, loosely_typed = 2 * reader->typed_bytes;
    if (width > loosely_typed + WIDEST_LINE)
        return false;
    return width <= loosely_typed || !memchr(text + span.start, '\n', width);
}

/* The narrowest close span that has all the needed demands, or an empty one. */
static struct span narrowest_with(const struct stretch_reader *reader, const char *text, const bool *needed)
{
    size_t count = reader->search->demands.count;
    size_t *latest = xcalloc(count, sizeof *latest); /* where each was last seen to start, plus one */
    struct span best = {0};
    LIST_EACH (const struct sighting, sighting, reader->sightings) {
        if (!needed[sighting->demand])
            continue;
        latest[sighting->demand] = sighting->span.start + 1;
        size_t earliest = SIZE_MAX;
        for (size_t i = 0; i < count; i++)
            if (needed[i])
                earliest = MIN(earliest, latest[i]);
        struct span span = {earliest - 1, sighting->span.end};
        if (earliest && (!best.end || span.end - span.start < best.end - best.start) && is_close(reader, text, span))
            best = span;
    }
    free(latest);
    return best;
}

static enum bulk_fit fit_of(struct stretch_reader *reader, const char *text, struct span *span)
{
    if (reader->surest && !term_is_in(reader->surest, text))
        return FIT_NONE;
    if (reader->search->in_a_row.tokens.count && (*span = term_find(&reader->search->in_a_row, text)).end)
        return FIT_IN_A_ROW;
    reader->sightings.count = 0;
    pattern_scan(&reader->search->result->pattern, text, strlen(text), note_sighting, reader);
    *span = narrowest_with(reader, text, reader->all);
    if (span->end)
        return FIT_ALL_WORDS;
    if (reader->candidate->has_missing && (*span = narrowest_with(reader, text, reader->missing)).end)
        return FIT_MISSING_WORDS;
    *span = narrowest_with(reader, text, reader->all_but_numbers);
    return span->end ? FIT_BUT_FOR_NUMBERS : FIT_NONE;
}

static bool has_excluded_word(const struct pattern *pattern, const char *text)
{
    LIST_EACH (const struct term, term, pattern->terms)
        if (term->field == TERM_TEXT && term->negated && term_is_in(term, text))
            return true;
    return false;
}

static size_t margin_before(size_t offset)
{
    return offset - MIN(offset, EXCERPT_MARGIN);
}

/* An excerpt that began inside a credential, or after what tells that it is one, could not be masked. */
static void take_excerpt(struct bulk_match *match, const char *text, struct span span, struct arena *arena)
{
    size_t start = margin_before(span.start), end = span.end + EXCERPT_MARGIN;
    struct secrets secrets = {0};
    secrets_find(text, &secrets);
    for (size_t i = secrets.count; i-- > 0;)
        if (secrets.items[i].end > start)
            start = MIN(start, margin_before(secrets.items[i].start));
    LIST_EACH (const struct secret, secret, secrets)
        if (secret->start < end)
            end = MAX(end, secret->end + EXCERPT_MARGIN);
    LIST_RELEASE(secrets);
    start = text_floor(text, start);
    end = text_floor(text, strnlen(text, end));
    match->excerpt = arena_strndup(arena, text + start, end - start);
    match->offset = span.start - start;
}

static int preference_for(const struct call *call, enum bulk_kind kind)
{
    if (kind == BULK_CODE)
        return 1;
    return call->kind == CALL_SHELL ? 2 : 0;
}

static void hear_bulk(void *context, const struct call *call, enum bulk_kind kind, const char *text)
{
    struct stretch_reader *reader = context;
    struct search_result *result = reader->search->result;
    struct bulk_finding finding = {FIT_IN_A_ROW, preference_for(call, kind), {0}};
    struct known_call known;
    if (!recognize(reader, call, &known) || !bulk_finding_is_better(&finding, &reader->best))
        return;
    struct span span = {0};
    finding.fit = fit_of(reader, text, &span);
    if (finding.fit == FIT_NONE || !bulk_finding_is_better(&finding, &reader->best) ||
        has_excluded_word(&result->pattern, text))
        return;
    finding.match =
        (struct bulk_match){.member = reader->member, .kind = kind, .turn = known.turn, .call = known.number};
    take_excerpt(&finding.match, text, span, &result->arena);
    reader->best = finding;
}

static void weigh_demands(struct stretch_reader *reader)
{
    struct search *search = reader->search;
    size_t count = search->demands.count, fewest_sessions = SIZE_MAX;
    reader->all = arena_alloc(&search->arena, 3 * count * sizeof(bool));
    reader->missing = reader->all + count;
    reader->all_but_numbers = reader->missing + count;
    for (size_t i = 0; i < count; i++) {
        const struct demand *demand = &search->demands.items[i];
        reader->typed_bytes += strlen(demand->terms->value) + 1;
        reader->all[i] = true;
        reader->missing[i] = demand->held[reader->candidate->entry] == HELD_NOT;
        reader->all_but_numbers[i] = !bulk_may_lack(search, demand);
        bool is_sure = reader->missing[i] && reader->all_but_numbers[i] && demand->term_count == 1;
        if (is_sure && demand->text_sessions < fewest_sessions) {
            fewest_sessions = demand->text_sessions;
            reader->surest = demand->terms;
        }
    }
}

static bool read_log(struct stretch_reader *reader, bool in_part)
{
    struct error failure;
    struct log_part part = {0};
    if (in_part)
        part = (struct log_part){reader->first_offset, reader->last_offset};
    reader->in_part = in_part;
    if (query_original_bulk(reader->search->query, reader->member->id, part, (struct bulk_listener){hear_bulk, reader},
                            &failure))
        return true;
    if (failure.kind == ERROR_CANCELLED)
        reader->search->failure = failure;
    return false;
}

static bool read_candidate(struct search *search, const struct bulk_candidate *candidate, struct bulk_finding *out)
{
    struct stretch_reader reader = {
        .search = search, .candidate = candidate, .member = &search->catalog->rows[candidate->member]};
    weigh_demands(&reader);
    load_calls(&reader);
    /* An adapter may need what came before to make sense of a call, so only a long log is read in part. */
    bool in_part = reader.first_offset != UNKNOWN && reader.last_offset > WHOLE_LOG_BYTES;
    bool ok = !search_failed(search) && read_log(&reader, in_part);
    if (ok && in_part && !reader.met_a_call)
        ok = read_log(&reader, false);
    *out = reader.best;
    LIST_RELEASE(reader.calls);
    LIST_RELEASE(reader.sightings);
    map_release(&reader.call_by_key);
    return ok;
}

/* In the cache, a finding's excerpt follows it. */
static void keep_finding(struct search *search, uint64_t key, const struct bulk_finding *finding)
{
    const char *excerpt = text_or(finding->match.excerpt, "");
    struct buf packed = {0};
    buf_add(&packed, finding, sizeof *finding);
    buf_add(&packed, excerpt, strlen(excerpt) + 1);
    search_cache_put(search->cache, CACHED_FINDING, key, packed.data, packed.length);
    buf_release(&packed);
}

/* The browser searches again for each fold or change of order, which should not wait for the logs again. */
bool bulk_read_candidate(struct search *search, const struct bulk_candidate *candidate, struct bulk_finding *out)
{
    int64_t which[] = {(int64_t)candidate->entry, (int64_t)candidate->member, candidate->first_call,
                       candidate->last_call,      candidate->has_missing,     search->request->near};
    uint64_t key = hash_bytes(which, sizeof which, hash_text(search->request->text));
    const struct bulk_finding *cached = search_cache_get(search->cache, CACHED_FINDING, key);
    if (cached) {
        *out = *cached;
        out->match.excerpt = arena_strdup(&search->result->arena, (const char *)(cached + 1));
        return true;
    }
    if (!read_candidate(search, candidate, out))
        return false;
    keep_finding(search, key, out);
    return true;
}
