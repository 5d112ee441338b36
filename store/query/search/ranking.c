/* The score is BM25's, from no more than the ids of the documents that have each word.
 *
 * A word is worth more the fewer sessions have it. It adds that worth for the number of the session's documents that
 * have it, with less for each further one and less in a long session, and again if it is in the title. To this comes
 * the worth of the words that the session's best single document has, since what is remembered together was mostly
 * said together. Exact hits all have every word, so the title tells them apart; among near hits that document does. */
#include "store/query/search/ranking.h"

#include "store/schema/row_id.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define SATURATION 0.6F
#define TITLE_LENGTH_WEIGHT 0.6F
#define USUAL_TITLE_BYTES 50.0F
#define DATE_WEIGHT 2.0F

static const struct {
    float title, together, length;
} WEIGHTS[] = {
    [TIER_EXACT] = {1.5F, 0.3F, 0.75F},
    [TIER_NEAR] = {0.5F, 1.0F, 0.5F},
};

struct scored_document {
    int64_t id;
    float worth;
};

struct scored_documents {
    struct scored_document *items; /* by id */
    size_t count, capacity;
};

/* What one session has of the clue in hand. */
struct share {
    uint32_t documents, overlapping_documents;
    float worth, title_worth;
    float unplaced_worth; /* of forms too common for their documents to be known */
    bool counted;
};

struct ranker {
    struct search *search;
    enum tier tier;
    const bool *candidates;
    struct score *scores;
    struct share *shares;
    struct scored_documents documents;
};

static float rarity(const struct search *search, size_t sessions)
{
    float all = (float)MAX(search->catalog->family_count, sessions), having = (float)sessions;
    return logf(1 + (all - having + 0.5F) / (having + 0.5F));
}

/* Adds to `sessions` those that have a form of at least this weight, or the one typed, and were not counted yet. */
static void count_sessions(struct ranker *ranker, const struct clue *clue, float weight, size_t *sessions)
{
    LIST_EACH (const struct form, form, clue->forms)
        for (size_t i = 0; (form == clue->forms.items || form->weight >= weight) && i < form->found.count; i++) {
            uint32_t entry = form->found.presences[i].entry;
            *sessions +=
                !ranker->shares[entry].counted && ranker->search->catalog->entries.items[entry].family == entry;
            ranker->shares[entry].counted = true;
        }
}

/* Gives both lists as one, and releases them. A document that is in both has the sum, or else the greater worth. */
static struct scored_documents merge(struct scored_documents a, struct scored_documents b, bool sums)
{
    struct scored_documents merged = {xmalloc((a.count + b.count + 1) * sizeof *merged.items), 0, a.count + b.count};
    for (size_t i = 0, j = 0; i < a.count || j < b.count; merged.count++) {
        struct scored_document *next = &merged.items[merged.count];
        if (j == b.count || (i < a.count && a.items[i].id < b.items[j].id)) {
            *next = a.items[i++];
        } else if (i == a.count || b.items[j].id < a.items[i].id) {
            *next = b.items[j++];
        } else {
            float left = a.items[i++].worth, right = b.items[j].worth;
            *next = (struct scored_document){b.items[j++].id, sums ? left + right : MAX(left, right)};
        }
    }
    LIST_RELEASE(a);
    LIST_RELEASE(b);
    return merged;
}

static struct scored_documents documents_of(const struct form *form, float worth)
{
    size_t count = form->found.document_count;
    struct scored_documents documents = {xmalloc((count + 1) * sizeof *documents.items), count, count};
    for (size_t i = 0; i < count; i++)
        documents.items[i] = (struct scored_document){form->found.documents[i], worth};
    return documents;
}

static void share_form(struct ranker *ranker, const struct form *form, float worth)
{
    for (size_t i = 0; i < form->found.count; i++) {
        struct presence presence = form->found.presences[i];
        struct share *share = &ranker->shares[presence.entry];
        if (!ranker->candidates[presence.entry])
            continue;
        share->worth = MAX(share->worth, worth);
        if (form->is_name)
            continue;
        if (form->overlaps)
            share->overlapping_documents = presence.documents;
        else
            share->documents += presence.documents;
        if (!form->found.document_count)
            share->unplaced_worth = MAX(share->unplaced_worth, worth);
        if (presence.in_title)
            share->title_worth = MAX(share->title_worth, worth);
    }
}

/* A word says more of a short title than of the long start of a prompt. */
static float brevity(const struct catalog_entry *entry)
{
    return 1 / (1 + TITLE_LENGTH_WEIGHT * ((float)entry->title_bytes / USUAL_TITLE_BYTES - 1));
}

static void add_shares(struct ranker *ranker)
{
    const struct catalog *catalog = ranker->search->catalog;
    for (size_t entry = 0; entry < catalog->entries.count; entry++) {
        const struct share *share = &ranker->shares[entry];
        if (share->worth <= 0)
            continue;
        float documents = (float)MAX(MAX(share->documents, share->overlapping_documents), 1);
        float length = catalog->entries.items[entry].prose_bytes / catalog->mean_prose_bytes;
        float damping = SATURATION * (1 + WEIGHTS[ranker->tier].length * (length - 1));
        struct score *score = &ranker->scores[entry];
        score->total += share->worth * (1 + SATURATION) * documents / (documents + damping);
        if (share->title_worth > 0)
            score->total += WEIGHTS[ranker->tier].title * share->title_worth * brevity(&catalog->entries.items[entry]);
        /* So common a word is taken to be in the best document too. */
        score->total += WEIGHTS[ranker->tier].together * share->unplaced_worth;
    }
}

/* A guess is as rare as all the forms together that are no further off, so that a rare misspelling does not outweigh
 * the word itself. */
static void add_clue(struct ranker *ranker, const struct clue *clue)
{
    struct search *search = ranker->search;
    memset(ranker->shares, 0, search->entry_count * sizeof *ranker->shares);
    struct scored_documents documents = {0};
    size_t sessions = 0;
    float counted_weight = INFINITY;
    LIST_EACH (const struct form, form, clue->forms) {
        float weight = form == clue->forms.items ? FLT_MAX : form->weight;
        if (weight < counted_weight)
            count_sessions(ranker, clue, counted_weight = weight, &sessions);
        float worth = form->weight * rarity(search, sessions);
        share_form(ranker, form, worth);
        documents = merge(documents, documents_of(form, worth), false);
    }
    add_shares(ranker);
    ranker->documents = merge(ranker->documents, documents, true);
}

static void offer_document(struct score *score, float *best_to_show, const struct scored_document *document)
{
    score->held_together = MAX(score->held_together, document->worth);
    if (row_kind_of(document->id) != ROW_LABEL && document->worth > *best_to_show) {
        *best_to_show = document->worth;
        score->best_document = document->id;
    }
}

static void add_best_documents(struct ranker *ranker)
{
    struct search *search = ranker->search;
    float *best_to_show = search_array(search, sizeof *best_to_show);
    LIST_EACH (const struct scored_document, document, ranker->documents) {
        size_t entry;
        if (!catalog_find(&search->catalog->by_key, row_session(document->id), &entry))
            continue;
        uint32_t family = search->catalog->entries.items[entry].family;
        if (ranker->candidates[entry])
            offer_document(&ranker->scores[entry], &best_to_show[entry], document);
        if (ranker->candidates[family] && family != entry)
            offer_document(&ranker->scores[family], &best_to_show[family], document);
    }
    for (size_t entry = 0; entry < search->entry_count; entry++)
        ranker->scores[entry].total += WEIGHTS[ranker->tier].together * ranker->scores[entry].held_together;
}

/* A date only lifts a session that has some word. */
static void add_date(struct ranker *ranker, const struct occurrences *dated)
{
    for (size_t i = 0; i < dated->count; i++) {
        struct score *score = &ranker->scores[dated->presences[i].entry];
        if (score->total > 0)
            score->total += DATE_WEIGHT * rarity(ranker->search, dated->sessions);
    }
}

struct score *ranking_score(struct search *search, const struct clues *clues, enum tier tier, const bool *candidates)
{
    struct ranker ranker = {.search = search,
                            .tier = tier,
                            .candidates = candidates,
                            .scores = search_array(search, sizeof *ranker.scores),
                            .shares = search_array(search, sizeof *ranker.shares)};
    LIST_EACH (const struct clue, clue, *clues)
        add_clue(&ranker, clue);
    add_best_documents(&ranker);
    LIST_EACH (const struct clue, clue, *clues)
        add_date(&ranker, &clue->dated);
    LIST_RELEASE(ranker.documents);
    return ranker.scores;
}

struct sort_item {
    uint32_t key, entry;
};

/* A radix sort, a byte at a time: qsort would take two milliseconds of a keystroke that finds every session. */
static void sort_by_key(struct sort_item *items, struct sort_item *spare, size_t count)
{
    for (unsigned shift = 0; shift < 32; shift += 8) {
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(items[i].key >> shift & UINT8_MAX) + 1]++;
        for (size_t byte = 1; byte <= UINT8_MAX; byte++)
            starts[byte] += starts[byte - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[items[i].key >> shift & UINT8_MAX]++] = items[i];
        memcpy(items, spare, count * sizeof *items);
    }
}

void ranking_add_rows(struct search *search, const struct score *scores, const bool *candidates,
                      struct session_rows *out)
{
    struct sort_item *items = xmalloc((2 * search->entry_count + 1) * sizeof *items);
    size_t count = 0;
    for (uint32_t entry = 0; entry < search->entry_count; entry++) {
        /* Floats that are not negative are in the order of their bits. */
        uint32_t bits;
        memcpy(&bits, &scores[entry].total, sizeof bits);
        if (candidates[entry])
            items[count++] = (struct sort_item){~bits, entry};
    }
    sort_by_key(items, items + search->entry_count, count);
    for (size_t i = 0; i < count; i++)
        LIST_ADD(*out, &search->catalog->rows[items[i].entry]);
    free(items);
}
