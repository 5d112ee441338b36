#include "store/ops/report.h"
#include "store/ops/rows.h"
#include "store/report/limits/limits.h"
#include "store/util/text.h"

#include <math.h>
#include <string.h>

static void add_rows(struct row_writer *rows, const struct gauges *gauges, int64_t now_ms)
{
    LIST_EACH (const struct gauge, gauge, *gauges) {
        const struct plan_limit *limit = &gauge->limit;
        bool is_credits = gauge->kind == GAUGE_CREDITS, is_spend = gauge->kind == GAUGE_SPEND;
        row_text(rows, "source", gauge->source);
        row_text(rows, "kind", GAUGE_KIND_NAMES[gauge->kind]);
        row_text(rows, "window", is_credits ? "month" : text_or(limit_window_name(limit).text, NULL));
        row_count(rows, "window_minutes", limit->window_minutes ? limit->window_minutes : UNKNOWN);
        row_text(rows, "scope", limit->scope);
        row_number_or_null(rows, "used_percent", limit->used_percent);
        row_time(rows, "resets_at", limit->resets_ms);
        row_time(rows, "read_at", limit->read_ms);
        row_int(rows, "age_seconds", MAX(now_ms - limit->read_ms, 0) / SECOND_MS);
        row_number_or_null(rows, "cost_usd",
                           is_spend ? cost_row_value(&(struct cost_row){.sum = gauge->spend}, COLUMN_COST) : NAN);
        row_bool(rows, "estimated", is_spend && gauge->spend.estimated);
        row_number_or_null(rows, "credits", is_credits ? gauge->credits.used : NAN);
        row_number_or_null(rows, "budget", gauge->credits.limit > 0 ? gauge->credits.limit : NAN);
        row_text(rows, "home", gauge->home);
        row_end(rows);
    }
}

static int cells(const char *text)
{
    return text_width(text, strlen(text));
}

static void add_bar(struct answer *answer, const struct gauge_words *words, enum style style)
{
    for (int cell = 0; cell < GAUGE_BAR_CELLS; cell++)
        answer_add_styled(answer, cell < words->filled ? style : STYLE_MUTED, "%s", cell < words->filled ? "━" : "─");
    buf_putc(&answer->text, ' ');
}

static void add_listing(struct answer *answer, const struct gauges *gauges, int64_t now_ms)
{
    static const enum style STYLES[] = {STYLE_GOOD, STYLE_WARNING, STYLE_BAD};
    int window_cells = 0;
    LIST_EACH (const struct gauge, gauge, *gauges)
        window_cells = MAX(window_cells, cells(gauge_words(gauge, now_ms, &answer->arena).window));
    LIST_EACH (const struct gauge, gauge, *gauges) {
        struct gauge_words words = gauge_words(gauge, now_ms, &answer->arena);
        answer_add_styled(answer, STYLE_STRONG, "%-8s", agent_of(gauge->source).badge);
        buf_printf(&answer->text, " %s%*s  ", words.window, window_cells - cells(words.window), "");
        if (words.filled != UNKNOWN)
            add_bar(answer, &words, STYLES[words.level]);
        answer_add_styled(answer, words.level == LEVEL_FINE ? STYLE_PLAIN : STYLES[words.level], "%s", words.use);
        if (*words.reset)
            buf_printf(&answer->text, " · %s", words.reset);
        answer_add_styled(answer, STYLE_MUTED, " · %s%s%s\n", words.age, gauge->home ? " · " : "",
                          text_or(gauge->home, ""));
    }
    if (!gauges->count)
        buf_puts(&answer->text, "No agent has told of a limit that still holds.\n");
    if (gauges->wants_status_line)
        answer_add_styled(answer, STYLE_MUTED,
                          "\n%s tells its shares only to `daybook statusline`: see `daybook setup`.\n",
                          agent_of(gauges->wants_status_line).name);
}

static bool answer_limits(const struct question *question, struct answer *answer, struct error *err)
{
    struct gauges gauges;
    bool ok = limits_build(question->query, question->now_ms, &gauges, err);
    if (ok && answer->rows)
        add_rows(answer->rows, &gauges, question->now_ms);
    else if (ok)
        add_listing(answer, &gauges, question->now_ms);
    limits_release(&gauges);
    return ok;
}

const struct report limits_report = {
    .name = "limits",
    .summary = "Show how much of each plan is used, and when it resets",
    .details =
        "Each reading has its age, and goes once its reset has passed. A percentage is the client's own, or of "
        "the config's budget, and never a guess: where a client tells none, it shows what was spent.",
    .flags = REPORT_HAS_JSON,
    .answer = answer_limits,
};
