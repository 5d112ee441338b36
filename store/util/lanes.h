/* Sixteen bytes of text at a time, for the few loops that every byte of every log goes through. */
#pragma once

#include <stdint.h>
#include <string.h>

enum {
    LANES = 16
};

/* A comparison gives -1 in each lane where it holds. Bytes past ASCII are negative. */
typedef signed char lanes __attribute__((vector_size(LANES)));

/* Lanes at and after `end` are 0. */
static inline lanes lanes_load(const char *at, const char *end)
{
    lanes loaded = {0};
    if (__builtin_expect(end - at >= LANES, 1)) {
        memcpy(&loaded, at, LANES);
        return loaded;
    }
    char padded[LANES] = {0};
    memcpy(padded, at, (size_t)(end - at));
    memcpy(&loaded, padded, LANES);
    return loaded;
}

/* A bit for each lane in which a comparison held, the first lane's lowest. */
static inline uint32_t lanes_bits(lanes held)
{
#ifdef __SSE2__
    typedef char bytes __attribute__((vector_size(LANES)));
    return (uint32_t)__builtin_ia32_pmovmskb128((bytes)held);
#else
    /* Each lane keeps its own bit, and the multiplication adds eight lanes up in the highest byte. */
    held &= (lanes){1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
    uint64_t halves[2], ones = UINT64_C(0x0101010101010101);
    memcpy(halves, &held, LANES);
    return (uint32_t)(halves[0] * ones >> 56 | halves[1] * ones >> 56 << 8);
#endif
}

/* The first lane in which a comparison held, or LANES. */
static inline size_t lanes_first(lanes held)
{
    return (size_t)__builtin_ctz(lanes_bits(held) | 1U << LANES);
}
