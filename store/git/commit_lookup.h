/* The files of single commits. A first index asks about thousands, and to start git for each would be a sixth of its
 * time. So git is left running in each checkout while anyone holds the look-up. Any thread may call these. */
#pragma once

#include "store/util/buf.h"

void commit_lookup_hold(void);
void commit_lookup_let_go(void);

/* Replaces `fields` with a status letter and a path for each file, each ending in NUL. It is left empty for a merge,
 * and if git does not have the commit or cannot be asked. `hash` may be short. */
void commit_lookup_files(const char *checkout, const char *hash, struct buf *fields);
