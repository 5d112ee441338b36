/* DuckDB's functions for the cloud dialect. Times are our ISO text, in UTC. */
#include "store/query/sql/sql_dialect.h"

#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <utf8proc.h>

#define WEEK_MS (7 * DAY_MS)
#define FIRST_MONDAY_MS (4 * DAY_MS) /* 1970 began on a Thursday */
#define LAST_INSTANT_MS INT64_C(253402300799999)

enum {
    LONGEST_PATTERN = 10000 /* each % costs a level of recursion */
};

struct time_unit {
    const char *name, *short_name;
    int64_t ms; /* or… */
    int months;
};

static const struct time_unit UNITS[] = {
    {"millisecond", "ms", 1, 0}, {"second", "sec", SECOND_MS, 0}, {"minute", "min", MINUTE_MS, 0},
    {"hour", "h", HOUR_MS, 0},   {"day", "d", DAY_MS, 0},         {"week", "w", WEEK_MS, 0},
    {"month", "mon", 0, 1},      {"quarter", "qtr", 0, 3},        {"year", "y", 0, 12},
};

static bool spells(const char *text, size_t length, const char *name)
{
    size_t bare = strlen(name);
    return (length == bare || (length == bare + 1 && (text[bare] | 0x20) == 's')) && strncasecmp(text, name, bare) == 0;
}

static const struct time_unit *unit_named(const char *text, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (spells(text, length, UNITS[i].name) || spells(text, length, UNITS[i].short_name))
            return &UNITS[i];
    return NULL;
}

static const char *text_of(sqlite3_value *value)
{
    return text_or((const char *)sqlite3_value_text(value), "");
}

static bool has_null(int count, sqlite3_value **values)
{
    while (count > 0 && sqlite3_value_type(values[count - 1]) != SQLITE_NULL)
        count--;
    return count > 0;
}

static bool reject(sqlite3_context *context, sqlite3_value *value, const char *expected)
{
    char *shown = text_line(text_of(value), 60), *message = xformat("'%s' is not %s", shown, expected);
    sqlite3_result_error(context, message, -1);
    free(message);
    free(shown);
    return false;
}

static bool read_time(sqlite3_context *context, sqlite3_value *value, int64_t *out)
{
    *out = time_parse(text_of(value));
    return *out || reject(context, value, "a time from 1970 on");
}

static bool read_unit(sqlite3_context *context, sqlite3_value *value, const struct time_unit **out)
{
    *out = unit_named(text_of(value), strlen(text_of(value)));
    if (!*out)
        reject(context, value, "a unit of time from millisecond to year");
    return *out != NULL;
}

/* Held to the years that time_iso can spell, which keeps a far bound on the right side of every session. */
static int64_t within_range(double ms)
{
    return ms < 1 ? 1 : ms > (double)LAST_INSTANT_MS ? LAST_INSTANT_MS : (int64_t)ms;
}

static void give_time(sqlite3_context *context, int64_t ms)
{
    sqlite3_result_text(context, time_iso(within_range((double)ms)).text, -1, SQLITE_TRANSIENT);
}

/* Months since 1970. */
static int64_t month_of(int64_t ms)
{
    time_t seconds = (time_t)(ms / SECOND_MS);
    struct tm fields = {0};
    gmtime_r(&seconds, &fields);
    return (fields.tm_year - 70) * 12 + fields.tm_mon;
}

static int64_t month_start(int64_t month)
{
    char date[48];
    sqlite3_snprintf(sizeof date, date, "%04lld-%02lld-01", (long long)(1970 + month / 12),
                     (long long)(1 + month % 12));
    return month <= 0 ? 0 : month > month_of(LAST_INSTANT_MS) ? LAST_INSTANT_MS + 1 : time_parse(date);
}

/* A day that the month lacks becomes its last, as in DuckDB; SQLite would run on into the next. */
static int64_t add_months(int64_t ms, double months)
{
    int64_t from = month_of(ms), to = from + (int64_t)fmax(-1e6, fmin(months, 1e6));
    int64_t day = ms - ms % DAY_MS - month_start(from);
    return MIN(month_start(to) + day, month_start(to + 1) - DAY_MS) + ms % DAY_MS;
}

/* "7 days", "1 day 12 hours" */
static bool read_interval(const char *text, double *months, double *ms)
{
    do {
        char *end;
        double amount = strtod(text, &end);
        const char *name = text_skip_space(end);
        size_t length = 0;
        while (isalpha((unsigned char)name[length]))
            length++;
        const struct time_unit *unit = unit_named(name, length);
        if (end == text || !unit || !(fabs(amount) < 1e15) || (unit->months && fmod(amount * unit->months, 1) != 0))
            return false;
        *months += amount * unit->months;
        *ms += amount * (double)unit->ms;
        text = name + length;
    } while (!text_is_blank(text));
    return true;
}

/* time_add(time, sign, interval), which the rewriter makes of `time - INTERVAL …`. */
static void time_add(sqlite3_context *context, int count, sqlite3_value **values)
{
    int64_t time_ms;
    if (has_null(count, values) || !read_time(context, values[0], &time_ms))
        return;
    double sign = sqlite3_value_int(values[1]) < 0 ? -1 : 1, months = 0, ms = 0;
    if (read_interval(text_of(values[2]), &months, &ms))
        give_time(context,
                  within_range((double)(months != 0 ? add_months(time_ms, sign * months) : time_ms) + sign * ms));
    else
        reject(context, values[2], "an interval such as '7 days'");
}

/* The boundaries crossed, not the time elapsed. Weeks are the exception: whole ones between the two days. */
static void date_diff(sqlite3_context *context, int count, sqlite3_value **values)
{
    const struct time_unit *unit;
    int64_t from, to;
    if (has_null(count, values) || !read_unit(context, values[0], &unit) || !read_time(context, values[1], &from) ||
        !read_time(context, values[2], &to))
        return;
    sqlite3_result_int64(context, unit->months          ? month_of(to) / unit->months - month_of(from) / unit->months
                                  : unit->ms == WEEK_MS ? (to / DAY_MS - from / DAY_MS) / 7
                                                        : to / unit->ms - from / unit->ms);
}

static void date_trunc(sqlite3_context *context, int count, sqlite3_value **values)
{
    const struct time_unit *unit;
    int64_t ms;
    if (has_null(count, values) || !read_unit(context, values[0], &unit) || !read_time(context, values[1], &ms))
        return;
    if (unit->months)
        give_time(context, month_start(month_of(ms) / unit->months * unit->months));
    else
        give_time(context, ms - (ms - FIRST_MONDAY_MS) % unit->ms);
}

static void now(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    (void)values;
    give_time(context, time_now());
}

/* Takes one character, in lower case if asked. */
static int32_t take_character(const char **text, bool lower)
{
    int32_t character;
    *text += text_decode(*text, strnlen(*text, 4), &character);
    return lower ? utf8proc_tolower(character) : character;
}

static char *take_from_heap(sqlite3_str *text)
{
    sqlite3_str_appendchar(text, 1, '\0'); /* an empty one would come back as NULL, like a failure */
    return sqlite3_str_finish(text);
}

static void append_character(sqlite3_str *out, int32_t character)
{
    utf8proc_uint8_t bytes[4];
    sqlite3_str_append(out, (const char *)bytes, (int)utf8proc_encode_char(character, bytes));
}

/* SQLite's LIKE folds ASCII and nothing else, so both of DuckDB's go through its GLOB, which folds nothing. */
static char *glob_of(const char *pattern, const char *escape, bool lower)
{
    int32_t escaping = *escape ? take_character(&escape, lower) : 0;
    sqlite3_str *glob = sqlite3_str_new(NULL);
    while (*pattern) {
        int32_t character = take_character(&pattern, lower);
        bool literal = character == escaping && *pattern;
        character = literal ? take_character(&pattern, lower) : character;
        if (character == '*' || character == '?' || character == '[')
            sqlite3_str_appendf(glob, "[%c]", character);
        else
            append_character(glob, literal ? character : character == '%' ? '*' : character == '_' ? '?' : character);
    }
    return take_from_heap(glob);
}

static char *lowered(const char *text)
{
    sqlite3_str *out = sqlite3_str_new(NULL);
    while (*text)
        append_character(out, take_character(&text, true));
    return take_from_heap(out);
}

static void match_like(sqlite3_context *context, int count, sqlite3_value **values, bool lower)
{
    if (has_null(count, values))
        return;
    if (sqlite3_value_bytes(values[0]) > LONGEST_PATTERN) {
        sqlite3_result_error(context, "a LIKE pattern is longer than the limit of 10,000 bytes", -1);
        return;
    }
    char *glob = glob_of(text_of(values[0]), count > 2 ? text_of(values[2]) : "", lower);
    char *folded = lower ? lowered(text_of(values[1])) : NULL;
    if (!glob || (lower && !folded))
        sqlite3_result_error_nomem(context);
    else
        sqlite3_result_int(context, sqlite3_strglob(glob, lower ? folded : text_of(values[1])) == 0);
    sqlite3_free(glob);
    sqlite3_free(folded);
}

static void like(sqlite3_context *context, int count, sqlite3_value **values)
{
    match_like(context, count, values, false);
}

static void ilike(sqlite3_context *context, int count, sqlite3_value **values)
{
    match_like(context, count, values, true);
}

static void any_value_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    sqlite3_value **kept = sqlite3_aggregate_context(context, sizeof(sqlite3_value *));
    if (kept && !*kept && !has_null(count, values))
        *kept = sqlite3_value_dup(values[0]);
    if (!kept || (!*kept && !has_null(count, values)))
        sqlite3_result_error_nomem(context);
}

static void any_value_final(sqlite3_context *context)
{
    sqlite3_value **kept = sqlite3_aggregate_context(context, 0);
    if (kept && *kept) {
        sqlite3_result_value(context, *kept);
        sqlite3_value_free(*kept);
    }
}

void sql_cloud_define_functions(sqlite3 *db)
{
    static const struct {
        const char *name;
        int count;
        void (*call)(sqlite3_context *context, int count, sqlite3_value **values);
    } SCALARS[] = {
        {"now", 0, now},   {"time_add", 3, time_add}, {"date_diff", 3, date_diff}, {"date_trunc", 2, date_trunc},
        {"like", 2, like}, {"like", 3, like},         {"regexp", 2, ilike},        {"regexp", 3, ilike},
    };
    /* Deterministic has SQLite work out now() once, and not for each row. */
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    for (size_t i = 0; i < COUNT_OF(SCALARS); i++)
        sqlite3_create_function(db, SCALARS[i].name, SCALARS[i].count, flags, NULL, SCALARS[i].call, NULL, NULL);
    sqlite3_create_function(db, "any_value", 1, flags, NULL, NULL, any_value_step, any_value_final);
}
