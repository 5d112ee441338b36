#include "store/schema/bulk_filter.h"

#include "store/util/map.h"

enum {
    SHORTEST_WORD = 3,
    SHORTEST_NUMBER = 4,
    MARK_BITS = 24, /* of a hash, below those that choose the slice */
    MEAN_STEP = 16384,
    LONG_STEP = 0xffff, /* leads to no mark: the next step goes on from there */
    STEP_BYTES = 2
};

bool bulk_keeps_word(const char *word, size_t length)
{
    if (length != SHORTEST_WORD)
        return length >= SHORTEST_NUMBER;
    for (size_t i = 0; i < length; i++)
        if (word[i] < '0' || word[i] > '9')
            return true;
    return false;
}

uint32_t bulk_hash(const char *word, size_t length)
{
    uint32_t hash = (uint32_t)hash_bytes(word, length, 0);
    return hash ? hash : 1;
}

int bulk_slice_number(uint32_t hash)
{
    return (int)(hash >> MARK_BITS);
}

static uint32_t mark_of(uint32_t hash, size_t words_in_slice)
{
    uint64_t low_bits = hash & ((UINT32_C(1) << MARK_BITS) - 1);
    return (uint32_t)(low_bits * words_in_slice * MEAN_STEP >> MARK_BITS);
}

static uint32_t step_at(const unsigned char *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static void pack_slice(struct buf *out, const uint32_t *hashes, size_t count)
{
    /* The range holds fewer long steps than marks. */
    unsigned char bytes[1 + 2 * UINT8_MAX * STEP_BYTES] = {(unsigned char)count};
    size_t size = 1;
    uint32_t reached = 0;
    for (size_t i = 0; i < count;) {
        uint32_t step = MIN(mark_of(hashes[i], count) - reached, LONG_STEP);
        bytes[size++] = (unsigned char)step;
        bytes[size++] = (unsigned char)(step >> 8);
        reached += step;
        i += step != LONG_STEP;
    }
    buf_add(out, bytes, size);
}

void bulk_filter_pack(struct buf *out, const uint32_t *hashes, size_t count)
{
    size_t end = 0;
    for (int slice = 0; slice < BULK_SLICES; slice++) {
        size_t first = end;
        while (end < count && bulk_slice_number(hashes[end]) == slice)
            end++;
        pack_slice(out, hashes + first, MIN(end - first, UINT8_MAX));
    }
}

bool bulk_next_slice(struct bulk_slices *rest, struct bulk_slices *slice)
{
    if (!rest->size)
        return false;
    size_t size = 1;
    for (int left = rest->bytes[0]; left && size + STEP_BYTES <= rest->size; size += STEP_BYTES)
        left -= step_at(rest->bytes + size) != LONG_STEP;
    *slice = (struct bulk_slices){rest->bytes, size};
    *rest = (struct bulk_slices){rest->bytes + size, rest->size - size};
    return true;
}

bool bulk_slice_has(struct bulk_slices slice, uint32_t hash)
{
    uint32_t wanted = mark_of(hash, slice.bytes[0]), reached = 0;
    for (size_t at = 1; at < slice.size && reached <= wanted; at += STEP_BYTES) {
        uint32_t step = step_at(slice.bytes + at);
        reached += step;
        if (reached == wanted && step != LONG_STEP)
            return true;
    }
    return false;
}
