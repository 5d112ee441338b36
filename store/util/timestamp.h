/* Instants are milliseconds since 1970 in UTC, and 0 means unknown. */
#pragma once

#include "store/util/buf.h"

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* Short text by value, so that it can stand in an argument list: `puts(time_iso(ms).text)`. */
struct short_text {
    char text[48];
};

/* The wall clock, or $DAYBOOK_NOW where that is set. */
int64_t time_now(void);
/* A clock that only goes forward, in microseconds. */
int64_t time_monotonic_us(void);

/* ISO 8601 with `T` or a space, and UTC unless it has an offset; or digits, as time_from_number. 0 if neither. */
int64_t time_parse(const char *text);
/* Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by size. */
int64_t time_from_number(double number);

struct duration {
    int count;
    const char *unit; /* "minute" */
    int64_t unit_ms;
};
/* 3m, 24h, 3d, 2w, 6mo or 1y. */
bool time_parse_duration(const char *text, struct duration *out);

enum time_edge {
    TIME_START,
    TIME_END,
};
/* What users type for --since and --until: 24h, 3d, 2w, 1mo, today, yesterday, friday, this-week, last-month, 2026-11,
 * 2026-12-01, or a local or zoned time. A named day, week or month gives its first instant, or with TIME_END the first
 * of the next. */
bool time_parse_bound(const char *text, int64_t now_ms, enum time_edge edge, int64_t *out);
/* What to say of a bound that was likely meant otherwise, such as 1m for a month; else "". */
struct short_text time_bound_hint(const char *text);

/* The start of the local day that is `days` after the one holding `ms`. */
int64_t time_local_day(int64_t ms, int days);
/* The same for weeks, which start on Monday, and for months. */
int64_t time_local_week(int64_t ms, int weeks);
int64_t time_local_month(int64_t ms, int months);
int time_local_weekday(int64_t ms); /* 0 is Sunday */

struct short_text time_iso(int64_t ms);                       /* 2026-12-25T09:00:00.000Z */
struct short_text time_local(int64_t ms, const char *format); /* strftime in the local zone; "unknown" for 0 */
struct short_text time_age(int64_t ms, int64_t now_ms);       /* now, 5m, 2h, 3d, 6w, 2y; "?" for 0 */
