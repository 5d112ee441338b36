#include "store/query/search/search_cache.h"

#include "store/schema/tokenizer.h"

#include <string.h>

enum {
    KEPT_BYTES = 1024 * 1024
};

struct cached {
    uint64_t key;
    void *bytes;
    size_t size;
    bool used; /* by the last search */
};

struct search_cache {
    struct catalog *catalog;
    int64_t generation;
    LIST(struct cached) things;
    struct map place_by_key;
    size_t size;
    struct arena title_arena;
    const char **title_words; /* for each entry, once asked for */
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
    arena_release(&cache->title_arena);
    free(cache->title_words);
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
    cache->title_words = xcalloc(catalog->entries.count, sizeof *cache->title_words);
}

struct catalog *search_cache_catalog(const struct search_cache *cache)
{
    return cache->catalog;
}

/* What the last search used is what the next keystroke will, so that stays whatever its size. */
void search_cache_trim(struct search_cache *cache)
{
    if (cache->size > KEPT_BYTES) {
        size_t kept = 0;
        map_release(&cache->place_by_key);
        LIST_EACH (struct cached, thing, cache->things) {
            if (thing->used) {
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
    struct cached thing = {hash_mix(kind, key), memcpy(xmalloc(size), bytes, size), size, true};
    map_put(&cache->place_by_key, thing.key, (int64_t)cache->things.count);
    LIST_ADD(cache->things, thing);
    cache->size += size + sizeof thing;
    return thing.bytes;
}

static bool add_title_word(void *context, const struct token *token)
{
    buf_add(context, token->text, token->length);
    buf_putc(context, ' ');
    return true;
}

const char *search_cache_title_words(struct search_cache *cache, size_t entry)
{
    if (!cache->title_words[entry]) {
        const char *title = cache->catalog->entries.items[entry].row.title;
        struct buf words = {0};
        buf_reserve(&words, 2 * strlen(title));
        buf_putc(&words, ' ');
        tokenize(title, strlen(title), TOKENS_WITH_PARTS, add_title_word, &words);
        cache->title_words[entry] = arena_take(&cache->title_arena, &words);
    }
    return cache->title_words[entry];
}
