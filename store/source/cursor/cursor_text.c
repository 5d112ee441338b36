/* Cursor's older transcripts: plain text under `user:` and `assistant:`, with blocks that begin with a label in
 * brackets. A call's arguments follow it as indented `key: value` lines. */
#include "store/source/cursor/cursor.h"

#include "store/source/kit/message.h"
#include "store/source/kit/side_file.h"
#include "store/util/text.h"

#include <string.h>

enum block_kind {
    BLOCK_NONE,
    BLOCK_PROMPT,
    BLOCK_REPLY,
    BLOCK_THOUGHT,
    BLOCK_CALL,
    BLOCK_RESULT,
};

struct text_block {
    enum block_kind kind;
    struct buf text;
};

static void read_call_block(struct cursor_log *log, const char *text)
{
    const char *line;
    size_t length;
    if (!text_next_line(&text, &line, &length))
        return;
    char *name = xstrndup(line, length);
    cJSON *input = cJSON_CreateObject();
    while (text_next_line(&text, &line, &length)) {
        char *pair = xstrndup(line, length), *colon = strstr(pair, ": ");
        if (colon) {
            *colon = '\0';
            cJSON_AddStringToObject(input, text_skip_space(pair), colon + strlen(": "));
        }
        free(pair);
    }
    cursor_read_call(log, name, input);
    cJSON_Delete(input);
    free(name);
}

static void begin_block(struct cursor_log *log, struct text_block *block, enum block_kind kind)
{
    struct buf text = {0};
    message_add_trimmed(&text, buf_text(&block->text), block->text.length);
    if (block->kind == BLOCK_PROMPT)
        cursor_read_prompt(log, text.data);
    else if (block->kind == BLOCK_REPLY)
        cursor_read_reply(log, text.data);
    else if (block->kind == BLOCK_THOUGHT)
        recorder_thought(log->recorder, text.data);
    else if (block->kind == BLOCK_CALL)
        read_call_block(log, text.data);
    buf_release(&text);
    buf_truncate(&block->text, 0);
    block->kind = kind;
}

static void read_text_line(struct cursor_log *log, struct text_block *block, const char *line)
{
    static const struct {
        const char *label;
        enum block_kind kind;
        bool stands_alone;
    } LABELS[] = {
        {"user:", BLOCK_PROMPT, true},      {"assistant:", BLOCK_REPLY, true},
        {"A:", BLOCK_REPLY, true},          {"[Thinking]", BLOCK_THOUGHT, false},
        {"[Tool call]", BLOCK_CALL, false}, {"[Tool result]", BLOCK_RESULT, false},
    };
    bool is_labelled = false;
    for (size_t i = 0; i < COUNT_OF(LABELS) && !is_labelled; i++) {
        const char *rest = text_after(line, LABELS[i].label);
        is_labelled = rest && (!LABELS[i].stands_alone || text_is_blank(rest));
        if (is_labelled) {
            begin_block(log, block, LABELS[i].kind);
            line = rest;
        }
    }
    bool is_indented_block = block->kind >= BLOCK_THOUGHT;
    if (!is_labelled && is_indented_block && *line && *line != ' ' && *line != '\t')
        begin_block(log, block, BLOCK_REPLY);
    buf_puts(&block->text, line);
    buf_putc(&block->text, '\n');
}

bool cursor_read_text_transcript(struct cursor_log *log, const char *path, struct error *err)
{
    struct buf text = {0};
    if (!side_file_text(path, JSON_RECORD_LIMIT, &text, err))
        return false;
    struct text_block block = {0};
    const char *line, *rest = buf_text(&text);
    for (size_t length; text_next_line(&rest, &line, &length);) {
        char *copy = xstrndup(line, length);
        read_text_line(log, &block, copy);
        free(copy);
    }
    begin_block(log, &block, BLOCK_NONE);
    buf_release(&block.text);
    buf_release(&text);
    return true;
}
