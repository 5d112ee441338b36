#include "store/live/roll_call.h"

#include "store/git/git.h"
#include "store/live/cut_off_memory.h"
#include "store/live/machines.h"
#include "store/price/prices.h"
#include "store/query/standing.h"
#include "store/source/kit/discovery.h"
#include "store/util/text.h"

#include <string.h>

/* Open files are known by their real paths, and two places may be one folder. */
static void look_at_source(struct life_look *look, const struct source *source)
{
    struct discovery discovery = {.settings = look->settings, .source = source};
    struct strings places = {0}, seen = {0};
    discovery_places(&discovery, &places);
    look->source = source_name(source);
    LIST_EACH (const char *const, place, places) {
        const char *root = arena_adopt(look->arena, realpath(*place, NULL));
        if (!root) {
            look_watch(look, *place);
        } else if (!strings_contain(&seen, root)) {
            LIST_ADD(seen, root);
            source->look(look, root);
        }
    }
    LIST_RELEASE(places);
    LIST_RELEASE(seen);
    discovery_release(&discovery);
}

/* The index has yet to judge this one, and a glob may name its repository. */
static bool is_excluded(const struct settings *settings, struct session *session, struct arena *arena)
{
    if (!config_find(settings, "history", "exclude"))
        return false;
    struct git_folder folder = {0};
    if (session->cwd && git_describe_folder(session->cwd, arena, &folder))
        session->repository = folder.repository;
    return config_matches(settings, "history", "exclude", session->repository, session->cwd);
}

static bool identify(struct query *query, struct attendee *attendee, struct arena *arena, enum standing *standing,
                     struct error *err)
{
    struct life *life = &attendee->life;
    struct session *session = &attendee->session;
    if (!query_standing(query, life->source, life->id, arena, session, standing, err))
        return false;
    if (*standing == STANDING_UNKNOWN) {
        *session = (struct session){.id = life->id, .source = life->source, .cwd = life->folder};
        if (is_excluded(query_settings(query), session, arena))
            *standing = STANDING_WITHHELD;
    }
    life->id = session->id;
    session->title = text_or(session->turn_count || session->name ? session->title : NULL, life->title);
    return true;
}

static void locate(struct machine *machine, struct attendee *attendee, struct arena *arena)
{
    struct process_facts process;
    if (attendee->life.detached || !machine->ops->process(machine, attendee->life.pid, &process))
        return;
    attendee->terminal = arena_strdup(arena, process.terminal);
    struct tmux_pane pane = tmux_pane_of(machine, process.pid);
    attendee->pane = (struct tmux_pane){arena_strdup(arena, pane.id), arena_strdup(arena, pane.socket)};
}

/* A list's window is no use where the context has outgrown it. */
static void complete(struct query *query, struct attendee *attendee, struct arena *arena)
{
    struct life *life = &attendee->life;
    const struct prices *prices = life->model && !life->context_window ? query_prices(query, NULL) : NULL;
    int64_t listed = prices ? prices_context_window(prices, life->model) : 0;
    if (listed && listed >= life->context_tokens)
        life->context_window = listed;
    if (!life->since_ms && attendee->session.key)
        life->since_ms = query_last_turn(query, &attendee->session, arena).time_ms;
}

static const struct attendee *find_in(const struct attendees *attendees, const char *id)
{
    LIST_EACH (const struct attendee, attendee, *attendees)
        if (text_equal(attendee->life.id, id))
            return attendee;
    return NULL;
}

static int urgency(enum life_state state)
{
    return (int)(life_is_waiting(state) ? LIFE_PERMISSION : state);
}

/* Of those that wait or work, the longest at it comes first; of the rest, the latest. */
static int by_need(const void *left, const void *right)
{
    const struct life *a = left, *b = right;
    if (urgency(a->state) != urgency(b->state))
        return COMPARE(urgency(a->state), urgency(b->state));
    if (a->since_ms != b->since_ms)
        return a->state >= LIFE_IDLE ? COMPARE(b->since_ms, a->since_ms) : COMPARE(a->since_ms, b->since_ms);
    return strcmp(a->id, b->id);
}

/* One that was remembered has been resumed if it has gone on since. */
static bool is_worth_resuming(const struct life *life, const struct session *session)
{
    return session->turn_count && !session->parent_id && !session->unlisted &&
           session->updated_ms > time_now() - CUT_OFF_MS && (!life->until_ms || session->updated_ms <= life->until_ms);
}

static void remember_cut_off(const struct settings *settings, const struct attendees *cut_off)
{
    LIST(struct life) lives = {0};
    LIST_EACH (const struct attendee, attendee, *cut_off)
        LIST_ADD(lives, attendee->life);
    cut_off_remember(settings, lives.items, lives.count);
    LIST_RELEASE(lives);
}

static bool admit(struct query *query, struct machine *machine, const struct life *life, struct roll_call *roll,
                  struct error *err)
{
    struct attendee attendee = {.life = *life};
    enum standing standing;
    if (!identify(query, &attendee, &roll->arena, &standing, err))
        return false;
    const char *id = attendee.life.id;
    if (standing == STANDING_WITHHELD || find_in(&roll->running, id) || find_in(&roll->cut_off, id))
        return true;

    const struct session *session = &attendee.session;
    if (life_is_running(life->state)) {
        locate(machine, &attendee, &roll->arena);
        complete(query, &attendee, &roll->arena);
        LIST_ADD(roll->running, attendee);
    } else if (life->state == LIFE_UNSEEN) {
        LIST_ADD(roll->unseen, id);
    } else if (is_worth_resuming(life, session)) {
        attendee.life.until_ms = 0;
        attendee.life.since_ms = session->updated_ms;
        LIST_ADD(roll->cut_off, attendee);
    }
    return true;
}

bool roll_call_take(struct query *query, unsigned flags, struct roll_call *out, struct error *err)
{
    *out = (struct roll_call){0};
    struct machine machine = machine_open();
    struct life_look look = {.settings = query_settings(query),
                             .machine = &machine,
                             .now_ms = time_now(),
                             .wants_cut_off = flags & ROLL_CALL_CUT_OFF,
                             .arena = &out->arena};
    if (machine_recording())
        look_watch(&look, machine_recording());
    for (const struct source *const *source = SOURCES; *source; source++)
        if ((*source)->look)
            look_at_source(&look, *source);
    if (look.wants_cut_off)
        cut_off_recall(&look);

    /* Two clients may have one session open. The one that needs the user more stands for it. */
    LIST_SORT(look.lives, by_need);
    bool ok = true;
    query_hold(query);
    LIST_EACH (const struct life, life, look.lives)
        ok = ok && admit(query, &machine, life, out, err);
    query_let_go(query);
    LIST_SORT(out->running, by_need);
    LIST_SORT(out->cut_off, by_need);
    if (ok && look.wants_cut_off)
        remember_cut_off(look.settings, &out->cut_off);

    out->watched = look.watched;
    out->watched_stamp = look.watched_stamp;
    out->pids = look.pids;
    out->restless = look.restless;
    LIST_RELEASE(look.lives);
    machine_close(&machine);
    return ok;
}

void roll_call_release(struct roll_call *roll)
{
    LIST_RELEASE(roll->running);
    LIST_RELEASE(roll->cut_off);
    LIST_RELEASE(roll->unseen);
    LIST_RELEASE(roll->watched);
    LIST_RELEASE(roll->pids);
    arena_release(&roll->arena);
    *roll = (struct roll_call){0};
}

const struct attendee *roll_call_find(const struct roll_call *roll, const char *id)
{
    return roll ? find_in(&roll->running, id) : NULL;
}

bool roll_call_is_active(const struct roll_call *roll, const struct session *session, int64_t now_ms)
{
    int64_t age = now_ms - session->updated_ms;
    if (age <= -ACTIVE_MS || age >= ACTIVE_MS || session->archived || roll_call_find(roll, session->id))
        return false;
    const struct source *source = source_named(session->source);
    return session->device || !source || !source->look || (roll && strings_contain(&roll->unseen, session->id));
}

bool roll_call_wakes_old_session(const struct roll_call *before, const struct roll_call *now)
{
    LIST_EACH (const struct attendee, attendee, now->running) {
        const struct life *life = &attendee->life;
        const struct attendee *earlier = roll_call_find(before, life->id);
        bool has_moved =
            !earlier || earlier->life.state != life->state || earlier->life.context_tokens != life->context_tokens;
        if (has_moved && attendee->session.key && life->since_ms - attendee->session.updated_ms > ACTIVE_MS)
            return true;
    }
    return false;
}

struct running_ids roll_call_ids(const struct roll_call *roll, struct arena *arena)
{
    struct running_ids running = {.waiting = (size_t)roll_call_count(roll).waiting};
    running.ids.items = arena_alloc(arena, (roll->running.count + 1) * sizeof *running.ids.items);
    LIST_EACH (const struct attendee, attendee, roll->running)
        running.ids.items[running.ids.count++] = arena_strdup(arena, attendee->life.id);
    return running;
}

struct head_count roll_call_count(const struct roll_call *roll)
{
    struct head_count count = {0};
    LIST_EACH (const struct attendee, attendee, roll->running) {
        enum life_state state = attendee->life.state;
        count.waiting += life_is_waiting(state);
        count.limited += state == LIFE_LIMITED;
        count.working += state == LIFE_WORKING;
        count.idle += state == LIFE_IDLE;
    }
    return count;
}
