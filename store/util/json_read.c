#include "store/util/json.h"

#include "store/util/file.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

/* cJSON's allocator is process-wide, so each thread says here where its own parse goes. */
static _Thread_local struct arena *parsing_into;

static void *allocate(size_t size)
{
    return parsing_into ? arena_reserve(parsing_into, size) : xmalloc(size);
}

static void deallocate(void *block)
{
    if (!parsing_into)
        free(block);
}

static void install_allocator(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, deallocate});
}

static long escaped_unit(const char *at, const char *end)
{
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    for (int i = 2; i < 6; i++)
        if (!isxdigit((unsigned char)at[i]))
            return -1;
    return strtol((char[]){at[2], at[3], at[4], at[5], '\0'}, NULL, 16);
}

/* JavaScript cuts strings inside a surrogate pair, and cJSON then rejects the whole line. At \u0000 it ends the
 * string without a word. */
static void replace_unsafe_escapes(char *text, size_t length)
{
    char *end = text + length;
    for (char *at = text; at < end && (at = memchr(at, '\\', (size_t)(end - at)));) {
        long unit = escaped_unit(at, end);
        if (unit < 0) {
            at += MIN(2, end - at);
        } else if ((unit & 0xfc00) == 0xd800 && (escaped_unit(at + 6, end) & ~0x3ffL) == 0xdc00) {
            at += 12;
        } else {
            for (int i = 0; i < 4 && (unit == 0 || (unit & 0xf800) == 0xd800); i++)
                at[2 + i] = "fffd"[i];
            at += 6;
        }
    }
}

static bool nests_too_deep(const char *text, const char *stop)
{
    int depth = 0;
    bool quoted = false;
    for (; text < stop; text++) {
        quoted ^= *text == '"';
        text += quoted && *text == '\\';
        depth += quoted ? 0 : (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    }
    return depth >= CJSON_NESTING_LIMIT;
}

static cJSON *parse_valid_text(char *text, size_t length, struct error *err)
{
    replace_unsafe_escapes(text, length);
    /* Every parse also writes cJSON's one error slot, from whichever thread. So only `stop` may be read. */
    const char *stop = text;
    cJSON *value = cJSON_ParseWithLengthOpts(text, length, &stop, false);
    while (value && stop < text + length && isspace((unsigned char)*stop))
        stop++;
    if (value && stop == text + length)
        return value;
    if (!value && nests_too_deep(text, stop))
        error_set(err, ERROR_LIMIT, "nested deeper than the limit of 1,000 levels");
    else
        error_set(err, ERROR_CORRUPT, "not valid JSON at byte %td", stop - text + 1);
    cJSON_Delete(value);
    return NULL;
}

cJSON *json_parse_in_place(char *text, size_t length, struct error *err)
{
    if (text_is_valid(text, length) && !memchr(text, '\0', length))
        return parse_valid_text(text, length, err);
    struct buf repaired = {0};
    text_add_valid(&repaired, text, length);
    cJSON *value = parse_valid_text(repaired.data, repaired.length, err);
    buf_release(&repaired);
    return value;
}

cJSON *json_parse_into(struct arena *arena, char *text, size_t length, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_allocator);
    parsing_into = arena;
    cJSON *value = json_parse_in_place(text, length, err);
    parsing_into = NULL;
    return value;
}

cJSON *json_parse(const char *text, struct error *err)
{
    char *copy = xstrdup(text_or(text, ""));
    cJSON *value = json_parse_in_place(copy, strlen(copy), err);
    free(copy);
    return value;
}

cJSON *json_parse_file(const char *path, struct error *err)
{
    struct buf text = {0};
    buf_reserve(&text, 0);
    cJSON *value =
        file_read(path, JSON_RECORD_LIMIT, &text, err) ? json_parse_in_place(text.data, text.length, err) : NULL;
    buf_release(&text);
    return value;
}

/* What follows the name at the start of `path`, or NULL if another name stands there. */
static const char *after_name(const char *path, const char *name)
{
    for (; name && *name && *name == *path && *path != '.'; name++)
        path++;
    return name && !*name && (!*path || *path == '.') ? path + (*path == '.') : NULL;
}

cJSON *json_get(const cJSON *value, const char *path)
{
    while (value && *path) {
        const char *rest = NULL;
        for (value = value->child; value && !(rest = after_name(path, value->string));)
            value = value->next;
        path = rest;
    }
    return (cJSON *)value;
}

cJSON *json_array(const cJSON *value, const char *path)
{
    cJSON *found = json_get(value, path);
    return cJSON_IsArray(found) ? found : NULL;
}

cJSON *json_object(const cJSON *value, const char *path)
{
    cJSON *found = json_get(value, path);
    return cJSON_IsObject(found) ? found : NULL;
}

const char *json_text(const cJSON *value, const char *path)
{
    return cJSON_GetStringValue(json_get(value, path));
}

bool json_is(const cJSON *value, const char *path, const char *text)
{
    const char *found = json_text(value, path);
    return found && strcmp(found, text) == 0;
}

bool json_true(const cJSON *value, const char *path)
{
    return cJSON_IsTrue(json_get(value, path));
}

double json_number(const cJSON *value, const char *path, double absent)
{
    const cJSON *found = json_get(value, path);
    const char *text = cJSON_GetStringValue(found);
    char *end = NULL;
    double number = text ? strtod(text, &end) : cJSON_GetNumberValue(found);
    return isfinite(number) && (!text || (end > text && !*end)) ? number : absent;
}

int64_t json_int(const cJSON *value, const char *path, int64_t absent)
{
    /* Beyond 2^53 a double is no longer exact, and sums of such counts would overflow. */
    double number = json_number(value, path, NAN);
    return fabs(number) <= 9007199254740992.0 ? (int64_t)number : absent;
}

int64_t json_time(const cJSON *value, const char *path)
{
    const cJSON *found = json_get(value, path);
    return cJSON_IsNumber(found) ? time_from_number(found->valuedouble) : time_parse(cJSON_GetStringValue(found));
}
