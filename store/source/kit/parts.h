/* Messages as Google's API shapes them, in lists of parts, and the tools of Gemini CLI, which its forks keep. */
#pragma once

#include "store/source/kit/recorder.h"

/* Adds what the person typed, without the files and hook output that the client appended. `content` is a string, a part
 * or a list of them. */
void parts_add_typed_text(struct buf *out, const cJSON *content);
/* Records the text and thoughts of a model's message. */
void parts_record_reply(struct recorder *recorder, const cJSON *content, int64_t time_ms);
/* The `response` of the first functionResponse part, or NULL. */
const cJSON *parts_response(const cJSON *content);
/* Records a compaction if the text holds a <state_snapshot>. */
bool parts_record_snapshot(struct recorder *recorder, const char *text, int64_t time_ms);

struct parts_result {
    const char *id;
    const char *status;    /* success, error or cancelled */
    const cJSON *response; /* what the model was told */
    const cJSON *display;  /* what the user was shown */
    int64_t time_ms;
};

/* Ends an open call, with its real outcome and what it did to files. */
void parts_record_result(struct recorder *recorder, const struct parts_result *result);
