#include "store/source/kit/copilot/copilot_words.h"

#include "store/source/kit/message.h"
#include "store/util/text.h"

#include <string.h>

static void add_reason(struct buf *out, const char *output)
{
    for (const char *const *lead = NAMES("User feedback:", "The user provided the following feedback:"); *lead;
         lead++) {
        const char *words = text_after(strstr(output, *lead), *lead);
        if (!words)
            continue;
        const char *advice = strstr(words, "Please update the plan based on this feedback");
        message_add_trimmed(out, words, advice ? (size_t)(advice - words) : strlen(words));
        return;
    }
}

/* The CLI writes a sentence, and VS Code an object with the options chosen and what was typed. */
static void add_answers(struct buf *out, const char *output)
{
    buf_puts(out, text_or(text_after(output, "User responded:"), text_after(output, "User selected:")));
    cJSON *result = *output == '{' ? json_parse(output, NULL) : NULL;
    message_add_answers(out, json_get(result, "answers"));
    cJSON_Delete(result);
}

void copilot_finish_call(struct recorder *recorder, struct call_result result)
{
    const struct call *call = recorder_open_call(recorder, result.id);
    const char *output = text_or(result.output, "");
    bool asks = call && call->kind == CALL_ASK;
    if ((asks && text_starts_with(output, "Plan not approved")) ||
        (result.status == CALL_FAILED && text_starts_with(output, "The user rejected this tool call")))
        result.status = CALL_DENIED;
    struct buf words = {0};
    if (result.status == CALL_DENIED)
        add_reason(&words, output);
    else if (asks && result.status == CALL_OK && !strstr(output, "The user is not available"))
        add_answers(&words, output);
    recorder_call_answer(recorder, result.id, words.data);
    recorder_result(recorder, &result);
    buf_release(&words);
}

bool copilot_is_button(const char *prompt)
{
    const char *label = text_starts_with(prompt, "@") ? text_after(strchr(prompt, ' '), " ") : NULL;
    return text_equal(label, "Try Again") ||
           text_is_one_of(text_or(label, prompt),
                          NAMES("Continue: \"Continue to iterate?\"", "Pause: \"Continue to iterate?\""));
}
