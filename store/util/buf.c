#include "store/util/buf.h"

#include <stdio.h>
#include <string.h>

void buf_reserve(struct buf *buf, size_t extra)
{
    if (buf->data && buf->length + extra < buf->capacity)
        return;
    buf->capacity = MAX(buf->length + extra + 1, MAX(buf->capacity + buf->capacity / 2, 64));
    buf->data = xrealloc(buf->data, buf->capacity);
    buf->data[buf->length] = '\0';
}

void buf_add(struct buf *buf, const void *bytes, size_t length)
{
    buf_reserve(buf, length);
    if (length)
        memcpy(buf->data + buf->length, bytes, length);
    buf->length += length;
    buf->data[buf->length] = '\0';
}

void buf_puts(struct buf *buf, const char *text)
{
    if (text)
        buf_add(buf, text, strlen(text));
}

void buf_putc(struct buf *buf, char byte)
{
    buf_add(buf, &byte, 1);
}

void buf_repeat(struct buf *buf, const char *text, int times)
{
    for (int i = 0; i < times; i++)
        buf_puts(buf, text);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    buf_reserve(buf, 63);
    int needed = vsnprintf(buf->data + buf->length, buf->capacity - buf->length, format, args);
    size_t length = (size_t)MAX(needed, 0);
    if (length >= buf->capacity - buf->length) {
        buf_reserve(buf, length);
        vsnprintf(buf->data + buf->length, length + 1, format, again);
    }
    va_end(again);
    buf->length += length;
    buf->data[buf->length] = '\0';
}

void buf_join(struct buf *buf, const char *separator, const char *text)
{
    if (!text || !*text)
        return;
    if (buf->length)
        buf_puts(buf, separator);
    buf_puts(buf, text);
}

void buf_truncate(struct buf *buf, size_t length)
{
    if (length < buf->length) {
        buf->length = length;
        buf->data[length] = '\0';
    }
}

const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

char *buf_detach(struct buf *buf)
{
    char *text = buf->data ? buf->data : xstrndup("", 0);
    *buf = (struct buf){0};
    return text;
}

void buf_release(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}
