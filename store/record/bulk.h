/* Bulk: the long texts of calls, which stay in the agent's log and are only shown to a listener as it is read. */
#pragma once

#include "store/record/history.h"

enum bulk_kind {
    BULK_OUTPUT, /* all that a call printed */
    BULK_CODE,   /* what it wrote: a file's new text, a diff, or a command too long to keep whole */
};

/* The call has its number, id and offset so far. For an edit that belongs to no call, the number is NO_CALL. */
struct bulk_listener {
    void (*hear)(void *context, const struct call *call, enum bulk_kind kind, const char *text);
    void *context;
};
