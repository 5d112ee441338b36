#include "store/schema/path_list.h"

#include "store/util/bytes.h"
#include "store/util/text.h"

#include <string.h>

void path_add_folded(struct buf *out, const char *path)
{
    size_t start = out->length;
    text_add_folded(out, path, strlen(text_or(path, "")));
    for (size_t at = start; at < out->length; at++)
        if (out->data[at] == '\\')
            out->data[at] = '/';
}

void path_list_pack(struct buf *out, const struct strings *paths)
{
    if (!paths->count)
        return;
    const char *first = paths->items[0];
    size_t shared = strcspn(first, "\n");
    LIST_EACH (const char *const, path, *paths) {
        size_t same = 0;
        while (same < shared && (*path)[same] == first[same])
            same++;
        shared = text_floor(first, same);
    }
    buf_add(out, first, shared);
    LIST_EACH (const char *const, path, *paths) {
        buf_putc(out, '\n');
        buf_puts(out, *path + shared);
    }
}

static bool starts_a_line(const char *lines, const char *start)
{
    size_t length = strlen(start);
    for (const char *at = lines; at; at = strchr(at + 1, '\n'))
        if (strncmp(at + 1, start, length) == 0)
            return true;
    return false;
}

bool path_list_has(const char *list, size_t length, const char *part)
{
    if (!*part || bytes_find(list, length, part, strlen(part)))
        return true;
    /* It may begin in the shared start, and go on in a line. */
    const char *lines = strchr(list, '\n');
    size_t longest = lines ? MIN(strlen(part), (size_t)(lines - list)) : 0;
    for (size_t begun = 1; begun <= longest; begun++)
        if (*(lines - begun) == *part && memcmp(lines - begun, part, begun) == 0 && starts_a_line(lines, part + begun))
            return true;
    return false;
}
