#include "store/source/kit/earlier_part.h"

#include "store/record/fields.h"
#include "store/record/session_file.h"
#include "store/record/visited_folders.h"
#include "store/source/kit/recorder_state.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <string.h>

uint64_t earlier_part_stamp(const struct unit *unit)
{
    const struct unit_file *file = unit_file(unit, ROLE_EARLIER_PART);
    struct stat status;
    return file && stat(file->path, &status) == 0 ? file_content_stamp(&status) | 1 : 0;
}

static void adopt_if_leading(int *turn, int64_t time_ms, const struct turn *into, int64_t from_ms, int64_t until_ms)
{
    if (*turn == NO_TURN && time_ms >= from_ms && time_ms < until_ms)
        *turn = into->index;
}

/* A log that was begun anew may start in the middle of a turn, whose prompt only the earlier part has. */
static void attach_lead_in(struct history *joined, const char *reply, int64_t from_ms, int64_t until_ms)
{
    struct turn *into = NULL;
    LIST_EACH (struct turn, turn, joined->turns)
        if (turn->time_ms <= from_ms && turn->time_ms < until_ms)
            into = turn;
    if (!into)
        return;
    /* A reader that met it before there was an earlier part may have put it at the head of the next turn. */
    bool is_in_next = into != LIST_LAST(joined->turns) && reply && text_starts_with(into[1].reply, reply);
    if (reply && !is_in_next && !strstr(text_or(into->reply, ""), reply)) {
        into->reply =
            arena_printf(&joined->arena, "%s%s%s", text_or(into->reply, ""), into->reply ? "\n\n" : "", reply);
        into->outcome = TURN_DONE;
    }
    LIST_EACH (struct call, call, joined->calls)
        adopt_if_leading(&call->turn, call->time_ms, into, from_ms, until_ms);
    LIST_EACH (struct touch, touch, joined->touches)
        adopt_if_leading(&touch->turn, touch->time_ms, into, from_ms, until_ms);
    LIST_EACH (struct usage, usage, joined->usage)
        adopt_if_leading(&usage->turn, usage->time_ms, into, from_ms, until_ms);
}

struct joint earlier_part_join(const struct unit *unit, struct recorder *recorder, struct history *whole)
{
    const struct unit_file *file = unit_file(unit, ROLE_EARLIER_PART);
    struct history earlier;
    if (!file || !history_file_load(file->path, unit->id, &earlier))
        return (struct joint){0};
    /* It may have been imported, and programs are run only in a folder that a log names. */
    if (!unit->source->holds_copies) {
        visited_folders_join(&whole->session, &earlier.session, &whole->arena);
        earlier.session.cwd = earlier.session.last_cwd = earlier.session.git_root = NULL;
    }
    LIST_EACH (struct touch, touch, earlier.touches)
        touch->diff = recorder->detail == DETAIL_INDEX ? NULL : touch->diff;

    struct joint joint = {.until_ms = earlier.session.updated_ms, .holds = whole->turns.count > 0};
    int64_t log_began_ms = whole->session.created_ms;
    int64_t first_prompt_ms = whole->turns.count ? whole->turns.items[0].time_ms : INT64_MAX;
    struct provenance provenance = whole->provenance;
    history_join_earlier_part(whole, &earlier, &joint.shift);
    attach_lead_in(whole, recorder->lead_in.data, log_began_ms, first_prompt_ms);
    if (!unit->source->holds_copies)
        whole->provenance = provenance; /* which names the earlier part as well as the log */

    recorder->session = whole->session;
    fields_copy_text(SESSION_FIELDS, &recorder->session, &recorder->arena);
    history_release(&earlier);
    return joint;
}

static bool move(int *number, struct shift shift)
{
    if (*number < 0)
        return true;
    bool is_past_the_joint = *number >= shift.from;
    *number += shift.by;
    return is_past_the_joint;
}

bool earlier_part_go_on(const struct joint *joint, struct history *growth)
{
    const struct history_shift *shift = &joint->shift;
    bool ok = joint->holds && (!growth->rewound || move(&growth->kept_turns, shift->turns));
    LIST_EACH (const struct rewind, rewind, growth->rewinds)
        ok = ok && rewind->from_ms > joint->until_ms;
    LIST_EACH (struct turn, turn, growth->turns)
        ok = ok && move(&turn->index, shift->turns) && (!turn->prompt || turn->time_ms > joint->until_ms);
    LIST_EACH (struct call, call, growth->calls)
        ok = ok && move(&call->turn, shift->turns) && move(&call->number, shift->calls);
    LIST_EACH (struct thought, thought, growth->thoughts)
        ok = ok && move(&thought->turn, shift->turns) && move(&thought->number, shift->thoughts) &&
             move(&thought->next_call, shift->calls);
    LIST_EACH (struct touch, touch, growth->touches)
        ok = ok && move(&touch->turn, shift->turns) && move(&touch->call, shift->calls);
    LIST_EACH (struct ref, ref, growth->refs)
        ok = ok && move(&ref->turn, shift->turns);
    LIST_EACH (struct checkpoint, checkpoint, growth->checkpoints)
        ok = ok && move(&checkpoint->turn, shift->turns) && move(&checkpoint->number, shift->checkpoints);
    LIST_EACH (struct usage, usage, growth->usage)
        ok = ok && move(&usage->turn, shift->turns) && move(&usage->number, shift->usage);
    return ok;
}

static void put_shift(struct buf *out, const char *key, struct shift shift)
{
    json_begin_object(out, key);
    json_put_int(out, "from", shift.from);
    json_put_int(out, "by", shift.by);
    json_end_object(out);
}

void joint_save(const struct joint *joint, struct buf *out, const char *key)
{
    if (!joint->holds)
        return;
    json_begin_object(out, key);
    json_put_int(out, "until", joint->until_ms);
    put_shift(out, "turns", joint->shift.turns);
    put_shift(out, "calls", joint->shift.calls);
    put_shift(out, "thoughts", joint->shift.thoughts);
    put_shift(out, "checkpoints", joint->shift.checkpoints);
    put_shift(out, "usage", joint->shift.usage);
    json_end_object(out);
}

static struct shift shift_of(const cJSON *saved, const char *key)
{
    const cJSON *shift = json_get(saved, key);
    return (struct shift){(int)json_int(shift, "from", 0), (int)json_int(shift, "by", 0)};
}

struct joint joint_restore(const cJSON *saved)
{
    return (struct joint){.shift = {shift_of(saved, "turns"), shift_of(saved, "calls"), shift_of(saved, "thoughts"),
                                    shift_of(saved, "checkpoints"), shift_of(saved, "usage")},
                          .until_ms = json_int(saved, "until", 0),
                          .holds = saved != NULL};
}
