/* The one door to JSON. Every getter takes NULL or a value of the wrong type as "absent". */
#pragma once

#include "store/util/arena.h"
#include "store/util/error.h"

#include <cJSON.h>

enum {
    JSON_RECORD_LIMIT = 256 * 1024 * 1024
};

/* Parses exactly one value, repairing `text` in place first. Every string in the tree is valid UTF-8.
 * On failure the error's message is the cause alone. Free the tree with cJSON_Delete. */
cJSON *json_parse_in_place(char *text, size_t length, struct error *err);
/* The same into an arena, which is a third quicker. The tree goes with the arena, and must not be changed or deleted.
 */
cJSON *json_parse_into(struct arena *arena, char *text, size_t length, struct error *err);
cJSON *json_parse(const char *text, struct error *err);
cJSON *json_parse_file(const char *path, struct error *err);

/* `path` is a key, or keys joined by dots: "data.usage.model". "" is the value itself. */
cJSON *json_get(const cJSON *value, const char *path);
cJSON *json_array(const cJSON *value, const char *path);
cJSON *json_object(const cJSON *value, const char *path);
const char *json_text(const cJSON *value, const char *path);
bool json_is(const cJSON *value, const char *path, const char *text);
bool json_true(const cJSON *value, const char *path);
/* These also read a number that was saved as a string. */
double json_number(const cJSON *value, const char *path, double absent);
int64_t json_int(const cJSON *value, const char *path, int64_t absent);
int64_t json_time(const cJSON *value, const char *path); /* see time_parse; 0 if absent */

/* Writes JSON into a buffer and places the commas. `key` is NULL inside an array and at the top.
 * Strings come out as valid UTF-8 with every control character escaped, so the result is safe for a terminal. */
void json_begin_object(struct buf *out, const char *key);
void json_end_object(struct buf *out);
void json_begin_array(struct buf *out, const char *key);
void json_end_array(struct buf *out);
void json_put_text(struct buf *out, const char *key, const char *text); /* NULL is null */
void json_put_bytes(struct buf *out, const char *key, const char *text, size_t length);
void json_put_int(struct buf *out, const char *key, int64_t number);
void json_put_number(struct buf *out, const char *key, double number); /* NaN and infinities are null */
void json_put_bool(struct buf *out, const char *key, bool value);
void json_put_time(struct buf *out, const char *key, int64_t ms); /* 0 is null */
void json_put_strings(struct buf *out, const char *key, const struct strings *strings);
void json_put_raw(struct buf *out, const char *key, const char *json);
/* Strings longer than `longest` bytes are cut and end in "…". */
void json_put_value(struct buf *out, const char *key, const cJSON *value, size_t longest);
