/* Where a mark came from. */
#pragma once

#include "store/query/query.h"
#include "store/record/history.h"

/* Whether it came with an agent's files or from another device, and so would outlast its removal from the journal. */
bool query_mark_is_foreign(struct query *query, const struct mark *mark, bool *is_foreign, struct error *err);
