#include "store/live/alerts.h"

#include "store/live/wording.h"
#include "store/record/agents.h"
#include "store/util/process.h"
#include "store/util/text.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* A client that backs off for less is still in its turn. */
#define SHORT_LIMIT_MS (5 * MINUTE_MS)

enum {
    LONG_TURN_SECONDS = 60,
    START_TIMEOUT_MS = 2000
};

static int64_t long_turn_ms(const struct settings *settings)
{
    const struct config_entry *entry = config_find(settings, "notify", "long_turn");
    int64_t seconds = LONG_TURN_SECONDS;
    if (entry)
        text_to_int(entry->value, &seconds);
    return MIN(seconds, INT32_MAX) * SECOND_MS;
}

static bool is_in_a_turn(const struct life *life)
{
    if (life->state == LIFE_LIMITED)
        return life->until_ms && life->until_ms - life->since_ms < SHORT_LIMIT_MS;
    return life->state != LIFE_IDLE;
}

/* True if the turn was a long one. */
static bool end_turn(struct alert_memory *memory, const struct settings *settings, const char *id)
{
    int64_t *start_ms = map_at(&memory->turn_starts, hash_text(id), 0);
    bool was_long = *start_ms && time_now() - *start_ms >= long_turn_ms(settings);
    *start_ms = 0;
    return was_long;
}

static bool was_cut_off(const struct roll_call *roll, const char *id)
{
    LIST_EACH (const struct attendee, attendee, roll->cut_off)
        if (text_equal(attendee->life.id, id))
            return true;
    return false;
}

void alerts_find(struct alert_memory *memory, const struct settings *settings, const struct roll_call *before,
                 const struct roll_call *now, struct alerts *out)
{
    LIST_EACH (const struct attendee, attendee, now->running) {
        const struct life *life = &attendee->life;
        int64_t *start_ms = map_at(&memory->turn_starts, hash_text(life->id), 0);
        if (is_in_a_turn(life) && !*start_ms)
            *start_ms = life->since_ms ? life->since_ms : time_now();
        if (!is_in_a_turn(life) && end_turn(memory, settings, life->id))
            LIST_ADD(*out, (struct alert){ALERT_FINISHED, attendee});

        int64_t *told_ms = map_at(&memory->waits, hash_text(life->id), UNKNOWN);
        if (life_is_waiting(life->state) && *told_ms != life->since_ms) {
            *told_ms = life->since_ms;
            if (memory->has_begun)
                LIST_ADD(*out, (struct alert){ALERT_WAITING, attendee});
        }
    }
    /* A client that was given one prompt to answer exits with its turn. */
    LIST_EACH (const struct attendee, attendee, before->running) {
        const struct life *life = &attendee->life;
        if (!roll_call_find(now, life->id) && end_turn(memory, settings, life->id) && life->state == LIFE_WORKING &&
            !was_cut_off(now, life->id))
            LIST_ADD(*out, (struct alert){ALERT_FINISHED, attendee});
    }
    memory->has_begun = true;
}

/* Of several open browsers, the first to have something to tell goes on doing so until it quits. */
static bool is_the_teller(struct alert_memory *memory, const struct settings *settings, struct arena *arena)
{
    if (memory->lock)
        return true;
    int fd = open(arena_printf(arena, "%s/notify.lock", settings->cache_folder), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0) {
        close(fd);
        return false;
    }
    memory->lock = fd + 1;
    return true;
}

static bool start_detached(const char *const argv[], const char *const env[], struct error *err)
{
    struct strings words = {0};
    for (const char *const *word = NAMES("sh", "-c", "\"$@\" </dev/null >/dev/null 2>&1 &", "sh"); *word; word++)
        LIST_ADD(words, *word);
    do
        LIST_ADD(words, *argv);
    while (*argv++);
    struct process shell = {.argv = words.items, .env = env, .timeout_ms = START_TIMEOUT_MS};
    bool ok = process_run(&shell, err);
    process_release(&shell);
    LIST_RELEASE(words);
    return ok;
}

/* Notification servers read a body as markup, and notify-send reads backslashes. */
static const char *without_markup(const char *text, struct arena *arena)
{
    struct buf out = {0};
    for (; *text; text++) {
        if (*text == '<' || *text == '&')
            buf_puts(&out, *text == '<' ? "&lt;" : "&amp;");
        else if (*text == '\\')
            buf_puts(&out, "\\\\");
        else
            buf_putc(&out, *text);
    }
    return arena_take(arena, &out);
}

static bool show_on_desktop(const char *heading, const char *body, struct arena *arena, struct error *err)
{
    if (arena_adopt(arena, process_find("notify-send")))
        return start_detached(NAMES("notify-send", "--app-name=daybook", "--", heading, without_markup(body, arena)),
                              NULL, err);
    if (arena_adopt(arena, process_find("osascript")))
        return start_detached(NAMES("osascript", "-e", "on run argv", "-e",
                                    "display notification (item 2 of argv) with title (item 1 of argv)", "-e",
                                    "end run", "--", heading, body),
                              NULL, err);
    return error_set(err, ERROR_MISSING, "[notify] desktop needs notify-send, or osascript on macOS");
}

static const char *variable(struct arena *arena, const char *name, const char *value)
{
    return arena_printf(arena, "%s=%s", name, arena_adopt(arena, text_line(value, SIZE_MAX)));
}

/* The command is the user's own shell text. History reaches it only in variables. */
static bool run_command(const char *command, const struct alert *alert, struct arena *arena, struct error *err)
{
    const struct attendee *attendee = alert->attendee;
    const struct life *life = &attendee->life;
    bool is_over = alert->kind == ALERT_FINISHED && life->state == LIFE_WORKING;
    const char *const env[] = {variable(arena, "DAYBOOK_EVENT", alert->kind == ALERT_WAITING ? "waiting" : "finished"),
                               variable(arena, "DAYBOOK_SESSION_ID", life->id),
                               variable(arena, "DAYBOOK_SOURCE", life->source),
                               variable(arena, "DAYBOOK_STATE", is_over ? "" : LIFE_STATE_NAMES[life->state]),
                               variable(arena, "DAYBOOK_GUESSED", life->guessed ? "1" : ""),
                               variable(arena, "DAYBOOK_DETAIL", is_over ? NULL : life->detail),
                               variable(arena, "DAYBOOK_TITLE", attendee->session.title),
                               variable(arena, "DAYBOOK_REPOSITORY", attendee->session.repository),
                               variable(arena, "DAYBOOK_PANE", attendee->pane.id),
                               NULL};
    return start_detached(NAMES("sh", "-c", command), env, err);
}

static const char *news_of(const struct alert *alert)
{
    const struct life *life = &alert->attendee->life;
    if (alert->kind == ALERT_FINISHED)
        return life->state == LIFE_LIMITED ? "has reached a limit" : "has finished";
    if (life->state == LIFE_PERMISSION)
        return life->guessed ? "may need your permission" : "needs your permission";
    return life->guessed ? "may have a question" : "has a question";
}

bool alert_send(struct alert_memory *memory, const struct settings *settings, const struct alert *alert,
                struct error *err)
{
    const struct config_entry *entry = config_find(settings, "notify", "command");
    const char *command = entry ? text_or(entry->value, NULL) : NULL;
    bool on_desktop = config_flag(settings, "notify", "desktop", false), ok = true;
    struct arena arena = {0};
    if ((command || on_desktop) && is_the_teller(memory, settings, &arena)) {
        const struct attendee *attendee = alert->attendee;
        const char *heading = arena_printf(&arena, "%s %s", agent_of(attendee->life.source).name, news_of(alert));
        struct buf body = {0};
        text_add_line(&body, attendee_title(attendee), SIZE_MAX);
        if (alert->kind == ALERT_WAITING && attendee->life.detail)
            buf_join(&body, "\n", attendee->life.detail);
        ok = !on_desktop || show_on_desktop(heading, buf_text(&body), &arena, err);
        ok = (!command || run_command(command, alert, &arena, err)) && ok;
        buf_release(&body);
    }
    arena_release(&arena);
    return ok;
}

void alert_memory_release(struct alert_memory *memory)
{
    map_release(&memory->waits);
    map_release(&memory->turn_starts);
    if (memory->lock)
        close(memory->lock - 1);
    *memory = (struct alert_memory){0};
}
