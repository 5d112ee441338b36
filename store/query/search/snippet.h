/* Cuts the line that shows a match out of its document. */
#pragma once

#include "store/query/search/search_match.h"

/* Where in the text the most of the pattern's terms stand close together; SIZE_MAX if none is in it. What a row's
 * `title` shows already counts last. It may be NULL. */
size_t snippet_best_offset(const struct pattern *pattern, const char *text, const char *title);
/* Sets the match's snippet and highlights, from a little before `offset`. */
void snippet_make(struct search_match *match, const struct pattern *pattern, const char *text, size_t offset);
