/* Views that open over another. */
#pragma once

#include "store/query/health.h"
#include "ui/core/view.h"

extern const struct hint PAGE_HINTS[];

/* Every session that read or changed the file. */
void file_page_open(struct view *view, const char *path);
/* What git shows of it. `folder` may be NULL. */
void commit_page_open(struct view *view, const char *folder, const char *hash);

/* A row for each place where daybook looks. With `brief`, an agent's places that are not there share one. */
void sources_add_roots(struct rows *rows, const struct health *health, const struct settings *settings, bool brief,
                       int width);
