#include "store/journal/journal_news.h"

#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <fcntl.h>
#include <unistd.h>

#define NEWS_FILE "journal.news"

enum {
    LARGEST_NEWS = 1024 * 1024
};

void journal_news_add(const struct settings *settings, const char *format, ...)
{
    struct buf line = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&line, format, args);
    va_end(args);
    buf_putc(&line, '\n');
    char *path = path_join(settings->data_folder, NEWS_FILE);
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd >= 0) {
        file_write_all(fd, line.data, line.length);
        close(fd);
    }
    free(path);
    buf_release(&line);
}

void journal_news_take(const struct settings *settings, struct arena *arena, struct strings *out)
{
    char *path = path_join(settings->data_folder, NEWS_FILE);
    struct buf news = {0};
    if (file_read(path, LARGEST_NEWS, &news, NULL))
        unlink(path);
    size_t length;
    for (const char *rest = buf_text(&news), *line; text_next_line(&rest, &line, &length);)
        LIST_ADD(*out, arena_strndup(arena, line, length));
    buf_release(&news);
    free(path);
}
