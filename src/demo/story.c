#include "src/demo/story.h"

#include "store/util/text.h"

#include <string.h>

const char *story_word(const char **text, struct arena *arena)
{
    size_t length = strcspn(*text, " ");
    const char *word = arena_strndup(arena, *text, length);
    *text = text_skip_space(*text + length);
    return word;
}

static void add_repeated(struct buf *body, const char *line)
{
    char *text;
    long times = strtol(line, &text, 10);
    for (long n = 1; n <= times; n++) {
        for (const char *at = text + 1; *at; at++)
            if (*at == '#')
                buf_printf(body, "%ld", n);
            else
                buf_putc(body, *at);
        buf_putc(body, '\n');
    }
}

static void close_step(struct story *story, struct buf *body)
{
    if (!body->length)
        return;
    buf_truncate(body, body->length - 1);
    LIST_LAST(story->steps)->body = arena_take(&story->arena, body);
}

void story_parse(const char *script, struct story *out)
{
    *out = (struct story){0};
    struct buf body = {0};
    const char *start;
    int number = 1;
    for (size_t length; text_next_line(&script, &start, &length); number++) {
        const char *line = arena_strndup(&out->arena, start, length);
        if (*line == '|' && out->steps.count) {
            buf_printf(&body, "%s\n", line + MIN(length, 2));
        } else if (*line == '*' && out->steps.count) {
            add_repeated(&body, line + 1);
        } else if (*line && *line != '#') {
            close_step(out, &body);
            const char *verb = story_word(&line, &out->arena);
            LIST_ADD(out->steps, (struct story_step){verb, line, "", number});
        }
    }
    close_step(out, &body);
}

void story_release(struct story *story)
{
    LIST_RELEASE(story->steps);
    arena_release(&story->arena);
}
