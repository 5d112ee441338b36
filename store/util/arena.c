#include "store/util/arena.h"

#include <stdalign.h>
#include <string.h>

enum {
    SMALLEST_BLOCK = 2048,
#ifdef DAYBOOK_FUZZING
    LARGEST_BLOCK = 0 /* a block for each allocation, so that ASan sees an overrun */
#else
    LARGEST_BLOCK = 256 * 1024
#endif
};

struct arena_block {
    struct arena_block *older;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

static void *take(struct arena *arena, size_t size, size_t alignment)
{
    struct arena_block *block = arena->newest;
    size_t start = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;
    if (!block || start + size > block->capacity) {
        size_t capacity = MAX(size, MIN(MAX(arena->size, SMALLEST_BLOCK), LARGEST_BLOCK));
        block = xmalloc(sizeof *block + capacity);
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
        start = 0;
    }
    block->used = start + size;
    arena->size += size;
    return block->bytes + start;
}

void *arena_reserve(struct arena *arena, size_t size)
{
    return take(arena, size, alignof(max_align_t));
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return memset(arena_reserve(arena, size), 0, size);
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    struct buf text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    return arena_take(arena, &text);
}

char *arena_take(struct arena *arena, struct buf *buf)
{
    char *copy = arena_strndup(arena, buf_text(buf), buf->length);
    buf_release(buf);
    return copy;
}

char *arena_adopt(struct arena *arena, char *text)
{
    char *copy = arena_strdup(arena, text);
    free(text);
    return copy;
}

void arena_absorb(struct arena *arena, struct arena *from)
{
    struct arena_block **oldest = &arena->newest;
    while (*oldest)
        oldest = &(*oldest)->older;
    *oldest = from->newest;
    arena->size += from->size;
    *from = (struct arena){0};
}

void arena_clear(struct arena *arena)
{
    size_t wanted = MIN(2 * arena->size, LARGEST_BLOCK);
    if (arena->newest && (arena->newest->older || arena->newest->capacity > LARGEST_BLOCK)) {
        arena_release(arena);
        take(arena, wanted, 1);
    }
    if (arena->newest)
        arena->newest->used = 0;
    arena->size = 0;
}

void arena_release(struct arena *arena)
{
    for (struct arena_block *block = arena->newest, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}
