/* What the messages of several clients have in common: blocks of text, tagged elements, and lists in tool input. */
#pragma once

#include "store/util/json.h"

/* A string, or the text of an array of blocks, a line apart. It lives until `scratch` changes. NULL if there is none.
 */
const char *message_text(const cJSON *content, struct buf *scratch);
/* Adds what stands in the first <tag>…</tag>, without white space around it. False if there is no such element. */
bool message_add_element(struct buf *out, const char *text, const char *tag);
void message_add_trimmed(struct buf *out, const char *text, size_t length);
/* The subject of a CALL_PLAN, from items that have their text under `key`, and a "status". A step that
 * was cancelled or deleted is left out. */
void message_add_checklist(struct buf *out, const cJSON *items, const char *key);
/* The subject of a CALL_ASK, from input that has "questions". */
void message_add_questions(struct buf *out, const cJSON *input);
/* For recorder_call_answer: every string in a tree of answers, a line each, without the keys. */
void message_add_answers(struct buf *out, const cJSON *answers);
/* A count of tokens. One that is absent or negative is 0. */
int64_t message_tokens(const cJSON *usage, const char *path);
/* The exit code that `digits` starts with. 0 for NULL. */
int message_exit_code(const char *digits);
