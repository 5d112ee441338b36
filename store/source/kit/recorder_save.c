/* The recorder's state as JSON, which the index keeps so that a log that grew is read from where it was left. */
#include "store/source/kit/recorder_state.h"

#include "store/record/fields.h"

#include <string.h>

/* Hex, because a long session has thousands of numbers here and cJSON spends a microsecond on each. */
static void put_hex(struct buf *out, const char *key, const void *bytes, size_t length)
{
    static const char DIGITS[] = "0123456789abcdef";
    json_put_raw(out, key, "\"");
    buf_reserve(out, length * 2);
    for (const unsigned char *at = bytes; length--; at++) {
        out->data[out->length++] = DIGITS[*at >> 4];
        out->data[out->length++] = DIGITS[*at & 15];
    }
    buf_putc(out, '"');
}

static bool take_hex(const char **hex, void *into, size_t length)
{
    if (!*hex || strnlen(*hex, length * 2) < length * 2)
        return false;
    for (unsigned char *at = into; length--; at++, *hex += 2)
        *at =
            (unsigned char)((((*hex)[0] & 15) + ((*hex)[0] >> 6) * 9) << 4 | (((*hex)[1] & 15) + ((*hex)[1] >> 6) * 9));
    return true;
}

static void put_record(struct buf *out, const char *key, const struct field *fields, const void *record)
{
    json_begin_object(out, key);
    fields_write(fields, record, out);
    json_end_object(out);
}

static void put_open_call(struct buf *out, const struct open_call *open)
{
    json_begin_object(out, NULL);
    put_record(out, "call", CALL_FIELDS, &open->call);
    json_put_int(out, "offset", open->call.offset);
    json_put_text(out, "command", open->command);
    json_put_text(out, "folder", open->folder);
    json_begin_array(out, "touches");
    LIST_EACH (const struct touch, touch, open->touches)
        put_record(out, NULL, TOUCH_FIELDS, touch);
    json_end_array(out);
    json_end_object(out);
}

void recorder_save(const struct recorder *recorder, struct buf *out, const char *key)
{
    json_begin_object(out, key);
    put_record(out, "session", SESSION_FIELDS, &recorder->session);
    put_record(out, "turn", TURN_FIELDS, &recorder->turn);
    json_put_bool(out, "turn_is_open", recorder->turn_is_open);
    json_put_int(out, "reply_length", recorder->reply_length);
    json_put_int(out, "next_call", recorder->next_call);
    json_put_int(out, "next_thought", recorder->next_thought);
    json_put_int(out, "next_usage", recorder->next_usage);
    json_put_int(out, "next_checkpoint", recorder->next_checkpoint);
    json_put_int(out, "branch_pr", recorder->branch_pr);
    put_hex(out, "turn_starts", recorder->turn_starts.items, recorder->turn_starts.count * sizeof(struct turn_start));
    put_hex(out, "recent_usage", recorder->recent_usage,
            (size_t)MIN(recorder->next_usage, RECENT_USAGE) * sizeof(struct recent_usage));
    json_begin_array(out, "open_calls");
    LIST_EACH (const struct open_call, open, recorder->open_calls)
        put_open_call(out, open);
    json_end_array(out);
    json_end_object(out);
}

static void restore_open_call(struct recorder *recorder, const cJSON *saved)
{
    struct open_call open = {.stored = true};
    fields_read(CALL_FIELDS, json_get(saved, "call"), &open.call, &open.arena);
    open.call.offset = open.call.end_offset = json_int(saved, "offset", UNKNOWN);
    open.command = arena_strdup(&open.arena, json_text(saved, "command"));
    open.folder = arena_strdup(&open.arena, json_text(saved, "folder"));
    open.id_hash = hash_text(open.call.id);
    const cJSON *item, *touches = json_array(saved, "touches");
    cJSON_ArrayForEach (item, touches) {
        struct touch touch;
        fields_read(TOUCH_FIELDS, item, &touch, &open.arena);
        LIST_ADD(open.touches, touch);
    }
    LIST_ADD(recorder->open_calls, open);
}

void recorder_restore(struct recorder *recorder, const cJSON *saved, const struct buf *seen)
{
    fields_read(SESSION_FIELDS, json_get(saved, "session"), &recorder->session, &recorder->arena);
    fields_read(TURN_FIELDS, json_get(saved, "turn"), &recorder->turn, &recorder->arena);
    recorder->turn_is_open = json_true(saved, "turn_is_open");
    recorder->reply_length = json_int(saved, "reply_length", 0);
    recorder->next_call = (int)json_int(saved, "next_call", 0);
    recorder->next_thought = (int)json_int(saved, "next_thought", 0);
    recorder->next_usage = (int)json_int(saved, "next_usage", 0);
    recorder->next_checkpoint = (int)json_int(saved, "next_checkpoint", 0);
    recorder->branch_pr = json_int(saved, "branch_pr", 0);
    const char *hex = json_text(saved, "turn_starts");
    for (struct turn_start start; take_hex(&hex, &start, sizeof start);)
        LIST_ADD(recorder->turn_starts, start);
    hex = json_text(saved, "recent_usage");
    for (int i = 0; i < RECENT_USAGE && take_hex(&hex, &recorder->recent_usage[i], sizeof(struct recent_usage));)
        i++;
    const cJSON *item, *open_calls = json_array(saved, "open_calls");
    cJSON_ArrayForEach (item, open_calls)
        restore_open_call(recorder, item);
    recorder->seen_earlier = seen;
}
