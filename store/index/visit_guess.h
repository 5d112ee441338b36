/* Whether `[history] exclude` is likely to match a folder that a session visited and of which git has said nothing,
 * mostly because it is gone. */
#pragma once

#include "store/journal/folder_memory.h"

/* Goes by what is remembered of the folders around it, and runs no program. */
bool visit_seems_excluded(const struct folder_memory *memory, const struct settings *settings,
                          const struct session *session, const char *folder);
