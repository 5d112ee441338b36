/* An error is a value that the caller owns. It needs no release. */
#pragma once

#include "store/util/memory.h"

enum error_kind {
    ERROR_NONE,
    ERROR_FAILED,
    ERROR_USAGE,   /* the user asked for something malformed or refused: exit 2 */
    ERROR_MISSING, /* no such file, program or session */
    ERROR_CORRUPT,
    ERROR_INDEX_CORRUPT, /* in a database that can be thrown away and built again */
    ERROR_BUSY,
    ERROR_LIMIT,
    ERROR_CANCELLED,
};

struct error {
    enum error_kind kind;
    char message[1024];
};

/* These return false, to be returned in turn. `err` may be NULL; the arguments may point into it. */
PRINTF_LIKE(3, 4) bool error_set(struct error *err, enum error_kind kind, const char *format, ...);
/* "cannot ACTION PATH: what errno says" */
bool error_from_errno(struct error *err, const char *action, const char *path);
