#include "store/ops/filters.h"

#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <stdio.h>
#include <string.h>

const struct parameter FILTER_PARAMETERS[] = {
    {.name = "repo", .value = "NAME", .help = "Only repositories with this in their name"},
    {.name = "branch", .value = "NAME", .help = "Only branches with this in their name"},
    {.name = "agent", .value = "NAME", .help = "Only {sources}"},
    {.name = "device", .value = "NAME", .help = "Only this synced device; `local` is this one"},
    {.name = "since",
     .value = "TIME",
     .help = "From 24h, 3d, 2w, 1mo, today, friday, this-week, last-month, 2026-11, 2026-12-01…"},
    {.name = "until", .value = "TIME", .help = "Up to then; a named day, week or month is included"},
    {0},
};

static bool parse_bound(const struct filter_words *words, const char *name, int64_t now_ms, enum time_edge edge,
                        int64_t *out, struct error *err)
{
    const char *text = words->value_of(words->context, name);
    if (!text || time_parse_bound(text, now_ms, edge, out))
        return true;
    return error_set(
        err, ERROR_USAGE,
        "%s%s takes a time such as 24h, 3d, 1mo, friday, this-week, last-month, 2026-11 or 2026-12-01, not '%.100s'",
        text_or(words->prefix, ""), name, text);
}

bool filter_parse(const struct filter_words *words, int64_t now_ms, struct filter *out, struct error *err)
{
    out->repository = words->value_of(words->context, "repo");
    out->branch = words->value_of(words->context, "branch");
    out->agent = words->value_of(words->context, "agent");
    out->device = words->value_of(words->context, "device");
    return filter_check_agent(out, err) && parse_bound(words, "since", now_ms, TIME_START, &out->since_ms, err) &&
           parse_bound(words, "until", now_ms, TIME_END, &out->until_ms, err);
}

static struct short_text hint_in_search(const char *search, const char *field)
{
    const char *at = strstr(text_or(search, ""), field);
    struct short_text value = {""};
    if (at) {
        at += strlen(field);
        snprintf(value.text, sizeof value.text, "%.*s", (int)strcspn(at, " \t\r\n"), at);
    }
    return time_bound_hint(value.text);
}

struct short_text search_filter_hint(const char *search)
{
    struct short_text hint = hint_in_search(search, "since:");
    return *hint.text ? hint : hint_in_search(search, "until:");
}

struct short_text filter_hint(const struct filter_words *words, const char *search)
{
    const struct short_text hints[] = {time_bound_hint(words->value_of(words->context, "since")),
                                       time_bound_hint(words->value_of(words->context, "until")),
                                       search_filter_hint(search)};
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (*hints[i].text)
            return hints[i];
    return (struct short_text){""};
}
