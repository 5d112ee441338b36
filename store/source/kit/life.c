#include "store/source/kit/life.h"

#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <stdarg.h>

enum {
    LONGEST_LINE = 400
};

void look_add(struct life_look *look, struct life life)
{
    life.source = look->source;
    if (life.pid)
        LIST_ADD(look->pids, life.pid);
    LIST_ADD(look->lives, life);
}

static uint64_t stamp_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? file_stamp(&status) : 0;
}

bool look_watch(struct life_look *look, const char *path)
{
    uint64_t stamp = stamp_of(path);
    LIST_ADD(look->watched, arena_strdup(look->arena, path));
    look->watched_stamp = hash_mix(look->watched_stamp, stamp);
    return stamp != 0;
}

uint64_t look_stamp(const struct strings *watched)
{
    uint64_t stamp = 0;
    LIST_EACH (const char *const, path, *watched)
        stamp = hash_mix(stamp, stamp_of(*path));
    return stamp;
}

const char *look_format(struct life_look *look, const char *format, ...)
{
    struct buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    return arena_take(look->arena, &text);
}

const char *look_line(struct life_look *look, const char *text)
{
    return text_is_blank(text) ? NULL : arena_adopt(look->arena, text_line(text, LONGEST_LINE));
}
