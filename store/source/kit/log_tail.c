#include "store/source/kit/log_tail.h"

#include "store/util/file.h"

#include <string.h>
#include <unistd.h>

enum {
    FIRST_READ = 16 * 1024,
    HURRIED_BYTES = 512 * 1024,
    MOST_BYTES = 32 * 1024 * 1024 /* one line may hold an image */
};

struct log_tail log_tail_open(const char *path)
{
    struct log_tail tail = {.fd = path ? file_open(path, NULL) : -1};
    struct stat status;
    if (tail.fd >= 0 && fstat(tail.fd, &status) == 0)
        tail.start = status.st_size;
    tail.earliest = MAX(tail.start - MOST_BYTES, 0);
    return tail;
}

void log_tail_hurry(struct log_tail *tail)
{
    tail->earliest = MAX(tail->earliest, tail->start - HURRIED_BYTES);
}

/* Puts the bytes before the window in front of it. The steps double, so that a long line is not copied often. */
static bool read_earlier(struct log_tail *tail)
{
    struct buf *window = &tail->window;
    size_t size = (size_t)MIN(tail->start - tail->earliest, (int64_t)MAX(window->length, FIRST_READ));
    if (!size)
        return false;
    buf_reserve(window, size);
    memmove(window->data + size, window->data, window->length);
    tail->start -= (int64_t)size;
    window->length += size;
    if (pread(tail->fd, window->data, size, (off_t)tail->start) == (ssize_t)size)
        return true;
    /* The client has cut the file meanwhile. */
    tail->earliest = tail->start;
    window->length = 0;
    return false;
}

static char *previous_line(struct log_tail *tail)
{
    struct buf *window = &tail->window;
    size_t at;
    do {
        for (at = window->length; at && window->data[at - 1] != '\n';)
            at--;
    } while (!at && read_earlier(tail));
    if (!at && (tail->start || !window->length))
        return NULL;
    window->data[window->length] = '\0';
    window->length = at ? at - 1 : 0;
    return window->data + at;
}

char *log_tail_line(struct log_tail *tail, const char *word)
{
    char *line;
    while ((line = previous_line(tail)) && word && !strstr(line, word)) {
    }
    return line;
}

const cJSON *log_tail_record(struct log_tail *tail, const char *word)
{
    for (char *line; (line = log_tail_line(tail, word));) {
        arena_clear(&tail->arena);
        const cJSON *record = json_parse_into(&tail->arena, line, strlen(line), NULL);
        if (cJSON_IsObject(record))
            return record;
    }
    return NULL;
}

void log_tail_close(struct log_tail *tail)
{
    if (tail->fd >= 0)
        close(tail->fd);
    buf_release(&tail->window);
    arena_release(&tail->arena);
}
