#include "store/query/search/exact.h"

#include "store/query/search/occurrences.h"
#include "store/query/search/terms.h"

#include <string.h>
#include <strings.h>

/* Names are shared between rows, so each combination of them is folded and compared once. */
static void apply_filter(const struct catalog *catalog, const struct filter *filter, bool *passes)
{
    struct filter times = {.since_ms = filter->since_ms, .until_ms = filter->until_ms}, names = *filter;
    names.since_ms = names.until_ms = 0;
    bool by_time = filter_narrows(&times), by_name = filter_narrows(&names);
    memset(passes, true, catalog->entries.count);
    struct map verdicts = {0};
    for (size_t i = 0; (by_time || by_name) && i < catalog->entries.count; i++) {
        const struct session_row *row = &catalog->rows[i];
        struct session session = {.repository = filter->repository ? row->repository : NULL,
                                  .branch = filter->branch ? row->branch : NULL,
                                  .source = row->source,
                                  .device = row->device,
                                  .created_ms = row->created_ms,
                                  .updated_ms = row->updated_ms};
        passes[i] = filter_accepts(&times, &session);
        if (!passes[i] || !by_name)
            continue;
        const char *combination[] = {session.repository, session.branch, session.source, session.device};
        int64_t *verdict = map_at(&verdicts, hash_bytes(combination, sizeof combination, 0), UNKNOWN);
        if (*verdict == UNKNOWN)
            *verdict = filter_accepts(&names, &session);
        passes[i] = *verdict;
    }
    map_release(&verdicts);
}

/* The filter that a term stands for. It does not narrow if there is none. */
static struct filter filter_of(const struct term *term)
{
    switch (term->field) {
    case TERM_REPO:
        return (struct filter){.repository = term->value};
    case TERM_BRANCH:
        return (struct filter){.branch = term->value};
    case TERM_AGENT:
        return (struct filter){.agent = term->value};
    case TERM_DEVICE:
        return (struct filter){.device = term->value};
    case TERM_SINCE:
        return (struct filter){.since_ms = term->time_ms};
    case TERM_UNTIL:
        return (struct filter){.until_ms = term->time_ms};
    default:
        return (struct filter){0};
    }
}

static bool is_start_of(const char *typed, const char *state)
{
    return strncasecmp(state, typed, strlen(typed)) == 0;
}

static void find_state(const struct search *search, const char *state, bool *holds)
{
    const struct running_ids *running = &search->request->running;
    size_t count = is_start_of(state, "waiting") ? running->waiting : 0;
    struct strings ids = {.items = running->ids.items,
                          .count = is_start_of(state, "running") ? running->ids.count : count};
    bool starred = is_start_of(state, "starred"), archived = is_start_of(state, "archived");
    for (size_t entry = 0; entry < search->entry_count; entry++) {
        const struct session_row *row = &search->catalog->rows[entry];
        holds[entry] = (starred && row->starred) || (archived && row->archived) || strings_contain(&ids, row->id);
    }
}

/* Where the term holds, were it not negated. */
static void find_term(struct search *search, const struct term *term, bool *holds)
{
    if (term->field == TERM_TEXT || term->field == TERM_FILE || term->field == TERM_REF || term->field == TERM_TAG) {
        struct occurrences found = occurrences_of(search, term);
        memset(holds, false, search->entry_count);
        for (size_t i = 0; i < found.count; i++)
            holds[found.presences[i].entry] = true;
    } else if (term->field == TERM_IS) {
        find_state(search, term->value, holds);
    } else {
        struct filter filter = filter_of(term);
        apply_filter(search->catalog, &filter, holds);
    }
}

/* Leaves allowed only the sessions in which one of these terms holds. */
static void bind(struct search *search, const struct term *terms, size_t count)
{
    bool *any = search_array(search, sizeof *any), *holds = search_array(search, sizeof *holds);
    for (const struct term *term = terms; term < terms + count; term++) {
        find_term(search, term, holds);
        for (size_t entry = 0; entry < search->entry_count; entry++)
            any[entry] |= holds[entry] != term->negated;
    }
    for (size_t entry = 0; entry < search->entry_count; entry++)
        search->allowed[entry] &= any[entry];
}

static void add_demand(struct search *search, const struct term *terms, size_t count)
{
    struct demand demand = {terms, count, search_array(search, sizeof *demand.held), 0};
    for (const struct term *term = terms; term < terms + count; term++) {
        struct occurrences in_text = occurrences_of(search, term), in_names = occurrences_in_names(search, term);
        demand.text_sessions += in_text.sessions;
        for (const struct presence *at = in_text.presences; at && at < in_text.presences + in_text.count; at++)
            demand.held[at->entry] = MAX(demand.held[at->entry], HELD_BY_TEXT);
        for (const struct presence *at = in_names.presences; at && at < in_names.presences + in_names.count; at++)
            demand.held[at->entry] = (uint8_t)MAX(demand.held[at->entry], at->documents);
    }
    LIST_ADD(search->demands, demand);
}

/* Each term with its alternatives is a demand if they are all words to look for, and else binds like a filter. */
static void take_terms(struct search *search)
{
    const struct pattern *pattern = &search->result->pattern;
    for (size_t first = 0, end = 0; first < pattern->terms.count; first = end) {
        bool only_words = true;
        do
            only_words &= term_is_wanted_text(&pattern->terms.items[end++]);
        while (end < pattern->terms.count && pattern->terms.items[end].or_previous);
        if (only_words)
            add_demand(search, &pattern->terms.items[first], end - first);
        else
            bind(search, &pattern->terms.items[first], end - first);
    }
}

static struct term phrase_of_demands(struct search *search)
{
    struct strings words = {0};
    bool has_alternatives = false;
    LIST_EACH (const struct demand, demand, search->demands) {
        term_add_words(demand->terms, &search->arena, &words);
        has_alternatives |= demand->term_count > 1;
    }
    struct term phrase = term_of_words(words.items, has_alternatives ? 0 : words.count, WORDS_IN_A_ROW, &search->arena);
    phrase.prefix = search->demands.count && LIST_LAST(search->demands)->terms->prefix;
    LIST_RELEASE(words);
    return phrase;
}

/* A minus goes by the text. It counts in names only against a session that its names alone make a hit. */
static bool names_have_excluded_word(const struct search *search, const struct session_row *row)
{
    LIST_EACH (const struct term, term, search->result->pattern.terms)
        if (term->field == TERM_TEXT && term->negated &&
            (term_is_in(term, row->branch) || term_is_in(term, row->repository)))
            return true;
    return false;
}

enum held exact_how_held(const struct search *search, size_t entry)
{
    enum held worst = HELD_BY_TEXT;
    bool by_id = false;
    LIST_EACH (const struct demand, demand, search->demands) {
        worst = MIN(worst, demand->held[entry]);
        by_id |= demand->held[entry] == HELD_BY_ID;
    }
    return by_id && worst != HELD_NOT ? HELD_BY_ID : worst;
}

void exact_find(struct search *search)
{
    search->allowed = search_array(search, sizeof *search->allowed);
    search->is_hit = search_array(search, sizeof *search->is_hit);
    apply_filter(search->catalog, &search->request->filter, search->allowed);
    take_terms(search);
    search->in_a_row = phrase_of_demands(search);
    for (size_t entry = 0; entry < search->entry_count; entry++) {
        const struct session_row *row = &search->catalog->rows[entry];
        bool listed = search->catalog->entries.items[entry].listed;
        search->result->listed += listed;
        search->allowed[entry] &= listed || search->request->filter.all;
        if (!search->allowed[entry])
            continue;
        enum held held = exact_how_held(search, entry);
        if (held == HELD_BY_NAME && names_have_excluded_word(search, row))
            search->allowed[entry] = false;
        else
            search->is_hit[entry] = held != HELD_NOT;
    }
}
