/* A line is "MODEL<tab>USD INPUT CACHE_READ CACHE_WRITE OUTPUT WEB_SEARCHES", where the input includes the cache. */
#include "store/record/logged_cost.h"

#include "store/util/text.h"

#include <inttypes.h>
#include <string.h>

#define MOST_USD 1e9
#define MOST_COUNT 1e15

enum {
    LONGEST_MODEL = 200,
    LONGEST_TEXT = 3500,
};

static size_t name_length(const char *model)
{
    return strcspn(model, "[\t\r\n");
}

void logged_costs_put(struct buf *out, const struct logged_cost *cost)
{
    const struct usage *usage = &cost->usage;
    size_t length = name_length(text_or(usage->model, ""));
    if (!length || length > LONGEST_MODEL || out->length > LONGEST_TEXT || !(cost->usd > 0 && cost->usd <= MOST_USD))
        return;
    buf_printf(out, "%.*s\t%.12g %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n", (int)length,
               usage->model, cost->usd, MAX(usage->input, 0), MAX(usage->cache_read, 0), MAX(usage->cache_write, 0),
               MAX(usage->output, 0), MAX(usage->web_searches, 0));
}

static bool is_line_of(const char *line, const char *model)
{
    size_t length = name_length(model);
    return strncmp(line, model, length) == 0 && line[length] == '\t';
}

/* The text may come from another device's file, so an absurd number is none. */
static double take_number(const char **text, double most)
{
    char *end;
    double number = strtod(*text, &end);
    *text = end;
    return number > 0 && number <= most ? number : 0;
}

bool logged_costs_find(const char *logged_costs, const char *model, struct logged_cost *out)
{
    *out = (struct logged_cost){.usage.model = model};
    struct usage *sum = &out->usage;
    int64_t *const counts[] = {&sum->input, &sum->cache_read, &sum->cache_write, &sum->output, &sum->web_searches};
    const char *line;
    for (size_t length; model && text_next_line(&logged_costs, &line, &length);) {
        if (!is_line_of(line, model))
            continue;
        const char *rest = line + name_length(model);
        out->usd += take_number(&rest, MOST_USD);
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            *counts[i] += (int64_t)take_number(&rest, MOST_COUNT - (double)*counts[i]);
    }
    return out->usd > 0;
}

void logged_costs_sum(struct buf *out, const char *logged_costs, const struct logged_cost *more)
{
    struct buf both = {0};
    buf_puts(&both, logged_costs);
    logged_costs_put(&both, more);
    const char *model = text_or(more->usage.model, ""), *line;
    for (size_t length; text_next_line(&logged_costs, &line, &length);)
        if (!is_line_of(line, model))
            buf_printf(out, "%.*s\n", (int)length, line);
    struct logged_cost sum;
    if (logged_costs_find(both.data, model, &sum))
        logged_costs_put(out, &sum);
    buf_release(&both);
}
