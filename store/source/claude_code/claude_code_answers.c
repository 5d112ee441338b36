/* What the user says to a tool call reaches the log inside the call's result. This takes it out again. */
#include "store/source/claude_code/claude_code.h"

#include "store/source/kit/message.h"
#include "store/util/text.h"

#include <string.h>

/* The reason for a refusal follows the client's own sentences, and advice to the model may follow that. */
static void add_reason(struct buf *out, const char *output)
{
    static const char LEAD[] = " user said:";
    const char *words = text_after(strstr(text_or(output, ""), LEAD), LEAD);
    if (!words || text_starts_with(text_skip_space(words), "The user wants to clarify these questions"))
        return;
    size_t length = strlen(words);
    for (const char *const *advice = NAMES("\n\nNote: The user's next message", "\n<system-reminder>"); *advice;
         advice++)
        if (strstr(words, *advice))
            length = MIN(length, (size_t)(strstr(words, *advice) - words));
    message_add_trimmed(out, words, length);
}

/* For a result without details, which has only: "question"="answer", "question"="answer". */
static void add_quoted_answers(struct buf *out, const char *output)
{
    static const char BETWEEN[] = "\"=\"";
    for (const char *answer = output; answer && (answer = text_after(strstr(answer, BETWEEN), BETWEEN));) {
        const char *end = strstr(answer, BETWEEN) ? strstr(answer, "\", \"") : NULL;
        if (!end)
            end = strrchr(answer, '"');
        if (!end)
            return;
        buf_puts(out, out->length ? "\n" : "");
        buf_add(out, answer, (size_t)(end - answer));
        answer = end;
    }
}

static void add_answers(struct buf *out, const cJSON *details, const char *output)
{
    const cJSON *annotation, *annotations = json_object(details, "annotations");
    message_add_answers(out, json_get(details, "answers"));
    cJSON_ArrayForEach (annotation, annotations)
        message_add_answers(out, json_get(annotation, "notes"));
    message_add_answers(out, json_get(details, "response"));
    if (!out->length)
        add_quoted_answers(out, output);
}

/* What is typed along with a Yes is a block of its own behind the result. */
static void add_remark(struct buf *out, const cJSON *result)
{
    const char *text = json_is(result->next, "type", "text") ? text_skip_space(json_text(result->next, "text")) : "";
    if (!strchr("<[", *text) && !text_equal(text, "Tool loaded.") && !claude_is_hook_feedback(text))
        buf_join(out, "\n", text);
}

void claude_read_answer(struct claude_log *log, const struct call *call, const cJSON *block,
                        const struct call_result *result)
{
    struct buf *words = &log->text;
    buf_truncate(words, 0);
    if (result->status == CALL_DENIED)
        add_reason(words, result->output);
    else if (result->status == CALL_OK && text_equal(call->name, "AskUserQuestion"))
        add_answers(words, json_object(log->line, "toolUseResult"), result->output);
    add_remark(words, block);
    recorder_call_answer(log->recorder, result->id, buf_text(words));
}
