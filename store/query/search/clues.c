#include "store/query/search/clues.h"

#include "store/query/search/terms.h"
#include "store/query/search/variants.h"
#include "store/schema/tokenizer.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_CLUES = 24,
    SHORTEST_COMPLETED = 3, /* bytes */
    FEW_SESSIONS = 2,
    MANY_SESSIONS = 50,
    ENOUGH_TO_COMPLETE = 5 /* words */
};

/* How much a form counts, where the word as typed counts 1. */
#define RESPACED 0.9F
#define SAME_STEM 0.8F
#define LIKELY_MEANT 0.7F
#define RELATED 0.5F
#define PERHAPS_MEANT 0.35F
#define ONLY_A_NAME 0.3F

static const char FILLER[] =
    " a about after again all also am an and any are aren as at be because been before being both but by can could"
    " couldn did didn do does doesn doing don during each for from had hadn has hasn have haven having he her here"
    " hers him his how i if in into is isn it its just ll me my no not of on or our ours re she should shouldn so"
    " some such than that the their theirs them then there these they this those to too us ve very was wasn we"
    " were weren what when where whether which while who whom whose why will with would wouldn you your yours ";

static const char *const MONTHS[] = {"january", "february",  "march",   "april",    "may",      "june", "july",
                                     "august",  "september", "october", "november", "december", NULL};

struct clue_maker {
    struct search *search;
    struct arena *arena; /* the result's, since near hits keep their terms */
    struct clues clues;
    bool is_sentence; /* whose words are whole and meant, where a few keywords may each be half typed */
};

bool clue_is_filler(const char *word)
{
    char spaced[TOKEN_LONGEST_WORD + 3];
    snprintf(spaced, sizeof spaced, " %s ", word);
    return strstr(FILLER, spaced) != NULL;
}

/* Moves a form towards the front, past those that weigh less, but for the one that was typed. */
static void settle(struct clue *clue, struct form *form)
{
    for (; form > clue->forms.items + 1 && form[-1].weight < form->weight; form--) {
        struct form lighter = form[-1];
        form[-1] = *form;
        *form = lighter;
    }
}

/* True if it is new, and some session has it. A form that was guessed in two ways counts by the closer. */
static bool add_form(struct search *search, struct clue *clue, struct form form)
{
    uint64_t hash = term_hash(&form.term);
    LIST_EACH (struct form, known, clue->forms)
        if (!form.is_name && term_hash(&known->term) == hash) {
            known->weight = MAX(known->weight, form.weight);
            settle(clue, known);
            return false;
        }
    form.found = form.is_name ? occurrences_in_names(search, &form.term) : occurrences_of(search, &form.term);
    if (!form.found.count && clue->forms.count)
        return false;
    LIST_ADD(clue->forms, form);
    settle(clue, LIST_LAST(clue->forms));
    return form.found.count > 0;
}

static struct term whole(struct term term)
{
    term.prefix = false;
    return term;
}

struct clues clues_for_exact_hits(struct search *search)
{
    struct clues clues = {0};
    LIST_EACH (const struct term, term, search->result->pattern.terms) {
        if (!term_is_wanted_text(term))
            continue;
        struct clue clue = {.typed = term->value};
        add_form(search, &clue, (struct form){.term = *term, .weight = 1, .overlaps = term->prefix});
        /* Where it is cheap to tell, a session that has the last word whole is ahead of one that has a longer. */
        if (term->prefix && clue.forms.items[0].found.document_count &&
            add_form(search, &clue, (struct form){.term = whole(*term), .weight = 1}))
            clue.forms.items[0].weight = SAME_STEM;
        LIST_ADD(clues, clue);
    }
    return clues;
}

static bool add_guess(struct clue_maker *maker, struct clue *clue, struct term term, float weight)
{
    return add_form(maker->search, clue,
                    (struct form){.term = term, .weight = weight, .changed = true, .overlaps = term.prefix});
}

static bool add_guessed_word(struct clue_maker *maker, struct clue *clue, const char *word, float weight)
{
    return add_guess(maker, clue, term_of_words(&word, 1, WORDS_IN_A_ROW, maker->arena), weight);
}

static void add_guessed_words(struct clue_maker *maker, struct clue *clue, struct strings words, float weight)
{
    LIST_EACH (const char *const, word, words)
        add_guessed_word(maker, clue, *word, weight);
    LIST_RELEASE(words);
}

static struct occurrences sessions_of_date(struct search *search, const char *word)
{
    int month = name_index(MONTHS, word);
    if (month >= 0)
        return occurrences_at_date(search, "%m", arena_printf(&search->arena, "%02d", month + 1));
    int64_t year;
    if (strlen(word) == 4 && text_to_int(word, &year) && year / 100 == 20)
        return occurrences_at_date(search, "%Y", word);
    return (struct occurrences){0};
}

static bool is_known(const struct clue_maker *maker, const struct term *term)
{
    LIST_EACH (const struct clue, clue, maker->clues)
        if (term_hash(&clue->forms.items[0].term) == term_hash(term))
            return true;
    return false;
}

/* A word that the history has was most likely meant, so it gets little more than its other forms. One that is nowhere
 * may be misspelled, half typed, or cut from the middle of something. */
static void add_guesses(struct clue_maker *maker, struct clue *clue, const char *word, bool is_last)
{
    struct search *search = maker->search;
    struct term start = clue->forms.items[0].term;
    start.prefix = true;
    size_t sessions = clue->forms.items[0].found.sessions;
    bool is_nowhere = !clue->forms.items[0].found.count;
    if (strlen(word) >= SHORTEST_COMPLETED && (is_last || is_nowhere || !maker->is_sentence))
        add_guess(maker, clue, start, is_last || is_nowhere ? LIKELY_MEANT : PERHAPS_MEANT);
    /* The start of a common word is that word, still being typed. */
    if (is_last && is_nowhere && LIST_LAST(clue->forms)->found.sessions >= MANY_SESSIONS)
        return;
    size_t forms = clue->forms.count;
    add_guessed_words(maker, clue, variants_of(search, word, VARIANT_SAME_STEM), SAME_STEM);
    bool is_unknown = is_nowhere && clue->forms.count == forms;
    if (is_nowhere || !maker->is_sentence)
        add_guessed_words(maker, clue, variants_of(search, word, VARIANT_RELATED), RELATED);
    if (is_nowhere || (sessions <= FEW_SESSIONS && !maker->is_sentence))
        add_guessed_words(maker, clue, variants_of(search, word, VARIANT_LOOKALIKE),
                          is_unknown ? LIKELY_MEANT : PERHAPS_MEANT);
    add_guessed_words(maker, clue, variants_of(search, word, VARIANT_SHORT_HASH), LIKELY_MEANT);
}

/* A last word that is in so many documents stays the prefix that the exact search has looked up already. Its other
 * forms would each cost a keystroke as much again, and it weighs next to nothing. */
static bool starts_a_common_word(struct search *search, struct term term)
{
    term.prefix = true;
    struct occurrences found = occurrences_of(search, &term);
    return found.sessions >= MANY_SESSIONS && !found.document_count;
}

static void add_word(struct clue_maker *maker, const char *typed, const char *word, bool is_last)
{
    struct search *search = maker->search;
    struct term term = term_of_words(&word, 1, WORDS_IN_A_ROW, maker->arena);
    if (clue_is_filler(word) || strlen(word) < 2 || is_known(maker, &term))
        return;
    struct clue clue = {.typed = typed, .dated = sessions_of_date(search, word)};
    term.prefix = is_last && starts_a_common_word(search, term);
    add_form(search, &clue, (struct form){.term = term, .weight = 1});
    if (!term.prefix)
        add_guesses(maker, &clue, word, is_last);
    add_form(search, &clue, (struct form){.term = term, .weight = ONLY_A_NAME, .is_name = true});
    LIST_ADD(maker->clues, clue);
}

/* In `ock_retry_cou`, the first word may be the end of a longer one, and the last its start. */
static void add_cut_ends(struct clue_maker *maker, struct clue *clue, const struct strings *words)
{
    struct term term = term_of_words(words->items, words->count, WORDS_JOINED, maker->arena);
    term.prefix = true;
    if (add_guess(maker, clue, term, LIKELY_MEANT))
        return;
    const char *first = words->items[0];
    struct strings longer = variants_of(maker->search, first, VARIANT_ENDING_SO);
    bool found = false;
    LIST_EACH (const char *const, word, longer) {
        words->items[0] = *word;
        /* The first pair is far quicker to look up, and nearly always nowhere. */
        term = term_of_words(words->items, 2, WORDS_JOINED, &maker->search->arena);
        if (words->count > 2 && !occurrences_of(maker->search, &term).count)
            continue;
        term = term_of_words(words->items, words->count, WORDS_JOINED, maker->arena);
        term.prefix = true;
        found |= add_guess(maker, clue, term, LIKELY_MEANT);
    }
    words->items[0] = first;
    LIST_RELEASE(longer);
    if (found || words->count < 3 || strlen(first) > SHORTEST_COMPLETED)
        return;
    term = term_of_words(words->items + 1, words->count - 1, WORDS_JOINED, maker->arena);
    term.prefix = true;
    add_guess(maker, clue, term, LIKELY_MEANT);
}

/* False if nothing like it is anywhere. */
static bool add_compound(struct clue_maker *maker, const struct term *term, const struct strings *words)
{
    struct clue clue = {.typed = term->value};
    if (is_known(maker, term))
        return true;
    bool is_nowhere = !add_form(maker->search, &clue, (struct form){.term = *term, .weight = 1});
    struct buf run_together = {0};
    LIST_EACH (const char *const, word, *words)
        buf_puts(&run_together, *word);
    if (run_together.length <= TOKEN_LONGEST_WORD)
        add_guessed_word(maker, &clue, buf_text(&run_together), RESPACED);
    buf_release(&run_together);
    if (!strpbrk(term->value, "/."))
        add_guess(maker, &clue, term_of_words(words->items, words->count, WORDS_IN_A_ROW, maker->arena), RESPACED);
    if (is_nowhere)
        add_cut_ends(maker, &clue, words);
    add_form(maker->search, &clue, (struct form){.term = *term, .weight = ONLY_A_NAME, .is_name = true});
    if (is_nowhere && clue.forms.count == 1) {
        LIST_RELEASE(clue.forms);
        return false;
    }
    LIST_ADD(maker->clues, clue);
    return true;
}

/* In a script without spaces each character is a word here, and two in a row say far more than one. */
static void add_pieces(struct clue_maker *maker, const struct strings *words, bool is_last)
{
    for (size_t i = 0; i < words->count && maker->clues.count < MOST_CLUES; i++) {
        const char *word = words->items[i];
        if (text_characters(word) > 1) {
            add_word(maker, word, word, is_last && i + 1 == words->count);
        } else if (strlen(word) > 1 && i + 1 < words->count) {
            struct term pair = term_of_words(words->items + i, 2, WORDS_JOINED, maker->arena);
            struct clue clue = {.typed = pair.value};
            if (add_form(maker->search, &clue, (struct form){.term = pair, .weight = 1}))
                LIST_ADD(maker->clues, clue);
            else
                LIST_RELEASE(clue.forms);
        }
    }
}

static void add_term(struct clue_maker *maker, const struct term *term)
{
    struct strings words = {0};
    term_add_words(term, maker->arena, &words);
    bool has_apostrophe = strchr(term->value, '\'') || strstr(term->value, "’");
    if (term->quoted) {
        struct clue clue = {.typed = term->value};
        add_form(maker->search, &clue, (struct form){.term = *term, .weight = 1});
        LIST_ADD(maker->clues, clue);
    } else if (words.count == 1) {
        add_word(maker, term_bare_text(term, maker->arena), words.items[0], term->prefix);
    } else if (has_apostrophe || !add_compound(maker, term, &words)) {
        add_pieces(maker, &words, term->prefix);
    }
    LIST_RELEASE(words);
}

static bool is_sentence(const struct search *search)
{
    LIST_EACH (const struct demand, demand, search->demands)
        if (clue_is_filler(demand->terms[0].tokens.items[0]))
            return true;
    return search->demands.count > ENOUGH_TO_COMPLETE;
}

struct clues clues_for_near_hits(struct search *search)
{
    struct clue_maker maker = {search, &search->result->arena, {0}, is_sentence(search)};
    LIST_EACH (const struct demand, demand, search->demands)
        for (size_t i = 0; i < demand->term_count && maker.clues.count < MOST_CLUES; i++)
            add_term(&maker, &demand->terms[i]);
    return maker.clues;
}

void clues_release(struct clues *clues)
{
    LIST_EACH (struct clue, clue, *clues)
        LIST_RELEASE(clue->forms);
    LIST_RELEASE(*clues);
}
