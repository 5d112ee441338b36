#include "store/query/search/near.h"

#include "store/query/search/ranking.h"
#include "store/schema/row_id.h"

#define LEAST_SHARE_OF_BEST 0.3F

static bool is_quoted(const struct demand *demand)
{
    for (size_t i = 0; i < demand->term_count; i++)
        if (!demand->terms[i].quoted)
            return false;
    return true;
}

static bool *find_candidates(struct search *search)
{
    bool *candidates = search_array(search, sizeof *candidates);
    for (size_t entry = 0; entry < search->entry_count; entry++)
        candidates[entry] = search->allowed[entry] && !search->is_hit[entry];
    LIST_EACH (const struct demand, demand, search->demands)
        if (is_quoted(demand))
            for (size_t entry = 0; entry < search->entry_count; entry++)
                candidates[entry] &= demand->held[entry] != HELD_NOT;
    return candidates;
}

/* Nearly any text has some word of a long history. Where most of its words are like nothing, that is chance. */
static bool is_nonsense(const struct clues *clues)
{
    size_t known = 0;
    LIST_EACH (const struct clue, clue, *clues)
        known += clue->forms.count > 1 || clue->forms.items[0].found.count || clue->dated.count;
    return !known || 3 * known <= clues->count;
}

static int64_t first_document_of(const struct occurrences *found, const struct session_row *row)
{
    for (size_t i = 0; i < found->document_count; i++)
        if (row_session(found->documents[i]) == row->key)
            return found->documents[i];
    return 0;
}

static bool has_form(const struct form *form, size_t entry)
{
    return occurrences_find(&form->found, entry) != NULL;
}

/* Adds the forms of the clue that the session has to the note's pattern, and tells of the closest. */
static struct word_note note_word(struct search *search, const struct clue *clue, size_t entry, struct hit_note *note)
{
    struct word_note word = {.typed = clue->typed};
    float weight = 0;
    LIST_EACH (const struct form, form, clue->forms) {
        if (!has_form(form, entry))
            continue;
        struct term *term = &note->pattern.terms.items[note->pattern.terms.count++];
        *term = form->term;
        if (form->weight <= weight)
            continue;
        weight = form->weight;
        word.found = term;
        word.changed = form->changed;
        word.document = first_document_of(&form->found, &search->catalog->rows[entry]);
    }
    return word;
}

static void add_hit(struct search *search, const struct clues *clues, size_t entry)
{
    struct arena *arena = &search->result->arena;
    size_t forms = 0;
    LIST_EACH (const struct clue, clue, *clues)
        LIST_EACH (const struct form, form, clue->forms)
            forms += has_form(form, entry);
    struct hit_note note = {.is_near = true, .words = arena_alloc(arena, clues->count * sizeof *note.words)};
    note.pattern.terms.items = arena_alloc(arena, forms * sizeof(struct term));
    LIST_EACH (const struct clue, clue, *clues) {
        struct word_note word = note_word(search, clue, entry, &note);
        if (word.found || !occurrences_find(&clue->dated, entry))
            note.words[note.word_count++] = word;
    }
    const struct session_row *row = &search->catalog->rows[entry];
    search_add_note(search, row, &note);
    LIST_ADD(search->result->near, row);
}

static void add_best(struct search *search, const struct clues *clues)
{
    bool *candidates = find_candidates(search);
    const struct score *scores = ranking_score(search, clues, TIER_NEAR, candidates);
    float best = 0;
    for (size_t entry = 0; entry < search->entry_count; entry++)
        best = MAX(best, scores[entry].total);
    for (size_t entry = 0; entry < search->entry_count; entry++)
        candidates[entry] = scores[entry].total > LEAST_SHARE_OF_BEST * best;
    struct session_rows ranked = {0};
    ranking_add_rows(search, scores, candidates, &ranked);
    for (size_t i = 0; i < ranked.count && search->result->near.count < MOST_NEAR_HITS; i++) {
        size_t entry = catalog_place(search->catalog, ranked.items[i]);
        search->result->best_documents[entry] = scores[entry].best_document;
        add_hit(search, clues, entry);
    }
    LIST_RELEASE(ranked);
}

void near_find(struct search *search)
{
    bool only_quotes = true;
    LIST_EACH (const struct demand, demand, search->demands)
        only_quotes &= is_quoted(demand);
    if (only_quotes)
        return;
    search->result->tried_near = true;
    struct clues clues = clues_for_near_hits(search);
    if (!is_nonsense(&clues))
        add_best(search, &clues);
    clues_release(&clues);
}
