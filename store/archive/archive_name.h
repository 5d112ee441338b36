/* The name of a session's file in the archive or a sync folder. No id can make it lead out of the folder. */
#pragma once

#include "store/util/memory.h"

NEVER_NULL char *archive_path(const char *folder, const char *id);
/* The id that archive_path spells so, or NULL. */
char *archive_id(const char *file_name);
