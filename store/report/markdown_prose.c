#include "store/report/markdown_prose.h"

#include "store/report/markdown.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_PASSES = 4,
    LONGEST_PROSE = 16 * 1024 * 1024
};

/* Which bytes of a text are code, as the parser sees it. */
struct code_map {
    const struct buf *text;
    bool *is_code;
    char fence; /* of the last code block */
};

static int note_block(MD_BLOCKTYPE type, void *detail, void *context)
{
    if (type == MD_BLOCK_CODE)
        ((struct code_map *)context)->fence = ((const MD_BLOCK_CODE_DETAIL *)detail)->fence_char;
    return 0;
}

static int ignore_span(MD_SPANTYPE type, void *detail, void *context)
{
    (void)type, (void)detail, (void)context;
    return 0;
}

static int note_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE length, void *context)
{
    struct code_map *map = context;
    uintptr_t offset = (uintptr_t)text - (uintptr_t)map->text->data;
    if (type == MD_TEXT_CODE && offset < map->text->length)
        memset(map->is_code + offset, true, length);
    return 0;
}

static bool is_live_markup(const char *at)
{
    if (*at == '<' || (*at == '!' && at[1] == '['))
        return true;
    if (*at != ']' || (at[1] != '(' && at[1] != ':'))
        return false;
    const char *target = at + 2 + (at[2] == ' ');
    return !text_starts_with(target, "https://") && !text_starts_with(target, "http://");
}

/* False if there was nothing left to escape or close. */
static bool defuse(struct buf *text)
{
    static const MD_PARSER PARSER = {.flags = PROSE_DIALECT,
                                     .enter_block = note_block,
                                     .leave_block = note_block,
                                     .enter_span = ignore_span,
                                     .leave_span = ignore_span,
                                     .text = note_text};
    size_t length = text->length;
    buf_puts(text, "\nnext"); /* which is code only if a fence was left open */
    struct code_map map = {text, xcalloc(text->length, sizeof(bool)), '`'};
    md_parse(text->data, (MD_SIZE)text->length, &PARSER, &map);
    bool fence_is_open = map.is_code[text->length - 1], escaped = false;
    buf_truncate(text, length);
    struct buf defused = {0};
    for (size_t at = 0; at < length; at++) {
        if (!map.is_code[at] && !escaped && is_live_markup(text->data + at))
            buf_putc(&defused, '\\');
        escaped = !escaped && !map.is_code[at] && text->data[at] == '\\';
        buf_putc(&defused, text->data[at]);
    }
    if (fence_is_open) {
        int run = text_longest_run(text->data, map.fence);
        buf_repeat(&defused, map.fence == '~' ? "~" : "`", run);
        buf_putc(&defused, '\n');
    }
    free(map.is_code);
    buf_release(text);
    *text = defused;
    return text->length != length;
}

void markdown_add_prose(struct buf *out, const char *text)
{
    struct buf prose = {0};
    text_add_clean(&prose, text, strlen(text_or(text, "")));
    buf_puts(&prose, text_ends_with(prose.data, "\n") ? "" : "\n");
    /* An escape can change what is code, so it is done when the parser finds no more. */
    int passes = prose.length > LONGEST_PROSE ? MOST_PASSES : 0;
    while (passes < MOST_PASSES && defuse(&prose))
        passes++;
    if (passes < MOST_PASSES)
        buf_puts(out, prose.data);
    else
        markdown_add_fenced(out, "", "text", text);
    buf_release(&prose);
}
