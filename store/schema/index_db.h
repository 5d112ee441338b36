#pragma once

#include "store/util/db.h"

/* As db_open, with the tokenizers that the index's search table needs. */
sqlite3 *index_db_open(const char *path, int flags, struct error *err);
