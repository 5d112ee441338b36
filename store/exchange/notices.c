#include "store/exchange/notices.h"

enum {
    MOST_NAMED = 10
};

void notices_add(struct notices *notices, const char *format, ...)
{
    if (notices->count++ >= MOST_NAMED)
        return;
    va_list args;
    struct buf notice = {0};
    va_start(args, format);
    buf_vprintf(&notice, format, args);
    va_end(args);
    LIST_ADD(notices->first, arena_take(&notices->arena, &notice));
}

void notices_release(struct notices *notices)
{
    LIST_RELEASE(notices->first);
    arena_release(&notices->arena);
    notices->count = 0;
}
