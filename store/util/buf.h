/* A growing string. Zeroed is empty; `data` is NUL-terminated once anything was added. */
#pragma once

#include "store/util/memory.h"

#include <stdarg.h>

struct buf {
    char *data;
    size_t length, capacity;
};

void buf_reserve(struct buf *buf, size_t extra);
void buf_add(struct buf *buf, const void *bytes, size_t length);
void buf_puts(struct buf *buf, const char *text); /* NULL adds nothing */
void buf_putc(struct buf *buf, char byte);
void buf_repeat(struct buf *buf, const char *text, int times);
PRINTF_LIKE(2, 3) void buf_printf(struct buf *buf, const char *format, ...);
PRINTF_LIKE(2, 0) void buf_vprintf(struct buf *buf, const char *format, va_list args);
/* Adds `separator` first, unless the buffer is empty. */
void buf_join(struct buf *buf, const char *separator, const char *text);
void buf_truncate(struct buf *buf, size_t length);
NEVER_NULL const char *buf_text(const struct buf *buf);
NEVER_NULL char *buf_detach(struct buf *buf);
void buf_release(struct buf *buf);
