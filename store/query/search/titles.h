/* Which sessions have a word in their title. Each title is taken apart when it is first asked about. */
#pragma once

#include "store/query/search/catalog.h"

struct titles {
    const struct catalog *catalog;
    struct arena arena;
    const char **words; /* for each entry: folded, with their parts, and a space on either side of each */
    uint64_t *signs;    /* for each entry: a bit for the start of each word, which spares most a look at `words` */
};

struct title_word {
    const char *spaced;
    size_t length;
    uint64_t sign; /* 0 for one that is too short to have one */
};

void titles_init(struct titles *titles, const struct catalog *catalog);
/* For a folded word, or with `is_prefix` the start of one. */
struct title_word title_word_of(const char *word, bool is_prefix, struct arena *arena);
/* Takes apart now those that titles_have would when it is first asked. */
void titles_prepare(struct titles *titles);
bool titles_have(struct titles *titles, size_t entry, const struct title_word *word);
void titles_release(struct titles *titles);
