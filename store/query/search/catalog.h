/* Every session's list row in memory, so that a keystroke costs no reading of them. Shared, and never changed. */
#pragma once

#include "store/query/search/search.h"
#include "store/util/map.h"

struct catalog_entry {
    struct session_row row; /* first, so that a hit leads back to its entry */
    size_t family;          /* the index of its top-level session */
    size_t group;           /* its repository's number */
};

struct catalog {
    atomic_int holders;
    struct arena arena;
    LIST(struct catalog_entry) entries; /* newest first */
    struct map by_key, by_slot;
    size_t group_count;
};

/* `keys`, if not NULL, is a JSON array of the only sessions to load, to which their families are added. */
struct catalog *catalog_load(struct query *query, const char *keys, struct error *err);
struct catalog *catalog_hold(struct catalog *catalog);
void catalog_let_go(struct catalog *catalog);
bool catalog_lists(const struct session_row *row);
