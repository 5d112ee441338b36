#include "store/util/timestamp.h"

#include "store/util/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define END_OF_YEAR_9999 INT64_C(253402300800000)

struct spelled_time {
    struct tm fields;
    int millisecond, offset_minutes;
    bool has_time, has_zone;
};

int64_t time_now(void)
{
    int64_t fixed = time_parse(getenv("DAYBOOK_NOW"));
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return fixed ? fixed : now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

int64_t time_monotonic_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static bool take_number(const char **text, int fewest, int most, int *out)
{
    int digits = 0;
    for (*out = 0; digits < most && isdigit((unsigned char)**text); digits++)
        *out = *out * 10 + (*(*text)++ - '0');
    return digits >= fewest;
}

static bool take_one_of(const char **text, const char *choices)
{
    bool found = **text && strchr(choices, **text);
    *text += found;
    return found;
}

static bool take_zone(const char **text, struct spelled_time *out)
{
    *text = text_skip_space(*text);
    if (text_starts_with(*text, "UTC") || text_starts_with(*text, "GMT")) {
        *text += 3;
        out->has_zone = true;
    }
    out->has_zone |= take_one_of(text, "Zz");
    int sign = **text == '-' ? -1 : 1, hours, minutes;
    if (!take_one_of(text, "+-"))
        return true;
    bool valid = take_number(text, 1, 2, &hours);
    take_one_of(text, ":");
    take_number(text, 0, 2, &minutes);
    out->offset_minutes = sign * (hours * 60 + minutes);
    out->has_zone = true;
    return valid;
}

static bool is_real_date(int year, int month, int day)
{
    static const int DAYS[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month >= 1 && month <= 12 && day >= 1 && day <= DAYS[month - 1] - (month == 2 && !leap);
}

/* By hand because every log line has one, and strptime knows neither fractions nor, portably, offsets. */
static bool spell_out(const char *text, struct spelled_time *out)
{
    *out = (struct spelled_time){.fields.tm_isdst = -1};
    struct tm *tm = &out->fields;
    text = text_skip_space(text);
    if (!take_number(&text, 4, 4, &tm->tm_year) || !take_one_of(&text, "-/.") ||
        !take_number(&text, 1, 2, &tm->tm_mon) || !take_one_of(&text, "-/.") ||
        !take_number(&text, 1, 2, &tm->tm_mday) || !is_real_date(tm->tm_year, tm->tm_mon, tm->tm_mday))
        return false;
    tm->tm_year -= 1900;
    tm->tm_mon--;
    if (text_is_blank(text))
        return true;
    out->has_time = true;
    if (!take_one_of(&text, "Tt ") || !take_number(&text, 1, 2, &tm->tm_hour) || !take_one_of(&text, ":") ||
        !take_number(&text, 2, 2, &tm->tm_min) || (take_one_of(&text, ":") && !take_number(&text, 2, 2, &tm->tm_sec)))
        return false;
    if (take_one_of(&text, ".,"))
        for (int scale = 100; isdigit((unsigned char)*text); scale /= 10)
            out->millisecond += (*text++ - '0') * scale;
    return take_zone(&text, out) && text_is_blank(text) && tm->tm_hour <= 24 && tm->tm_min < 60 && tm->tm_sec <= 60;
}

static int64_t as_utc(const struct spelled_time *time)
{
    /* Years start in March here, which puts the leap day last. */
    const struct tm *tm = &time->fields;
    int64_t year = tm->tm_year + 1900 - (tm->tm_mon < 2), month = (tm->tm_mon + 10) % 12;
    int64_t days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + tm->tm_mday - 719469;
    return days * DAY_MS + tm->tm_hour * HOUR_MS + (tm->tm_min - time->offset_minutes) * MINUTE_MS +
           tm->tm_sec * SECOND_MS + time->millisecond;
}

int64_t time_from_number(double number)
{
    if (!(number >= 1e8 && number < 1e20))
        return 0;
    return (int64_t)(number < 1e11 ? number * 1e3 : number < 1e14 ? number : number / (number < 1e17 ? 1e3 : 1e6));
}

int64_t time_parse(const char *text)
{
    struct spelled_time time;
    int64_t number;
    if (!spell_out(text, &time))
        return text_to_int(text, &number) ? time_from_number((double)number) : 0;
    int64_t ms = as_utc(&time);
    return ms > 0 && ms < END_OF_YEAR_9999 ? ms : 0;
}

static struct tm local_fields(int64_t ms)
{
    time_t seconds = (time_t)(ms / SECOND_MS);
    struct tm fields = {0};
    localtime_r(&seconds, &fields);
    return fields;
}

int64_t time_local_day(int64_t ms, int days)
{
    struct tm now = local_fields(ms);
    struct tm start = {.tm_year = now.tm_year, .tm_mon = now.tm_mon, .tm_mday = now.tm_mday + days, .tm_isdst = -1};
    return (int64_t)mktime(&start) * SECOND_MS;
}

int time_local_weekday(int64_t ms)
{
    return local_fields(ms).tm_wday;
}

int64_t time_local_week(int64_t ms, int weeks)
{
    return time_local_day(ms, 7 * weeks - (time_local_weekday(ms) + 6) % 7);
}

static int64_t month_start(int tm_year, int tm_mon)
{
    struct tm start = {.tm_year = tm_year, .tm_mon = tm_mon, .tm_mday = 1, .tm_isdst = -1};
    return (int64_t)mktime(&start) * SECOND_MS;
}

int64_t time_local_month(int64_t ms, int months)
{
    struct tm now = local_fields(ms);
    return month_start(now.tm_year, now.tm_mon + months);
}

/* this-week, last-month and the like, or a month as 2026-11. Gives the start of the period `after` that one. */
static bool parse_period(const char *text, int64_t now_ms, int after, int64_t *out)
{
    int year, month;
    const char *rest = text;
    if (take_number(&rest, 4, 4, &year) && take_one_of(&rest, "-/") && take_number(&rest, 1, 2, &month)) {
        *out = month_start(year - 1900, month - 1 + after);
        return !*rest && month >= 1 && month <= 12;
    }
    bool is_last = strncasecmp(text, "last", 4) == 0;
    if (!is_last && strncasecmp(text, "this", 4) != 0)
        return false;
    rest = text + 4;
    take_one_of(&rest, "-_ ");
    if (strcasecmp(rest, "week") == 0)
        *out = time_local_week(now_ms, after - is_last);
    else if (strcasecmp(rest, "month") == 0)
        *out = time_local_month(now_ms, after - is_last);
    else
        return false;
    return true;
}

struct short_text time_bound_hint(const char *text)
{
    struct short_text hint = {""};
    int count;
    /* Few ask for 3 minutes, and few for 5 or 10 months. */
    if (text && take_number(&text, 1, 2, &count) && strcasecmp(text, "m") == 0 && count > 0 && count <= 12 && count % 5)
        snprintf(hint.text, sizeof hint.text, "%dm is %d minute%s; for months write %dmo", count, count,
                 count == 1 ? "" : "s", count);
    return hint;
}

bool time_parse_duration(const char *text, struct duration *out)
{
    static const struct {
        const char *name, *word;
        int64_t ms;
    } UNITS[] = {{"m", "minute", MINUTE_MS}, {"h", "hour", HOUR_MS},       {"d", "day", DAY_MS},
                 {"w", "week", 7 * DAY_MS},  {"mo", "month", 30 * DAY_MS}, {"y", "year", 365 * DAY_MS}};
    int count;
    if (!take_number(&text, 1, 6, &count))
        return false;
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (strcasecmp(text, UNITS[i].name) == 0) {
            *out = (struct duration){count, UNITS[i].word, UNITS[i].ms};
            return true;
        }
    return false;
}

/* How many days ago the named day was, or -1. */
static int days_ago(const char *name, int64_t now_ms)
{
    static const char *const WEEKDAYS[] = {"sunday",   "monday", "tuesday", "wednesday",
                                           "thursday", "friday", "saturday"};
    if (strcasecmp(name, "today") == 0)
        return 0;
    if (strcasecmp(name, "yesterday") == 0)
        return 1;
    for (int day = 0; day < 7; day++)
        if (strlen(name) >= 3 && strncasecmp(name, WEEKDAYS[day], strlen(name)) == 0)
            return (time_local_weekday(now_ms) - day + 7) % 7;
    return -1;
}

bool time_parse_bound(const char *text, int64_t now_ms, enum time_edge edge, int64_t *out)
{
    int64_t period_edge;
    struct duration duration;
    struct spelled_time time;
    int ago = days_ago(text, now_ms);
    if (ago >= 0) {
        *out = time_local_day(now_ms, (edge == TIME_END) - ago);
    } else if (time_parse_duration(text, &duration)) {
        *out = now_ms - duration.count * duration.unit_ms;
    } else if (parse_period(text, now_ms, edge == TIME_END, &period_edge)) {
        *out = period_edge;
    } else if (spell_out(text, &time)) {
        time.fields.tm_mday += !time.has_time && edge == TIME_END;
        *out = time.has_zone ? as_utc(&time) : (int64_t)mktime(&time.fields) * SECOND_MS + time.millisecond;
    } else {
        return false;
    }
    *out = MAX(*out, 1);
    return true;
}

struct short_text time_iso(int64_t ms)
{
    struct short_text out;
    time_t seconds = (time_t)(ms / SECOND_MS);
    struct tm fields = {0};
    gmtime_r(&seconds, &fields);
    size_t length = strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", &fields);
    snprintf(out.text + length, sizeof out.text - length, ".%03dZ", (int)(ms % SECOND_MS));
    return out;
}

struct short_text time_local(int64_t ms, const char *format)
{
    struct short_text out = {"unknown"};
    struct tm fields = local_fields(ms);
    if (ms && !strftime(out.text, sizeof out.text, format, &fields))
        out.text[0] = '\0';
    return out;
}

struct short_text time_age(int64_t ms, int64_t now_ms)
{
    static const struct {
        int64_t from, unit;
        char letter;
    } STEPS[] = {{365 * DAY_MS, 365 * DAY_MS, 'y'},
                 {14 * DAY_MS, 7 * DAY_MS, 'w'},
                 {DAY_MS, DAY_MS, 'd'},
                 {HOUR_MS, HOUR_MS, 'h'},
                 {MINUTE_MS, MINUTE_MS, 'm'}};
    if (!ms)
        return (struct short_text){"?"};
    struct short_text out = {"now"};
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        if (now_ms - ms >= STEPS[i].from) {
            snprintf(out.text, sizeof out.text, "%d%c", (int)((now_ms - ms) / STEPS[i].unit), STEPS[i].letter);
            break;
        }
    return out;
}
