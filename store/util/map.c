#include "store/util/map.h"

#include <string.h>
#define XXH_INLINE_ALL /* most of what is hashed is a word, and the call would cost as much */
#include <xxhash.h>

enum {
    FIRST_CAPACITY = 16
};

struct map_slot {
    uint64_t key; /* inverted, so that calloc's zero means free and the key 0 is usable */
    int64_t value;
};

uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, length, seed);
}

uint64_t hash_text(const char *text)
{
    return hash_bytes(text, text ? strlen(text) : 0, 0);
}

uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    return hash_bytes(&value, sizeof value, hash);
}

static uint64_t stored_form(uint64_t key)
{
    return key == UINT64_MAX ? UINT64_C(0x5bd1e9955bd1e995) : ~key;
}

static size_t first_place(uint64_t stored)
{
    return (size_t)((stored * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

static struct map_slot *find(const struct map *map, uint64_t stored)
{
    for (size_t at = first_place(stored);; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->key == stored || !slot->key)
            return slot;
    }
}

static void grow_to(struct map *map, size_t capacity)
{
    struct map old = *map;
    map->capacity = capacity;
    map->slots = xcalloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void map_reserve(struct map *map, size_t count)
{
    size_t capacity = FIRST_CAPACITY;
    while (capacity * 3 <= count * 4)
        capacity *= 2;
    if (capacity > map->capacity)
        grow_to(map, capacity);
}

void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->capacity)
        __builtin_prefetch(&map->slots[first_place(stored_form(key)) & (map->capacity - 1)]);
}

bool map_get(const struct map *map, uint64_t key, int64_t *value)
{
    const struct map_slot *slot = map->count ? find(map, stored_form(key)) : NULL;
    if (!slot || !slot->key)
        return false;
    if (value)
        *value = slot->value;
    return true;
}

int64_t *map_at(struct map *map, uint64_t key, int64_t initial)
{
    if (map->count * 4 >= map->capacity * 3)
        grow_to(map, map->capacity ? map->capacity * 4 : FIRST_CAPACITY);
    struct map_slot *slot = find(map, stored_form(key));
    if (!slot->key) {
        *slot = (struct map_slot){stored_form(key), initial};
        map->count++;
    }
    return &slot->value;
}

void map_put(struct map *map, uint64_t key, int64_t value)
{
    *map_at(map, key, value) = value;
}

bool map_add(struct map *map, uint64_t key)
{
    size_t before = map->count;
    map_at(map, key, 0);
    return map->count > before;
}

void map_release(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

void map_add_all(struct map *map, const void *keys, size_t size)
{
    uint64_t key;
    for (size_t at = 0; at + sizeof key <= size; at += sizeof key) {
        memcpy(&key, (const char *)keys + at, sizeof key);
        map_add(map, key);
    }
}
