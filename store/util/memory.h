/* Allocation that exits when memory runs out, and growing arrays. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at, first) __attribute__((format(printf, format_at, first)))
#define NEVER_NULL __attribute__((returns_nonnull))

_Noreturn void out_of_memory(void);
NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xrealloc(void *old, size_t size);
char *xstrdup(const char *text); /* NULL stays NULL */
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL PRINTF_LIKE(1, 2) char *xformat(const char *format, ...);
/* Frees *slot and puts a copy of `text` (or NULL) there. */
void xreplace(char **slot, const char *text);

/* A growing array. Zeroed is empty; LIST_ADD may move the items. */
#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }
#define LIST_ADD(list, ...)                                                                                            \
    do {                                                                                                               \
        (list).items = list_reserve((list).items, (list).count, &(list).capacity, sizeof *(list).items);               \
        (list).items[(list).count] = (__VA_ARGS__);                                                                    \
        (list).count++;                                                                                                \
    } while (0)
#define LIST_LAST(list) (&(list).items[(list).count - 1])
#define LIST_EACH(type, item, list) for (type *item = (list).items; item && item < (list).items + (list).count; item++)
#define LIST_SORT(list, compare) list_sort((list).items, (list).count, sizeof *(list).items, compare)
#define LIST_RELEASE(list) (free((list).items), (list).items = NULL, (list).count = (list).capacity = 0)

NEVER_NULL void *list_reserve(void *items, size_t count, size_t *capacity, size_t item_size);
void list_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));

/* For comparators: -1, 0 or 1, without overflow. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Borrowed strings. */
struct strings {
    const char **items;
    size_t count, capacity;
};

struct numbers {
    int64_t *items;
    size_t count, capacity;
};

int compare_strings(const void *a, const void *b);
int compare_numbers(const void *a, const void *b);
bool strings_contain(const struct strings *strings, const char *text);
