/* The form of the index's table path_list: all of a session's paths in one text, so that `file:` reads a row for each
 * session and not for each file. The first line is the start that they share, and each further line the rest of one. */
#pragma once

#include "store/util/buf.h"

/* Adds the path as `file:` compares it: without case or accents, and with `/` for `\`. */
void path_add_folded(struct buf *out, const char *path);
/* The paths are folded already. */
void path_list_pack(struct buf *out, const struct strings *paths);
/* True if one of the paths has the folded `part` in it. */
bool path_list_has(const char *list, size_t length, const char *part);
