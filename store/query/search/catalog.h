/* Every session's list row in memory, so that a keystroke costs no reading of them. Shared, and never changed. */
#pragma once

#include "store/query/search/search.h"

enum {
    NO_NAME = 0
};

struct catalog_entry {
    struct session_row row;      /* first, so that a hit leads back to its entry */
    uint32_t family;             /* the place of its top-level session, which may be its own */
    uint32_t repository, branch; /* places in `names` */
    float prose_bytes;           /* with its subagents' */
};

struct catalog {
    atomic_int holders;
    struct arena arena;
    LIST(struct catalog_entry) entries; /* newest first */
    struct map by_key, by_slot;
    struct strings names; /* each once, after a NULL for NO_NAME */
    size_t family_count;  /* of those that have any prose */
    float mean_prose_bytes;
};

/* `keys`, if not NULL, is a JSON array of the only sessions to load, to which their families are added. */
struct catalog *catalog_load(struct query *query, const char *keys, struct error *err);
struct catalog *catalog_hold(struct catalog *catalog);
void catalog_let_go(struct catalog *catalog);
/* Whether a list shows it without --all. */
bool catalog_lists(const struct session_row *row);
/* Of the row's entry. */
size_t catalog_place(const struct catalog *catalog, const struct session_row *row);
