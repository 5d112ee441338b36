/* cJSON's printer rounds 64-bit integers, lets C1 controls and bad UTF-8 through, and needs a whole tree first. */
#include "store/util/json.h"

#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static void add_escaped(struct buf *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        size_t plain = at;
        while (plain < length && text[plain] >= ' ' && text[plain] < 0x7f && text[plain] != '"' && text[plain] != '\\')
            plain++;
        buf_add(out, text + at, plain - at);
        if ((at = plain) == length)
            break;
        int32_t character;
        at += text_decode(text + at, length - at, &character);
        if (character == '"' || character == '\\' || character == '\n' || character == '\t')
            buf_add(out, (char[]){'\\', (char)(character == '\n' ? 'n' : character == '\t' ? 't' : character)}, 2);
        else if (character < 0xa0 || (character >= 0x2028 && character <= 0x202e) ||
                 (character >= 0x2066 && character <= 0x2069))
            buf_printf(out, "\\u%04x", (unsigned)character);
        else
            text_add_character(out, character);
    }
}

static void begin_value(struct buf *out, const char *key)
{
    if (out->length && !strchr("{[\n", out->data[out->length - 1]))
        buf_putc(out, ',');
    if (key) {
        buf_putc(out, '"');
        add_escaped(out, key, strlen(key));
        buf_add(out, "\":", 2);
    }
}

void json_put_raw(struct buf *out, const char *key, const char *json)
{
    begin_value(out, key);
    buf_puts(out, json);
}

void json_begin_object(struct buf *out, const char *key)
{
    json_put_raw(out, key, "{");
}

void json_end_object(struct buf *out)
{
    buf_putc(out, '}');
}

void json_begin_array(struct buf *out, const char *key)
{
    json_put_raw(out, key, "[");
}

void json_end_array(struct buf *out)
{
    buf_putc(out, ']');
}

static void put_string(struct buf *out, const char *key, const char *text, size_t length, const char *ending)
{
    json_put_raw(out, key, "\"");
    add_escaped(out, text, length);
    buf_puts(out, ending);
}

void json_put_bytes(struct buf *out, const char *key, const char *text, size_t length)
{
    put_string(out, key, text, length, "\"");
}

void json_put_text(struct buf *out, const char *key, const char *text)
{
    if (text)
        json_put_bytes(out, key, text, strlen(text));
    else
        json_put_raw(out, key, "null");
}

void json_put_int(struct buf *out, const char *key, int64_t number)
{
    begin_value(out, key);
    buf_printf(out, "%" PRId64, number);
}

void json_put_number(struct buf *out, const char *key, double number)
{
    char digits[32] = "null";
    for (int precision = 15; isfinite(number) && precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, NULL) == number)
            break;
    }
    json_put_raw(out, key, digits);
}

void json_put_bool(struct buf *out, const char *key, bool value)
{
    json_put_raw(out, key, value ? "true" : "false");
}

void json_put_time(struct buf *out, const char *key, int64_t ms)
{
    json_put_text(out, key, ms ? time_iso(ms).text : NULL);
}

void json_put_strings(struct buf *out, const char *key, const struct strings *strings)
{
    json_begin_array(out, key);
    for (size_t i = 0; i < strings->count; i++)
        json_put_text(out, NULL, strings->items[i]);
    json_end_array(out);
}

void json_put_value(struct buf *out, const char *key, const cJSON *value, size_t longest)
{
    if (cJSON_IsString(value)) {
        size_t length = strlen(value->valuestring);
        bool cut = length > longest;
        put_string(out, key, value->valuestring, cut ? text_floor(value->valuestring, longest) : length,
                   cut ? ELLIPSIS "\"" : "\"");
    } else if (cJSON_IsNumber(value)) {
        json_put_number(out, key, value->valuedouble);
    } else if (cJSON_IsObject(value) || cJSON_IsArray(value)) {
        bool object = cJSON_IsObject(value);
        json_put_raw(out, key, object ? "{" : "[");
        for (const cJSON *member = value->child; member; member = member->next)
            json_put_value(out, object ? member->string : NULL, member, longest);
        buf_putc(out, object ? '}' : ']');
    } else {
        json_put_raw(out, key, cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null");
    }
}
