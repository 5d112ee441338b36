#include "store/index/gathering.h"

#include "store/schema/bulk_filter.h"
#include "store/schema/tokenizer.h"
#include "store/util/map.h"

#include <string.h>

enum {
    STRETCH_BYTES = 512 * 1024, /* about what one look at the log reads */
    FIRST_HASH_BITS = 12,
    OVERFLOW_PLACES = 256
};

/* ---- Bulk. ---- */

static size_t places_in_table(int bits)
{
    return ((size_t)1 << bits) + OVERFLOW_PLACES;
}

/* A hash's place is by its highest bits, and the table does not wrap round. So it is nearly in order all along. */
static bool put_hash(uint32_t *hashes, int bits, uint32_t hash)
{
    size_t at = hash >> (32 - bits), last = places_in_table(bits) - 1;
    while (hashes[at] != hash && hashes[at] && at < last)
        at++;
    bool is_new = !hashes[at];
    hashes[at] = hash;
    return is_new;
}

static void grow_table(struct gathered *gathered)
{
    int bits = gathered->hashes ? gathered->hash_bits + 2 : FIRST_HASH_BITS;
    uint32_t *hashes = xcalloc(places_in_table(bits), sizeof *hashes);
    for (size_t at = 0; gathered->hashes && at < places_in_table(gathered->hash_bits); at++)
        if (gathered->hashes[at])
            put_hash(hashes, bits, gathered->hashes[at]);
    free(gathered->hashes);
    gathered->hashes = hashes;
    gathered->hash_bits = bits;
}

/* Moves the hashes to the table's start, and sorts them by insertion, which is quick as they are nearly in order. */
static size_t sort_table(uint32_t *hashes, size_t places)
{
    size_t count = 0;
    for (size_t at = 0; at < places; at++) {
        hashes[count] = hashes[at];
        count += hashes[at] != 0;
    }
    for (size_t next = 1; next < count; next++) {
        uint32_t hash = hashes[next];
        size_t at = next;
        for (; at > 0 && hashes[at - 1] > hash; at--)
            hashes[at] = hashes[at - 1];
        hashes[at] = hash;
    }
    return count;
}

static void end_stretch(struct gathered *gathered)
{
    if (gathered->hashes) {
        struct bulk_stretch stretch = {gathered->first_call, gathered->last_call, {0}};
        size_t count = sort_table(gathered->hashes, places_in_table(gathered->hash_bits));
        bulk_filter_pack(&stretch.filter, gathered->hashes, count);
        LIST_ADD(gathered->stretches, stretch);
    }
    free(gathered->hashes);
    gathered->hashes = NULL;
    gathered->hash_count = 0;
    gathered->bulk_bytes = 0;
}

static bool take_bulk_word(void *context, const struct token *token)
{
    struct gathered *gathered = context;
    if (!bulk_keeps_word(token->text, token->length))
        return true;
    if (gathered->hash_count == MOST_STRETCH_WORDS)
        end_stretch(gathered);
    if (!gathered->hashes || gathered->hash_count >> (gathered->hash_bits - 1))
        grow_table(gathered);
    gathered->hash_count += put_hash(gathered->hashes, gathered->hash_bits, bulk_hash(token->text, token->length));
    return true;
}

void gather_bulk(struct gathered *gathered, int call, const char *text)
{
    /* Where it can be helped, a stretch does not end inside a text, whose lines must be found whole. */
    if (gathered->bulk_bytes > STRETCH_BYTES || gathered->hash_count > MOST_STRETCH_WORDS / 2)
        end_stretch(gathered);
    if (!gathered->hashes)
        gathered->first_call = gathered->last_call = call;
    gathered->first_call = MIN(gathered->first_call, call);
    gathered->last_call = MAX(gathered->last_call, call);
    size_t length = strlen(text);
    gathered->bulk_bytes += length;
    tokenize(text, length, TOKENS_WITH_SINGLE_PARTS, take_bulk_word, gathered);
}

/* ---- Documents. ---- */

struct distinct_words {
    struct buf *lines;
    struct map seen;
};

static bool take_word(void *context, const struct token *token)
{
    struct distinct_words *words = context;
    if (map_add(&words->seen, hash_bytes(token->text, token->length, 0))) {
        buf_add(words->lines, token->text, token->length);
        buf_putc(words->lines, '\n');
    }
    return true;
}

/* Gives the text's length. */
static int64_t add_words(struct distinct_words *words, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    tokenize(text, length, TOKENS_WITH_PARTS, take_word, words);
    return (int64_t)length;
}

void gather_words_of_text(struct buf *out, const char *text)
{
    struct distinct_words words = {.lines = out};
    add_words(&words, text);
    map_release(&words.seen);
}

/* These are the texts of the view `document`, but for the label, which only the writer knows. */
void gather_batch(struct gathered *gathered, const struct history *batch)
{
    end_stretch(gathered);
    struct distinct_words words = {.lines = &gathered->words};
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
    size_t size = gathered->words.capacity;
    LIST_EACH (const struct bulk_stretch, stretch, gathered->stretches)
        size += stretch->filter.capacity;
    return size;
}

void gathered_release(struct gathered *gathered)
{
    LIST_EACH (struct bulk_stretch, stretch, gathered->stretches)
        buf_release(&stretch->filter);
    LIST_RELEASE(gathered->stretches);
    buf_release(&gathered->words);
    free(gathered->hashes);
    *gathered = (struct gathered){0};
}
