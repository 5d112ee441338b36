#include "store/query/search/bulk_hits.h"

#include "store/query/search/bulk_reading.h"
#include "store/query/search/terms.h"

/* Each stretch takes a few milliseconds to read. A word that has hits already and may be in very many is a common one,
 * and a sample of its output would add nothing. */
enum {
    MOST_READ = 100,
    MOST_READ_BESIDE_HITS = 40,
    WORDS_OF_A_PASTE = 4
};

struct found_in_bulk {
    size_t entry;
    struct bulk_finding finding;
};

struct bulk_findings {
    struct found_in_bulk *items;
    size_t count, capacity;
};

static bool is_found(const struct bulk_findings *findings, size_t entry)
{
    LIST_EACH (const struct found_in_bulk, found, *findings)
        if (found->entry == entry && found->finding.fit > FIT_BUT_FOR_NUMBERS)
            return true;
    return false;
}

static struct bulk_findings read_candidates(struct search *search, const struct bulk_candidates *candidates)
{
    struct bulk_findings findings = {0};
    int read = 0;
    LIST_EACH (const struct bulk_candidate, candidate, *candidates) {
        if (is_found(&findings, candidate->entry))
            continue;
        if (read++ == MOST_READ || search_failed(search)) {
            search->result->at_least = true;
            break;
        }
        struct found_in_bulk found = {.entry = candidate->entry};
        if (!bulk_read_candidate(search, candidate, &found.finding))
            search->result->at_least = true;
        if (found.finding.fit != FIT_NONE)
            LIST_ADD(findings, found);
    }
    return findings;
}

static int by_fit(const void *left, const void *right)
{
    const struct found_in_bulk *a = left, *b = right;
    if (bulk_finding_is_better(&a->finding, &b->finding))
        return -1;
    if (bulk_finding_is_better(&b->finding, &a->finding))
        return 1;
    return COMPARE(a->entry, b->entry);
}

static void note_missing_numbers(struct search *search, struct hit_note *note)
{
    struct arena *arena = &search->result->arena;
    note->is_near = true;
    note->pattern.terms = search->result->pattern.terms;
    note->words = arena_alloc(arena, search->demands.count * sizeof *note->words);
    LIST_EACH (const struct demand, demand, search->demands) {
        struct word_note *word = &note->words[note->word_count++];
        word->typed = term_bare_text(demand->terms, arena);
        if (!bulk_may_lack(search, demand) || term_is_in(demand->terms, note->bulk.excerpt))
            word->found = demand->terms;
    }
}

static struct bulk_hits take_findings(struct search *search, struct bulk_findings *findings, size_t text_hits)
{
    struct bulk_hits hits = {0};
    bool is_paste = search->in_a_row.tokens.count >= WORDS_OF_A_PASTE;
    LIST_SORT(*findings, by_fit);
    LIST_EACH (const struct found_in_bulk, found, *findings) {
        bool is_near = found->finding.fit == FIT_BUT_FOR_NUMBERS;
        bool wants_near = text_hits < FEW_HITS && search->result->near.count < MOST_NEAR_HITS;
        if (search->is_hit[found->entry] || (is_near && !wants_near))
            continue;
        const struct session_row *row = &search->catalog->rows[found->entry];
        struct hit_note note = {.bulk = found->finding.match};
        if (is_near) {
            note_missing_numbers(search, &note);
            LIST_ADD(search->result->near, row);
        } else {
            LIST_ADD(hits.rows, row);
            hits.pasted += is_paste && found->finding.fit == FIT_IN_A_ROW;
        }
        search_add_note(search, row, &note);
        search->is_hit[found->entry] = true;
    }
    return hits;
}

struct bulk_hits bulk_hits_find(struct search *search, size_t text_hits)
{
    size_t most = text_hits < FEW_HITS ? SIZE_MAX : MOST_READ_BESIDE_HITS;
    bool is_one_enough = text_hits < FEW_HITS && !search->request->reads_logs;
    struct bulk_candidates candidates = bulk_find_candidates(search, is_one_enough ? 0 : most);
    struct bulk_hits hits = {0};
    if (candidates.count > most) {
        search->result->at_least = true;
    } else if (search->request->reads_logs) {
        struct bulk_findings findings = read_candidates(search, &candidates);
        hits = take_findings(search, &findings, text_hits);
        LIST_RELEASE(findings);
    } else {
        search->result->at_least = search->result->awaits_logs = candidates.count > 0;
    }
    LIST_RELEASE(candidates);
    return hits;
}
