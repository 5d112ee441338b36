#include "store/query/search/spelling.h"

#include "store/schema/tokenizer.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LETTERS_FOR_MILD_SLIP = 4,
    LETTERS_FOR_TWO_SLIPS = 9,
    LONGEST_CHARACTER = 4 /* bytes */
};

struct letters {
    int32_t at[TOKEN_LONGEST_WORD + 1];
    int count;
};

static void decode(const char *word, size_t length, struct letters *out)
{
    out->count = 0;
    for (size_t at = 0; at < length && out->count < TOKEN_LONGEST_WORD;)
        at += text_decode(word + at, length - at, &out->at[out->count++]);
}

static int slips_allowed(int letters)
{
    return (letters >= LETTERS_FOR_MILD_SLIP) + (letters >= LETTERS_FOR_TWO_SLIPS);
}

/* Whether the rests of two words are at most this many slips apart. With so few allowed, it is quickest to skip what
 * they share and try each kind of slip at the first difference. */
static bool are_within(const int32_t *a, int a_count, const int32_t *b, int b_count, int slips)
{
    while (a_count && b_count && *a == *b) {
        a++, a_count--;
        b++, b_count--;
    }
    if (!a_count || !b_count)
        return a_count + b_count <= slips;
    if (!slips)
        return false;
    bool swapped = a_count > 1 && b_count > 1 && a[0] == b[1] && a[1] == b[0];
    return (swapped && are_within(a + 2, a_count - 2, b + 2, b_count - 2, slips - 1)) ||
           are_within(a + 1, a_count - 1, b + 1, b_count - 1, slips - 1) ||
           are_within(a + 1, a_count - 1, b, b_count, slips - 1) ||
           are_within(a, a_count, b + 1, b_count - 1, slips - 1);
}

/* For words that are one slip apart: a letter is missing, or they have the same letters. */
static bool is_mild_slip(const struct letters *typed, const struct letters *word)
{
    if (word->count != typed->count)
        return word->count > typed->count;
    int32_t difference = 0;
    for (int i = 0; i < typed->count; i++)
        difference += typed->at[i] - word->at[i];
    return difference == 0;
}

int spelling_slips(const char *typed, size_t typed_length, const char *word, size_t length)
{
    size_t widest_gap = text_is_ascii(typed, typed_length) ? 2 : 2 * LONGEST_CHARACTER;
    if (MAX(length, typed_length) - MIN(length, typed_length) > widest_gap)
        return -1;
    struct letters a, b;
    decode(typed, typed_length, &a);
    decode(word, length, &b);
    for (int slips = 1; slips <= slips_allowed(a.count); slips++)
        if (are_within(a.at, a.count, b.at, b.count, slips))
            return a.count > LETTERS_FOR_MILD_SLIP || is_mild_slip(&a, &b) ? slips : -1;
    return -1;
}

/* With one piece more than there may be slips, one piece has none. A letter is left out between each two, so that a
 * swap cannot spoil both. */
void spelling_add_pieces(const char *typed, struct arena *arena, struct strings *out)
{
    size_t letters = text_characters(typed), slips = (size_t)slips_allowed((int)letters);
    if (!slips || strpbrk(typed, "0123456789"))
        return;
    size_t pieces = slips + 1, usable = letters - slips;
    for (size_t piece = 0; piece < pieces; piece++) {
        size_t start = text_prefix_bytes(typed, usable * piece / pieces + piece);
        size_t end = text_prefix_bytes(typed, usable * (piece + 1) / pieces + piece);
        LIST_ADD(*out, arena_printf(arena, "%s%.*s%s", piece == 0 ? "\n" : "", (int)(end - start), typed + start,
                                    piece == slips ? "\n" : ""));
    }
}
