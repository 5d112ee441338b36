/* Seeded random numbers that are the same on every machine (SplitMix64). */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

static inline size_t random_below(uint64_t *state, size_t limit)
{
    return limit ? (size_t)(random_next(state) % limit) : 0;
}

/* In (0, 1). */
static inline double random_fraction(uint64_t *state)
{
    return ((double)(random_next(state) >> 12) + 0.5) / 4503599627370496.0;
}

#define RANDOM_ITEM(state, array) (array)[random_below(state, sizeof(array) / sizeof((array)[0]))]
