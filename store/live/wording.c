#include "store/live/wording.h"

#include "store/util/path.h"
#include "store/util/text.h"

#include <stdio.h>

const char *const LIFE_STATE_NAMES[] = {[LIFE_PERMISSION] = "permission",
                                        [LIFE_QUESTION] = "question",
                                        [LIFE_LIMITED] = "limited",
                                        [LIFE_WORKING] = "working",
                                        [LIFE_IDLE] = "idle",
                                        [LIFE_UNSEEN] = "unknown",
                                        [LIFE_CUT_OFF] = "cut off",
                                        NULL};

struct short_text life_label(const struct life *life)
{
    struct short_text label;
    snprintf(label.text, sizeof label.text, "%s%s", LIFE_STATE_NAMES[life->state], life->guessed ? "?" : "");
    return label;
}

struct short_text life_duration(const struct life *life, int64_t now_ms)
{
    struct short_text duration = {""};
    if (!life->since_ms)
        return duration;
    if (now_ms - life->since_ms >= MINUTE_MS)
        return time_age(life->since_ms, now_ms);
    snprintf(duration.text, sizeof duration.text, "%ds", (int)(MAX(now_ms - life->since_ms, 0) / SECOND_MS));
    return duration;
}

struct short_text life_until(const struct life *life, int64_t now_ms)
{
    if (!life->until_ms)
        return (struct short_text){""};
    return time_local(life->until_ms, life->until_ms < time_local_day(now_ms, 1) ? "until %H:%M" : "until %a %H:%M");
}

const char *attendee_title(const struct attendee *attendee)
{
    return text_or(attendee->session.title, "(no prompt yet)");
}

const char *attendee_project(const struct attendee *attendee)
{
    return text_or(attendee->session.repository, path_name(text_or(attendee->session.cwd, "")));
}

void attendee_add_place(struct buf *out, const struct attendee *attendee)
{
    if (attendee->life.pid_guessed)
        buf_puts(out, "probably ");
    if (attendee->pane.id)
        buf_printf(out, "in tmux pane %s", attendee->pane.id);
    else if (attendee->terminal)
        buf_printf(out, "on %s", attendee->terminal);
    else
        buf_puts(out, "without a terminal");
    buf_printf(out, " (pid %d)", attendee->life.pid);
}

void attendee_add_warning(struct buf *out, const struct attendee *attendee)
{
    buf_puts(out, "This session is running ");
    attendee_add_place(out, attendee);
    buf_putc(out, '.');
    if (!attendee->pane.id)
        return;
    buf_puts(out, " `");
    tmux_add_attach_command(out, attendee->pane);
    buf_puts(out, "` shows it.");
}

void head_count_add(struct buf *out, struct head_count count)
{
    const struct {
        int count;
        const char *word;
    } parts[] = {
        {count.waiting, "waiting"}, {count.limited, "limited"}, {count.working, "working"}, {count.idle, "idle"}};
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i].count)
            continue;
        buf_printf(out, "%s%d %s", separator, parts[i].count, parts[i].word);
        separator = " · ";
    }
}
