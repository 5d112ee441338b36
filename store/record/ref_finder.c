#include "store/record/ref_finder.h"

#include "store/record/history.h"

#include <string.h>

enum {
    LONGEST_HASH = 64
};

/* What a key stands for. */
enum key_kind {
    KEY_HASH,
    KEY_HASH_START,
    KEY_NUMBER, /* the first pull request or issue of that number */
    KEY_URL,
    KEY_WITHOUT_URL, /* that first one, or UNKNOWN once it has an address */
};

static uint64_t key_of(const struct ref *ref, enum key_kind kind, size_t length)
{
    uint64_t key = hash_bytes(ref->value, length, (uint64_t)ref->type << 8 | kind);
    return kind == KEY_URL ? hash_mix(key, hash_text(ref->url)) : key;
}

static int64_t place_at(const struct ref_finder *finder, uint64_t key)
{
    int64_t place = UNKNOWN;
    map_get(&finder->places, key, &place);
    return place;
}

/* Either hash may be the short one, so each is filed under all its starts, and looked for by all of them. */
static int64_t find_commit(const struct ref_finder *finder, const struct ref *ref)
{
    size_t length = strnlen(ref->value, LONGEST_HASH);
    int64_t first = place_at(finder, key_of(ref, KEY_HASH_START, length));
    for (size_t start = 1; start <= length; start++) {
        int64_t place = place_at(finder, key_of(ref, KEY_HASH, start));
        if (place != UNKNOWN && (first == UNKNOWN || place < first))
            first = place;
    }
    return first;
}

/* One without an address is the same as any of its number, and takes the first address that comes. */
static int64_t find_numbered(struct ref_finder *finder, const struct ref *ref)
{
    size_t length = strlen(ref->value);
    if (!ref->url)
        return place_at(finder, key_of(ref, KEY_NUMBER, length));
    int64_t without_url = place_at(finder, key_of(ref, KEY_WITHOUT_URL, length));
    if (without_url == UNKNOWN)
        return place_at(finder, key_of(ref, KEY_URL, length));
    map_put(&finder->places, key_of(ref, KEY_WITHOUT_URL, length), UNKNOWN);
    map_put(&finder->places, key_of(ref, KEY_URL, length), without_url);
    return without_url;
}

void ref_finder_add(struct ref_finder *finder, const struct ref *ref)
{
    int64_t place = (int64_t)finder->count++;
    if (ref->type != REF_COMMIT) {
        size_t length = strlen(ref->value);
        map_at(&finder->places, key_of(ref, KEY_NUMBER, length), place);
        map_at(&finder->places, key_of(ref, ref->url ? KEY_URL : KEY_WITHOUT_URL, length), place);
        return;
    }
    size_t length = strnlen(ref->value, LONGEST_HASH);
    map_at(&finder->places, key_of(ref, KEY_HASH, length), place);
    for (size_t start = 1; start < length; start++)
        map_at(&finder->places, key_of(ref, KEY_HASH_START, start), place);
}

size_t ref_finder_place(struct ref_finder *finder, const struct ref *ref)
{
    int64_t place = ref->type == REF_COMMIT ? find_commit(finder, ref) : find_numbered(finder, ref);
    if (place != UNKNOWN)
        return (size_t)place;
    ref_finder_add(finder, ref);
    return finder->count - 1;
}

void ref_finder_release(struct ref_finder *finder)
{
    map_release(&finder->places);
    *finder = (struct ref_finder){0};
}
