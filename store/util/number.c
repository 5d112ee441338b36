#include "store/util/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct short_text number_plain(int64_t number)
{
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64, number);
    return out;
}

struct short_text number_grouped(int64_t number)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, number), at = 0;
    struct short_text out = {0};
    for (int i = 0; i < length; i++) {
        if (i > (number < 0) && (length - i) % 3 == 0)
            out.text[at++] = ',';
        out.text[at++] = digits[i];
    }
    return out;
}

static struct short_text scaled(int64_t number, const char *const units[5])
{
    double value = (double)number;
    int unit = 0;
    for (; unit < 4 && fabs(value) >= 999.5; unit++)
        value /= 1000;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.*f%s", unit && fabs(value) < 99.95, value, units[unit]);
    return out;
}

struct short_text number_short(int64_t number)
{
    return scaled(number, (const char *const[]){"", "K", "M", "B", "T"});
}

struct short_text number_bytes(int64_t bytes)
{
    return scaled(bytes, (const char *const[]){" B", " KB", " MB", " GB", " TB"});
}

struct short_text number_dollars(double dollars)
{
    int64_t cents = llround(fmin(fabs(dollars), 1e15) * 100);
    struct short_text out = {"<$0.01"};
    if (cents || dollars <= 0)
        snprintf(out.text, sizeof out.text, "%s$%.30s.%02d", dollars < 0 ? "-" : "", number_grouped(cents / 100).text,
                 (int)(cents % 100));
    return out;
}

struct short_text number_of(int64_t count, const char *noun)
{
    struct short_text out = number_grouped(count);
    size_t length = strlen(out.text);
    snprintf(out.text + length, sizeof out.text - length, " %s%s", noun, count == 1 ? "" : "s");
    return out;
}
