#include "store/query/search/search_cache.h"

#include <string.h>

enum {
    KEPT_BYTES = 1024 * 1024,
    DEAR_BYTES = KEPT_BYTES * 3 / 4
};

struct cached {
    uint64_t key;
    void *bytes;
    size_t size, effort;
    bool used; /* by the last search */
};

struct search_cache {
    struct catalog *catalog;
    int64_t generation;
    LIST(struct cached) things;
    struct map place_by_key;
    size_t size;
    struct titles titles;
};

struct search_cache *search_cache_new(int64_t generation)
{
    struct search_cache *cache = xcalloc(1, sizeof *cache);
    cache->generation = generation;
    return cache;
}

void search_cache_free(void *contents)
{
    struct search_cache *cache = contents;
    if (!cache)
        return;
    LIST_EACH (struct cached, thing, cache->things)
        free(thing->bytes);
    LIST_RELEASE(cache->things);
    map_release(&cache->place_by_key);
    titles_release(&cache->titles);
    catalog_let_go(cache->catalog);
    free(cache);
}

bool search_cache_is_of(const struct search_cache *cache, int64_t generation)
{
    return cache && cache->generation == generation;
}

void search_cache_set_catalog(struct search_cache *cache, struct catalog *catalog)
{
    cache->catalog = catalog;
    titles_init(&cache->titles, catalog);
}

struct catalog *search_cache_catalog(const struct search_cache *cache)
{
    return cache->catalog;
}

static int by_falling_effort(const void *left, const void *right)
{
    return COMPARE(((const struct cached *)right)->effort, ((const struct cached *)left)->effort);
}

/* What the last search used is what the next keystroke will, so that stays whatever its size. So do the dearest of the
 * rest: they are the history's commonest words, which come up in one search after another. */
void search_cache_trim(struct search_cache *cache)
{
    if (cache->size > KEPT_BYTES) {
        size_t kept = 0, dear_bytes = 0;
        LIST_SORT(cache->things, by_falling_effort);
        map_release(&cache->place_by_key);
        LIST_EACH (struct cached, thing, cache->things) {
            dear_bytes += thing->size;
            if (thing->used || (thing->effort && dear_bytes <= DEAR_BYTES)) {
                map_put(&cache->place_by_key, thing->key, (int64_t)kept);
                cache->things.items[kept++] = *thing;
            } else {
                cache->size -= thing->size + sizeof *thing;
                free(thing->bytes);
            }
        }
        cache->things.count = kept;
    }
    LIST_EACH (struct cached, thing, cache->things)
        thing->used = false;
}

const void *search_cache_get(struct search_cache *cache, enum cached_kind kind, uint64_t key)
{
    int64_t at;
    if (!map_get(&cache->place_by_key, hash_mix(kind, key), &at))
        return NULL;
    cache->things.items[at].used = true;
    return cache->things.items[at].bytes;
}

const void *search_cache_put(struct search_cache *cache, enum cached_kind kind, uint64_t key, const void *bytes,
                             size_t size)
{
    struct cached thing = {hash_mix(kind, key), memcpy(xmalloc(size), bytes, size), size, 0, true};
    map_put(&cache->place_by_key, thing.key, (int64_t)cache->things.count);
    LIST_ADD(cache->things, thing);
    cache->size += size + sizeof thing;
    return thing.bytes;
}

void search_cache_set_effort(struct search_cache *cache, enum cached_kind kind, uint64_t key, size_t effort)
{
    int64_t at;
    if (map_get(&cache->place_by_key, hash_mix(kind, key), &at))
        cache->things.items[at].effort = effort;
}

struct titles *search_cache_titles(struct search_cache *cache)
{
    return &cache->titles;
}
