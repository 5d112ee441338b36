#include "store/index/gathering.h"

#include "store/schema/bulk_filter.h"
#include "store/schema/tokenizer.h"
#include "store/util/map.h"

#include <string.h>

enum {
    STRETCH_BYTES = 512 * 1024, /* about what one look at the log reads */
    WORDS_IN_A_TURN = 200,
    MOST_EXPECTED_WORDS = 20000,
    DIGIT_BITS = 11,
    DIGITS = 3,
    DIGIT_VALUES = 1 << DIGIT_BITS
};

/* ---- Bulk. ---- */

static size_t digit_of(uint32_t hash, int digit)
{
    return hash >> digit * DIGIT_BITS & (DIGIT_VALUES - 1);
}

/* A radix sort, which then drops repeats. It has no branch on the hashes, and so beats a table that is asked about
 * each word. */
static void sort_hashes(struct gathered *gathered)
{
    uint32_t starts[DIGITS][DIGIT_VALUES] = {0};
    size_t count = gathered->hash_count;
    uint32_t *from = gathered->hashes, *to = from + MOST_STRETCH_WORDS;
    for (size_t at = 0; at < count; at++)
        for (int digit = 0; digit < DIGITS; digit++)
            starts[digit][digit_of(from[at], digit)]++;
    for (int digit = 0; digit < DIGITS; digit++) {
        for (uint32_t value = 0, total = 0; value < DIGIT_VALUES; value++) {
            total += starts[digit][value];
            starts[digit][value] = total - starts[digit][value];
        }
        for (size_t at = 0; at < count; at++)
            to[starts[digit][digit_of(from[at], digit)]++] = from[at];
        uint32_t *emptied = from;
        from = to;
        to = emptied;
    }
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        gathered->hashes[kept] = from[at];
        kept += at + 1 == count || from[at + 1] != from[at];
    }
    gathered->hash_count = kept;
}

static void end_stretch(struct gathered *gathered)
{
    if (gathered->hash_count) {
        struct bulk_stretch stretch = {gathered->first_call, gathered->last_call, {0}};
        sort_hashes(gathered);
        bulk_filter_pack(&stretch.filter, gathered->hashes, gathered->hash_count);
        LIST_ADD(gathered->stretches, stretch);
    }
    gathered->hash_count = 0;
    gathered->bulk_bytes = 0;
}

/* Ends the stretch if it has more than so many different words. */
static void make_room(struct gathered *gathered, size_t most)
{
    sort_hashes(gathered);
    if (gathered->hash_count > most)
        end_stretch(gathered);
}

static bool take_bulk_word(void *context, const struct token *token)
{
    struct gathered *gathered = context;
    if (!bulk_keeps_word(token->text, token->length))
        return true;
    if (gathered->hash_count == MOST_STRETCH_WORDS)
        make_room(gathered, MOST_STRETCH_WORDS - MOST_STRETCH_WORDS / 16);
    gathered->hashes[gathered->hash_count++] = bulk_hash(token->text, token->length);
    return true;
}

void gather_bulk(struct gathered *gathered, int call, const char *text)
{
    size_t length = strlen(text);
    if (!gathered->hashes)
        gathered->hashes = xmalloc(2 * sizeof *gathered->hashes * MOST_STRETCH_WORDS);
    /* Where it can be helped, a stretch does not end inside a text, whose lines must be found whole. */
    if (gathered->bulk_bytes > STRETCH_BYTES)
        end_stretch(gathered);
    if (gathered->hash_count > MOST_STRETCH_WORDS / 2 && gathered->hash_count + length / 2 > MOST_STRETCH_WORDS)
        make_room(gathered, MOST_STRETCH_WORDS / 2);
    if (!gathered->hash_count)
        gathered->first_call = gathered->last_call = call;
    gathered->first_call = MIN(gathered->first_call, call);
    gathered->last_call = MAX(gathered->last_call, call);
    gathered->bulk_bytes += length;
    tokenize(text, length, TOKENS_WITH_SINGLE_PARTS, take_bulk_word, gathered);
}

/* ---- Documents. ---- */

struct word_collector {
    struct gathered_words *set;
    struct map seen;
};

static bool take_word(void *context, const struct token *token)
{
    struct word_collector *words = context;
    struct gathered_words *set = words->set;
    uint64_t hash = hash_bytes(token->text, token->length, 0);
    if (map_add(&words->seen, hash)) {
        LIST_ADD(set->words, (struct listed_word){hash, (uint32_t)set->text.length, (uint32_t)token->length});
        buf_add(&set->text, token->text, token->length);
    }
    return true;
}

/* Gives the text's length. */
static int64_t add_words(struct word_collector *words, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    tokenize(text, length, TOKENS_WITH_PARTS, take_word, words);
    return (int64_t)length;
}

void gather_words_of_text(struct gathered_words *out, const char *text)
{
    struct word_collector words = {.set = out};
    add_words(&words, text);
    map_release(&words.seen);
}

void gathered_words_release(struct gathered_words *set)
{
    buf_release(&set->text);
    LIST_RELEASE(set->words);
}

/* These are the texts of the view `document`, but for the label, which only the writer knows. */
void gather_batch(struct gathered *gathered, const struct history *batch)
{
    end_stretch(gathered);
    free(gathered->hashes);
    gathered->hashes = NULL;
    struct word_collector words = {.set = &gathered->words};
    map_reserve(&words.seen, MIN(batch->turns.count * WORDS_IN_A_TURN, MOST_EXPECTED_WORDS));
    LIST_EACH (const struct turn, turn, batch->turns) {
        gathered->prose_bytes += add_words(&words, turn->prompt);
        gathered->prose_bytes += add_words(&words, turn->reply);
    }
    LIST_EACH (const struct checkpoint, checkpoint, batch->checkpoints) {
        add_words(&words, checkpoint->title);
        for (int section = 0; section < SECTION_COUNT; section++)
            add_words(&words, checkpoint->sections[section]);
    }
    LIST_EACH (const struct call, call, batch->calls) {
        add_words(&words, call->answer);
        if (call->kind == CALL_SHELL)
            add_words(&words, call->subject);
        if (call->status == CALL_FAILED)
            add_words(&words, call->output);
    }
    LIST_EACH (const struct touch, touch, batch->touches)
        add_words(&words, touch->path);
    LIST_EACH (const struct ref, ref, batch->refs) {
        add_words(&words, ref->value);
        add_words(&words, ref->url);
    }
    map_release(&words.seen);
}

size_t gathered_size(const struct gathered *gathered)
{
    size_t size = gathered->words.text.capacity + gathered->words.words.capacity * sizeof(struct listed_word);
    LIST_EACH (const struct bulk_stretch, stretch, gathered->stretches)
        size += stretch->filter.capacity;
    return size;
}

void gathered_release(struct gathered *gathered)
{
    LIST_EACH (struct bulk_stretch, stretch, gathered->stretches)
        buf_release(&stretch->filter);
    LIST_RELEASE(gathered->stretches);
    gathered_words_release(&gathered->words);
    free(gathered->hashes);
    *gathered = (struct gathered){0};
}
