/* The chat object: its requests as turns, and the token counts that it keeps of them. */
#include "store/source/kit/copilot/copilot_events.h"
#include "store/source/kit/copilot/copilot_usage.h"
#include "store/source/kit/copilot/copilot_words.h"
#include "store/source/vscode/vscode.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

enum model_state {
    STATE_COMPLETE = 1,
    STATE_CANCELLED,
    STATE_FAILED,
};

#define NANO_AIU_PER_CREDIT 1e9
#define ABSURD_CREDITS 1e9

static void add_prompt(struct buf *out, const cJSON *request)
{
    buf_puts(out, text_or(json_text(request, "message.text"), json_text(request, "message")));
    const cJSON *part, *parts = out->length ? NULL : json_array(request, "message.parts");
    cJSON_ArrayForEach (part, parts)
        buf_puts(out, json_text(part, "text"));
}

/* 0 if it is not known. */
static int64_t end_of(const cJSON *request)
{
    int64_t completed_ms = json_time(request, "modelState.completedAt"), start_ms = json_time(request, "timestamp");
    int64_t elapsed_ms = json_int(request, "elapsedMs", json_int(request, "result.timings.totalElapsed", 0));
    return completed_ms ? completed_ms : start_ms && elapsed_ms > 0 && elapsed_ms < DAY_MS ? start_ms + elapsed_ms : 0;
}

static void record_outcome(struct recorder *recorder, const cJSON *request)
{
    int64_t state = json_int(request, "modelState.value", json_object(request, "result") ? STATE_COMPLETE : 0);
    const char *error = json_text(request, "result.errorDetails.message");
    if (state == STATE_CANCELLED || json_true(request, "isCanceled"))
        recorder_outcome(recorder, end_of(request), TURN_ABORTED, NULL);
    else if (state == STATE_FAILED || error)
        recorder_outcome(recorder, end_of(request), TURN_FAILED, error);
    else
        recorder_outcome(recorder, end_of(request), state == STATE_COMPLETE ? TURN_DONE : TURN_OPEN, NULL);
}

static void record_summary(struct recorder *recorder, const cJSON *request, const cJSON *summary)
{
    const char *text = json_text(summary, "text");
    if (text && recorder_first_sight(recorder, text))
        copilot_record_summary(recorder, json_time(request, "timestamp"), text);
}

static void note_request(struct vscode_merge *merge, const cJSON *request, const char *prompt)
{
    vscode_note_prompt(merge, json_time(request, "timestamp"), prompt);
    merge->known_until_ms = MAX(merge->known_until_ms, end_of(request));
}

static bool was_typed(const cJSON *request, const char *prompt)
{
    return !text_is_blank(prompt) && !json_true(request, "isSystemInitiated") &&
           !json_true(request, "hiddenFromTranscript") && text_is_blank(json_text(request, "confirmation")) &&
           !copilot_is_button(prompt);
}

/* What VS Code asked in the user's name, as when a button is pressed, continues the turn before it. */
static void record_request(struct vscode_merge *merge, const cJSON *request)
{
    struct recorder *recorder = merge->reading->recorder;
    struct buf prompt = {0};
    add_prompt(&prompt, request);
    if (was_typed(request, prompt.data))
        recorder_prompt(recorder, json_time(request, "timestamp"), prompt.data, NULL);
    note_request(merge, request, prompt.data);
    buf_release(&prompt);
    vscode_record_response(merge, request);
    record_outcome(recorder, request);
    const cJSON *summary, *summaries = json_array(request, "result.metadata.summaries");
    cJSON_ArrayForEach (summary, summaries)
        record_summary(recorder, request, summary);
    record_summary(recorder, request, json_get(request, "result.metadata.summary"));
}

static void note_undone_turns(struct recorder *recorder, const cJSON *requests, const cJSON *undone)
{
    struct map known = {0};
    const cJSON *request;
    cJSON_ArrayForEach (request, requests)
        map_add(&known, (uint64_t)json_time(request, "timestamp"));
    cJSON_ArrayForEach (request, undone)
        if (map_add(&known, (uint64_t)json_time(request, "timestamp")))
            recorder_note_undone_turn(recorder, json_time(request, "timestamp"));
    map_release(&known);
}

static bool is_logged(const struct vscode_merge *merge, const cJSON *request)
{
    int64_t start_ms = json_time(request, "timestamp"), end_ms = end_of(request);
    return merge->logged_until_ms && (!start_ms || (start_ms <= merge->logged_until_ms &&
                                                    (end_ms ? end_ms : start_ms + MINUTE_MS) >= merge->logged_from_ms));
}

/* Its input is that of the request's last call alone, and in older files its output too. */
static struct usage rough_usage(const cJSON *request)
{
    const char *chosen = json_text(request, "modelId");
    struct usage usage = copilot_usage_of(NULL, json_time(request, "timestamp"));
    usage.model =
        text_or(json_text(request, "result.metadata.resolvedModel"), text_or(text_after(chosen, "copilot/"), chosen));
    usage.requests = cJSON_GetArraySize(json_array(request, "result.metadata.toolCallRounds"));
    usage.input = json_int(
        request, "promptTokens",
        json_int(request, "result.metadata.promptTokens", json_int(request, "result.usage.promptTokens", UNKNOWN)));
    usage.output = json_int(
        request, "completionTokens",
        json_int(request, "result.metadata.outputTokens", json_int(request, "result.usage.completionTokens", UNKNOWN)));
    usage.flags |= usage.requests != 1 || usage.input < 0 ? USAGE_PARTIAL : 0;
    return usage;
}

static void record_usage(struct vscode_merge *merge, const cJSON *request)
{
    struct recorder *recorder = merge->reading->recorder;
    if (is_logged(merge, request) || !recorder_first_sight(recorder, json_text(request, "requestId")))
        return;
    double credits = json_number(request, "copilotCredits", UNKNOWN);
    int64_t charge =
        credits >= 0 && credits < ABSURD_CREDITS ? (int64_t)(credits * NANO_AIU_PER_CREDIT + 0.5) : UNKNOWN;
    const cJSON *total, *totals = json_array(request, "modelTotals");
    cJSON_ArrayForEach (total, totals) {
        struct usage usage = copilot_usage_of(total, json_time(request, "timestamp"));
        usage.flags |= USAGE_SUMMED;
        copilot_usage_charge(&usage, total == totals->child ? charge : MIN(charge, 0));
        recorder_usage(recorder, NULL, &usage);
    }
    struct usage usage = rough_usage(request);
    copilot_usage_charge(&usage, charge);
    if (!cJSON_GetArraySize(totals) && (usage.input >= 0 || usage.output >= 0 || usage.flags & USAGE_BILLED))
        recorder_usage(recorder, NULL, &usage);
}

/* NULL if none can have one. A chat without times is dated by a member that is not watched for changes. */
static const cJSON *request_for_savepoint(const struct vscode_chat *chat)
{
    const cJSON *request, *last_typed = NULL, *requests = json_array(chat->object, "requests");
    cJSON_ArrayForEach (request, requests) {
        struct buf prompt = {0};
        add_prompt(&prompt, request);
        if (was_typed(request, prompt.data))
            last_typed = request;
        buf_release(&prompt);
    }
    return json_time(last_typed, "timestamp") ? last_typed : NULL;
}

void vscode_record_chat(struct vscode_merge *merge, const struct vscode_chat *chat)
{
    struct recorder *recorder = merge->reading->recorder;
    recorder_set(recorder, &recorder_session(recorder)->generated_title, json_text(chat->object, "customTitle"));
    recorder_time(recorder, json_time(chat->object, "creationDate"));
    const cJSON *request, *requests = json_array(chat->object, "requests");
    const cJSON *provisional = merge->has_any_log ? NULL : request_for_savepoint(chat);
    int64_t place = 0;
    cJSON_ArrayForEach (request, requests) {
        if (request == provisional && place >= chat->first_savepoint)
            vscode_set_savepoint(merge, chat, chat->settled + place);
        record_request(merge, request);
        if (!merge->has_any_log)
            record_usage(merge, request);
        place++;
    }
    if (!merge->known_until_ms)
        recorder_time(recorder, json_time(chat->object, "lastMessageDate"));
    cJSON_ArrayForEach (request, chat->undone)
        note_request(merge, request, json_text(request, "message.text"));
    if (!merge->reading->resumed)
        note_undone_turns(recorder, requests, chat->undone);
}

void vscode_record_chat_usage(struct vscode_merge *merge, const struct vscode_chat *chat)
{
    const cJSON *request, *requests = merge->has_any_log ? json_array(chat->object, "requests") : NULL;
    cJSON_ArrayForEach (request, requests)
        record_usage(merge, request);
    /* The last version of an undone request comes first. */
    const cJSON *first = chat->undone->child;
    for (request = first ? first->prev : NULL; request; request = request == first ? NULL : request->prev)
        if (json_text(request, "requestId"))
            record_usage(merge, request);
}
