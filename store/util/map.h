/* Hashing, and a table from 64-bit keys to numbers. A string's key is its hash. Zeroed is empty. */
#pragma once

#include "store/util/memory.h"

uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed);
uint64_t hash_text(const char *text); /* NULL hashes like "" */
uint64_t hash_mix(uint64_t hash, uint64_t value);

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

/* Makes room for so many keys in all. */
void map_reserve(struct map *map, size_t count);
/* Has the key's place fetched from memory, for a look-up that comes a little later. */
void map_prefetch(const struct map *map, uint64_t key);
/* `value` may be NULL, to ask only whether the key is there. */
bool map_get(const struct map *map, uint64_t key, int64_t *value);
/* The value under `key`, added as `initial` if new. Valid until the next addition. */
NEVER_NULL int64_t *map_at(struct map *map, uint64_t key, int64_t initial);
void map_put(struct map *map, uint64_t key, int64_t value);
/* For use as a set: true if the key was new. */
bool map_add(struct map *map, uint64_t key);
/* The same for `size` bytes of packed keys. */
void map_add_all(struct map *map, const void *keys, size_t size);
void map_release(struct map *map);
