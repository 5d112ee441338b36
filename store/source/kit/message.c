#include "store/source/kit/message.h"

#include "store/util/text.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

const char *message_text(const cJSON *content, struct buf *scratch)
{
    if (!cJSON_IsArray(content))
        return cJSON_GetStringValue(content);
    if (content->child && !content->child->next)
        return json_text(content->child, "text");
    buf_truncate(scratch, 0);
    const cJSON *block;
    cJSON_ArrayForEach (block, content) {
        const char *text = json_text(block, "text");
        if (text)
            buf_join(scratch, "\n", text);
    }
    return scratch->length ? scratch->data : NULL;
}

void message_add_trimmed(struct buf *out, const char *text, size_t length)
{
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    buf_add(out, text, length);
}

/* The first `<tag>`, or with "</" as the opening, `</tag>`. */
static const char *find_tag(const char *text, const char *opening, const char *tag)
{
    for (; text && (text = strstr(text, opening)); text++)
        if (text_starts_with(text_after(text + strlen(opening), tag), ">"))
            return text;
    return NULL;
}

bool message_add_element(struct buf *out, const char *text, const char *tag)
{
    const char *start = find_tag(text, "<", tag), *end = find_tag(start, "</", tag);
    if (!start || !end)
        return false;
    start += strlen(tag) + strlen("<>");
    message_add_trimmed(out, start, (size_t)(end - start));
    return true;
}

void message_add_checklist(struct buf *out, const cJSON *items, const char *key)
{
    static const char *const DONE[] = {"completed", "done", NULL};
    static const char *const DROPPED[] = {"cancelled", "canceled", "deleted", NULL};
    const cJSON *item;
    cJSON_ArrayForEach (item, items) {
        const char *status = json_text(item, "status");
        if (text_is_one_of(status, DROPPED))
            continue;
        char *line = text_line(json_text(item, key), SIZE_MAX);
        buf_join(out, "\n", text_is_one_of(status, DONE) ? "[x] " : "[ ] ");
        buf_puts(out, line);
        free(line);
    }
}

void message_add_questions(struct buf *out, const cJSON *input)
{
    const cJSON *item, *questions = json_array(input, "questions");
    cJSON_ArrayForEach (item, questions)
        buf_join(out, "\n", json_text(item, "question"));
}

void message_add_answers(struct buf *out, const cJSON *answers)
{
    const cJSON *part;
    if (!text_is_blank(cJSON_GetStringValue(answers)))
        buf_join(out, "\n", cJSON_GetStringValue(answers));
    cJSON_ArrayForEach (part, answers)
        message_add_answers(out, part);
}

int64_t message_tokens(const cJSON *usage, const char *path)
{
    int64_t count = json_int(usage, path, 0);
    return MAX(count, 0);
}

int message_exit_code(const char *digits)
{
    long long code = digits ? strtoll(digits, NULL, 10) : 0;
    return code < INT_MIN || code > INT_MAX ? 1 : (int)code;
}
