/* FTS5's snippet() and highlight() cut a credential from what marks it as one, or put their marks inside it, after
 * which nothing can find it. These stand in for them, and mask it while they still see the whole document. */
#pragma once

#include "store/util/db.h"

bool sql_define_masked_quotes(sqlite3 *db);
