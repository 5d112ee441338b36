/* Every session's list row in memory, so that a keystroke costs no reading of them. Shared, and never changed. */
#pragma once

#include "store/query/search/search.h"

enum {
    NO_NAME = 0
};

/* What a search goes over for every session. It is apart from the rows, so that all of it stays in the CPU's cache. */
struct catalog_entry {
    uint32_t family;             /* the place of its top-level session, which may be its own */
    uint32_t repository, branch; /* places in `names` */
    float prose_bytes;           /* with its subagents' */
    uint16_t title_bytes;
    bool listed; /* without --all */
};

/* From a session's key or slot, which are small numbers, to the place of its entry. */
struct entry_places {
    uint32_t *counted_from_one;
    size_t count;
};

struct catalog {
    atomic_int holders;
    struct arena arena;
    LIST(struct catalog_entry) entries; /* newest first */
    struct session_row *rows;           /* for each entry */
    struct entry_places by_key, by_slot;
    struct strings names; /* each once, after a NULL for NO_NAME */
    size_t family_count;  /* of those that have any prose */
    float mean_prose_bytes;
};

/* `keys`, if not NULL, is a JSON array of the only sessions to load, to which their families are added. */
struct catalog *catalog_load(struct query *query, const char *keys, struct error *err);
struct catalog *catalog_hold(struct catalog *catalog);
void catalog_let_go(struct catalog *catalog);

static inline size_t catalog_place(const struct catalog *catalog, const struct session_row *row)
{
    return (size_t)(row - catalog->rows);
}

/* False if that session is not in the catalog. */
static inline bool catalog_find(const struct entry_places *places, int64_t number, size_t *entry)
{
    if ((uint64_t)number >= places->count || !places->counted_from_one[number])
        return false;
    *entry = places->counted_from_one[number] - 1;
    return true;
}
