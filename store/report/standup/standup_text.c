/* What all formats have: the heading, the closing line, and what an empty standup says. */
#include "store/report/standup/standup_text.h"

#include "store/report/markdown.h"
#include "store/report/slack.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <inttypes.h>

#define DATE "%Y-%m-%d"

enum {
    NAMED_IN_CLOSING = 3,
    CLOSING_TITLE_LIMIT = 40,
};

const char *const STANDUP_FORMAT_NAMES[] = {"full", "short", "slack", NULL};

bool standup_default_format(const struct settings *settings, enum standup_format *out, struct error *err)
{
    const struct config_entry *entry = config_find(settings, "standup", "format");
    int format = entry ? name_index(STANDUP_FORMAT_NAMES, entry->value) : STANDUP_FULL;
    *out = (enum standup_format)MAX(format, STANDUP_FULL);
    return format >= 0 ||
           config_error(settings, entry->line, err, "format is full, short or slack, not '%s'", entry->value);
}

bool standup_leaves_out(const struct standup_style *style, uint64_t key)
{
    int64_t is_left_out;
    return style->left_out && map_get(style->left_out, key, &is_left_out) && is_left_out;
}

/* "24 hours" or "7 days" for a window that ends now and is so long, else NULL. */
static const char *rolling_length(const struct standup *standup, struct arena *arena)
{
    /* The clock may have moved on since the start was worked out. */
    int64_t length_ms = standup->now_ms - standup->since_ms + SECOND_MS, hours = length_ms / HOUR_MS;
    if (standup->until_ms || hours < 1 || length_ms % HOUR_MS > 2 * SECOND_MS)
        return NULL;
    if (hours <= 24)
        return hours == 1 ? "hour" : arena_printf(arena, "%" PRId64 " hours", hours);
    return hours % 24 ? NULL : arena_printf(arena, "%" PRId64 " days", hours / 24);
}

/* Whether the window is the calendar period that starts there, as far as that has come. */
static bool is_period(const struct standup *standup, int64_t (*start_of)(int64_t ms, int steps))
{
    int64_t end_ms = start_of(standup->since_ms, 1);
    return standup->since_ms == start_of(standup->since_ms, 0) &&
           (standup->until_ms ? standup->until_ms == end_ms : standup->now_ms < end_ms);
}

static const char *window_name(const struct standup *standup, struct arena *arena)
{
    int64_t end_ms = standup->until_ms ? MIN(standup->until_ms - 1, standup->now_ms) : standup->now_ms;
    struct short_text first = time_local(standup->since_ms, DATE), last = time_local(end_ms, DATE);
    if (standup->since_ms <= 1)
        return arena_printf(arena, "all history up to %s", last.text);
    if (is_period(standup, time_local_day))
        return arena_strdup(arena, first.text);
    if (is_period(standup, time_local_week))
        return arena_printf(arena, "the week of %s", first.text);
    if (is_period(standup, time_local_month))
        return arena_strdup(arena, time_local(standup->since_ms, "%B %Y").text);
    const char *length = rolling_length(standup, arena);
    bool is_one_day = text_equal(first.text, last.text) || (length && end_ms - standup->since_ms < DAY_MS + HOUR_MS);
    const char *days = is_one_day ? last.text : arena_printf(arena, "%s to %s", first.text, last.text);
    return length ? arena_printf(arena, "%s (last %s)", days, length) : arena_strdup(arena, days);
}

const char *standup_heading(const struct standup *standup, struct arena *arena)
{
    return arena_printf(arena, "Standup for %s", window_name(standup, arena));
}

const char *standup_closing_words(const struct standup *standup, struct arena *arena)
{
    size_t sessions = 0;
    for (size_t i = standup->listed; i < standup->items.count; i++)
        sessions += standup->items.items[i].sessions.count;
    return arena_printf(arena, "%s changed nothing",
                        number_of((int64_t)sessions, standup->listed ? "other session" : "session").text);
}

const char *standup_empty_message(const struct standup *standup, struct arena *arena)
{
    struct buf message = {0};
    buf_puts(&message, "No work with an agent");
    if (standup->since_ms > 1)
        buf_printf(&message, " since %s", time_local(standup->since_ms, DATE " %H:%M").text);
    if (standup->until_ms)
        buf_printf(&message, " until %s", time_local(standup->until_ms, DATE " %H:%M").text);
    buf_putc(&message, '.');
    if (standup->last_active_ms)
        buf_printf(&message, " The last before that was on %s.", time_local(standup->last_active_ms, "%A " DATE).text);
    return arena_take(arena, &message);
}

const char *loose_end_label(const struct ending *ending, struct arena *arena)
{
    switch (ending->kind) {
    case ENDING_ERROR:
        return "Stopped on an error";
    case ENDING_TESTS_FAILING:
        return "Tests failing";
    case ENDING_QUESTION:
        return "Waiting for an answer";
    default:
        return arena_printf(arena, "%s left in the plan", number_of(ending->steps_left, "step").text);
    }
}

static void add_nothing(const struct standup *standup, bool for_agent, struct arena *scratch, struct buf *out)
{
    buf_printf(out, "\n%s\n", standup_empty_message(standup, scratch));
    if (!standup->last_active_ms)
        return;
    struct short_text day = time_local(standup->last_active_ms, DATE);
    if (for_agent)
        buf_printf(out, "To show it, set both since and until to %s.\n", day.text);
    else
        buf_printf(out, "To show it: `daybook standup --since %s --until %s`\n", day.text, day.text);
}

/* A short standup names them only where there is nothing else to tell. */
static void add_closing_line(const struct standup *standup, enum standup_format format, struct arena *scratch,
                             struct buf *out)
{
    static const char *const OPENINGS[] = {[STANDUP_FULL] = "\n", [STANDUP_SHORT] = "- ", [STANDUP_SLACK] = ""};
    buf_printf(out, "%s%s", OPENINGS[format], standup_closing_words(standup, scratch));
    size_t count = standup->items.count - standup->listed;
    size_t named = format == STANDUP_FULL || !standup->listed ? MIN(count, NAMED_IN_CLOSING) : 0;
    for (size_t i = 0; i < named; i++) {
        buf_puts(out, i ? ", “" : ": “");
        (format == STANDUP_SLACK ? slack_add_text : markdown_add_text)(
            out, standup->items.items[standup->listed + i].title, CLOSING_TITLE_LIMIT);
        buf_puts(out, "”");
    }
    buf_puts(out, named && named < count ? " and more.\n" : ".\n");
}

void standup_add_text(const struct standup *standup, const struct standup_style *style, struct buf *out)
{
    static const char *const AROUND_HEADING[][2] = {
        [STANDUP_FULL] = {"", ":"}, [STANDUP_SHORT] = {"**", "**"}, [STANDUP_SLACK] = {"*", "*"}};
    struct arena scratch = {0};
    struct standup_lines lines = {0};
    const char *const *around = AROUND_HEADING[style->format];
    buf_printf(out, "%s%s%s\n", around[0], standup_heading(standup, &scratch), around[1]);
    if (!standup->items.count) {
        add_nothing(standup, style->for_agent, &scratch, out);
    } else if (style->format == STANDUP_FULL) {
        standup_add_full_items(standup, style, out);
    } else {
        standup_short_lines(standup, style, &scratch, &lines);
        buf_putc(out, '\n');
    }
    LIST_EACH (const struct standup_line, line, lines)
        buf_printf(out, "%s\n", line->text);
    if (standup->listed < standup->items.count && !standup_leaves_out(style, STANDUP_CLOSING_KEY))
        add_closing_line(standup, style->format, &scratch, out);
    LIST_RELEASE(lines);
    arena_release(&scratch);
}
