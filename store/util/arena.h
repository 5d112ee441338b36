/* Memory for things that die together. Zeroed is empty. */
#pragma once

#include "store/util/buf.h"

struct arena {
    struct arena_block *newest;
    size_t size; /* bytes handed out */
};

NEVER_NULL void *arena_alloc(struct arena *arena, size_t size);   /* zeroed */
NEVER_NULL void *arena_reserve(struct arena *arena, size_t size); /* not zeroed */
char *arena_strdup(struct arena *arena, const char *text);        /* NULL stays NULL */
NEVER_NULL char *arena_strndup(struct arena *arena, const char *text, size_t length);
NEVER_NULL PRINTF_LIKE(2, 3) char *arena_printf(struct arena *arena, const char *format, ...);
/* Copies the buffer's text and releases the buffer. */
NEVER_NULL char *arena_take(struct arena *arena, struct buf *buf);
/* Copies a malloc'd string, which may be NULL, and frees it. */
char *arena_adopt(struct arena *arena, char *text);
/* Takes over all that `from` owns, and leaves it empty. */
void arena_absorb(struct arena *arena, struct arena *from);
/* Empties it, and keeps a block for what comes next. */
void arena_clear(struct arena *arena);
void arena_release(struct arena *arena);
