/* Reads our JSONL back: sessions into the archive, marks into the journal. The index sees them after a refresh. */
#pragma once

#include "store/exchange/notices.h"
#include "store/query/query.h"

struct import_result {
    int64_t added, updated; /* sessions */
    int64_t unchanged;      /* all of it was here */
    int64_t set_aside;      /* says things in other words than the copy here */
    int64_t hidden;         /* by this journal, and so left out */
    int64_t marks;          /* that were new */
    struct notices notices; /* what was skipped */
};

/* "-" is standard input. A file that cannot be read costs only itself. */
bool import_files(struct query *query, const struct strings *paths, struct import_result *result, struct error *err);
