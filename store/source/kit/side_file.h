/* Small files that stand beside a log. */
#pragma once

#include "store/source/kit/reading.h"

/* The unit's JSON file of this role, to be deleted; NULL if it has none, or one that is reported as unreadable. */
cJSON *side_file_json(struct reading *reading, int role);
/* Adds a text file's content as valid UTF-8, without a byte order mark. */
bool side_file_text(const char *path, size_t limit, struct buf *out, struct error *err);
