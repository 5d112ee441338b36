/* Getting at history, and getting it back when the index turns out to be damaged.
 * `*query` is NULL or an open query, which the caller closes in the end. */
#pragma once

#include "store/index/refresh.h"
#include "store/query/query.h"

/* Either loss leaves an index that holds nothing. */
enum index_loss {
    INDEX_KEPT,
    INDEX_MISSING,
    INDEX_DAMAGED,
};

/* Refreshes the index and opens `*query` if it is not open. `result` may be NULL; release it even after a failure. */
bool history_open(const struct settings *settings, const struct refresh_options *options, struct refresh_result *result,
                  struct query **query, struct error *err);
/* Opens `*query` on the index as it is, or on an empty one where there is none to use. Then `loss`, which may be NULL,
 * says why, and a refresh is due. */
bool history_open_as_is(const struct settings *settings, struct query **query, enum index_loss *loss,
                        struct error *err);
/* False unless `failure` is damage to the index. Otherwise the query is closed and that index thrown away, so what
 * failed can be tried again after history_open. */
bool history_recover(const struct settings *settings, struct query **query, const struct error *failure);
