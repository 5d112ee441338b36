/* Which files must not be written over by something that the user asked to have saved. */
#pragma once

#include "store/query/query.h"

/* Fails with ERROR_USAGE for a path that leads, by any link, to an agent's files or folder, to daybook's own, or into a
 * device's part of the sync folder. */
bool query_check_output(struct query *query, const char *path, struct error *err);
