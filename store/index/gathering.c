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
static void sort_hashes(struct open_stretch *open)
{
    uint32_t starts[DIGITS][DIGIT_VALUES] = {0};
    size_t count = open->hash_count;
    uint32_t *from = open->hashes, *to = from + MOST_STRETCH_WORDS;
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
        open->hashes[kept] = from[at];
        kept += at + 1 == count || from[at + 1] != from[at];
    }
    open->hash_count = kept;
}

static void end_stretch(struct gathered *gathered, struct open_stretch *open)
{
    if (open->hash_count) {
        struct bulk_stretch stretch = {open->first_call, open->last_call, {0}};
        sort_hashes(open);
        bulk_filter_pack(&stretch.filter, open->hashes, open->hash_count);
        LIST_ADD(gathered->stretches, stretch);
    }
    open->hash_count = 0;
    open->bulk_bytes = 0;
}

/* Ends the stretch if it has more than so many different words. */
static void make_room(struct gathered *gathered, struct open_stretch *open, size_t most)
{
    sort_hashes(open);
    if (open->hash_count > most)
        end_stretch(gathered, open);
}

struct bulk_collector {
    struct gathered *gathered;
    struct open_stretch *open;
};

static bool take_bulk_word(void *context, const struct token *token)
{
    const struct bulk_collector *collector = context;
    struct open_stretch *open = collector->open;
    if (!bulk_keeps_word(token->text, token->length))
        return true;
    if (open->hash_count == MOST_STRETCH_WORDS)
        make_room(collector->gathered, open, MOST_STRETCH_WORDS - MOST_STRETCH_WORDS / 16);
    open->hashes[open->hash_count++] = bulk_hash(token->text, token->length);
    return true;
}

void gather_bulk(struct gathered *gathered, int call, const char *text)
{
    size_t length = strlen(text);
    struct open_stretch *open = call == NO_CALL ? &gathered->of_edits : &gathered->of_calls;
    if (!open->hashes)
        open->hashes = xmalloc(2 * sizeof *open->hashes * MOST_STRETCH_WORDS);
    /* Where it can be helped, a stretch does not end inside a text, whose lines must be found whole. */
    if (open->bulk_bytes > STRETCH_BYTES)
        end_stretch(gathered, open);
    if (open->hash_count > MOST_STRETCH_WORDS / 2 && open->hash_count + length / 2 > MOST_STRETCH_WORDS)
        make_room(gathered, open, MOST_STRETCH_WORDS / 2);
    if (!open->hash_count)
        open->first_call = open->last_call = call;
    open->first_call = MIN(open->first_call, call);
    open->last_call = MAX(open->last_call, call);
    open->bulk_bytes += length;
    tokenize(text, length, TOKENS_WITH_SINGLE_PARTS, take_bulk_word, &(struct bulk_collector){gathered, open});
}

static void close_stretch(struct gathered *gathered, struct open_stretch *open)
{
    end_stretch(gathered, open);
    free(open->hashes);
    open->hashes = NULL;
}

/* With no call to go by, it takes the turn to tell whether a rewind leaves anything of a stretch. */
static void mark_turn_of_edits(struct gathered *gathered, const struct history *batch)
{
    int first_turn = RECORD_NUMBER_LIMIT;
    LIST_EACH (const struct touch, touch, batch->touches)
        if (touch->call == NO_CALL)
            first_turn = MIN(first_turn, touch->turn);
    LIST_EACH (struct bulk_stretch, stretch, gathered->stretches)
        if (stretch->first_call == NO_CALL)
            stretch->last_call = stretch_turn_mark(first_turn);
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
    close_stretch(gathered, &gathered->of_calls);
    close_stretch(gathered, &gathered->of_edits);
    mark_turn_of_edits(gathered, batch);
    struct word_collector words = {.set = &gathered->words};
    map_reserve(&words.seen, MIN(batch->turns.count * WORDS_IN_A_TURN, MOST_EXPECTED_WORDS));
    LIST_EACH (const struct turn, turn, batch->turns) {
        gathered->prose_bytes += add_words(&words, turn->prompt);
        gathered->prose_bytes += add_words(&words, turn->reply);
        add_words(&words, turn->error);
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
    free(gathered->of_calls.hashes);
    free(gathered->of_edits.hashes);
    *gathered = (struct gathered){0};
}
