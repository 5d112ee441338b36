/* A join goes kind by kind. Turns come first: they are paired by time and prompt, and those that only the other copy
 * has are put in by their time. The other kinds are then paired by their own ids or times, wherever they stand, since a
 * copy that lost a turn's line still has its calls. Our records keep their order, and their numbers only rise by what
 * was put in before them, so that a log which goes on growing can be numbered without joining again. */
#include "store/record/history_join.h"

#include "store/record/record_match.h"
#include "store/record/retelling.h"
#include "store/record/visited_folders.h"
#include "store/util/map.h"

#include <string.h>

#define NO_MEMBER SIZE_MAX

enum {
    REWOUND_TURN = -2
};

struct join {
    struct history *ours;
    struct history other; /* borrowed, to be given the joined turns' numbers */
    enum join_precedence precedence;
    struct difference *difference;
    struct map our_turns, other_turns; /* old numbers to joined ones */
    struct map other_turn_of;          /* and back */
    struct map our_calls, other_calls;
    struct map contested_turns; /* in which ours has requests that the other lacks */
    int last_changed_turn;      /* joined number */
};

struct record_kind {
    const struct field *fields;
    record_key *key;
    size_t number_at, turn_at, time_at; /* offsets, or NO_MEMBER */
    int first_number;
    /* For a record that both have. NULL if there is nothing to take from the other's. */
    void (*reconcile)(struct join *join, const struct record_kind *kind, void *ours, const void *other);
    /* For one that only the other has. NULL if each is put in, and counts as missing. */
    bool (*admit)(struct join *join, const void *other);
};

static int *int_at(const void *record, size_t offset)
{
    return (int *)((char *)record + offset);
}

static int mapped(const struct map *numbers, int number, int otherwise)
{
    int64_t found = otherwise;
    map_get(numbers, (uint64_t)number, &found);
    return (int)found;
}

static void note_missing(struct join *join, int turn)
{
    LIST_ADD(join->difference->missing, mapped(&join->other_turn_of, turn, NO_TURN));
    join->last_changed_turn = MAX(join->last_changed_turn, turn);
}

static void note_changed(struct join *join, int turn)
{
    LIST_ADD(join->difference->changed, mapped(&join->other_turn_of, turn, NO_TURN));
    if (join->precedence == JOIN_OTHER_STANDS)
        join->last_changed_turn = MAX(join->last_changed_turn, turn);
}

/* True if it took the other's text. */
static bool reconcile_text(struct join *join, int turn, const char **ours, const char *other, enum retelling retelling)
{
    if (retelling == RETELLING_NO_MORE)
        return false;
    (retelling == RETELLING_MORE ? note_missing : note_changed)(join, turn);
    if (retelling == RETELLING_DIFFERS && join->precedence == JOIN_OURS_STANDS)
        return false;
    *ours = arena_strdup(&join->ours->arena, other);
    return true;
}

/* ---- Turns. ---- */

static bool is_rewound(const struct history *history, const struct turn *turn)
{
    LIST_EACH (const struct rewind, rewind, history->rewinds)
        if (turn->time_ms >= rewind->from_ms && turn->time_ms <= rewind->to_ms)
            return true;
    return false;
}

static void reconcile_turn(struct join *join, struct turn *ours, const struct turn *other)
{
    reconcile_text(join, ours->index, &ours->prompt, other->prompt, retelling_of_text(ours->prompt, other->prompt));
    reconcile_text(join, ours->index, &ours->reply, other->reply, retelling_of_reply(ours->reply, other->reply));
    ours->time_ms = ours->time_ms ? ours->time_ms : other->time_ms;
    if (other->end_ms <= ours->end_ms)
        return;
    ours->end_ms = other->end_ms;
    ours->outcome = other->outcome;
    ours->error = arena_strdup(&join->ours->arena, other->error);
    join->last_changed_turn = MAX(join->last_changed_turn, ours->index);
}

static void place_turn(struct history *joined, const struct turn *turn, struct map *numbers)
{
    map_put(numbers, (uint64_t)turn->index, (int64_t)joined->turns.count);
    LIST_ADD(joined->turns, *turn);
    LIST_LAST(joined->turns)->index = (int)joined->turns.count - 1;
}

static void join_turns(struct join *join)
{
    struct history *ours = join->ours, joined = {0};
    size_t *matches = turns_match(ours, &join->other), next = 0;
    for (size_t i = 0; i < join->other.turns.count; i++) {
        struct turn turn = join->other.turns.items[i];
        size_t match = matches[i];
        if (match == NO_MATCH && is_rewound(ours, &turn)) {
            map_put(&join->other_turns, (uint64_t)turn.index, REWOUND_TURN);
            continue;
        }
        while (next < ours->turns.count &&
               (match == NO_MATCH ? ours->turns.items[next].time_ms < turn.time_ms : next <= match))
            place_turn(&joined, &ours->turns.items[next++], &join->our_turns);
        if (match == NO_MATCH) {
            fields_copy_text(TURN_FIELDS, &turn, &ours->arena);
            place_turn(&joined, &turn, &join->other_turns);
            join->difference->shift.turns.by++;
        } else if (match < ours->turns.count) {
            map_put(&join->other_turns, (uint64_t)turn.index,
                    mapped(&join->our_turns, ours->turns.items[match].index, 0));
        }
        int number = mapped(&join->other_turns, turn.index, 0);
        map_put(&join->other_turn_of, (uint64_t)number, turn.index);
        if (match == NO_MATCH)
            note_missing(join, number);
        else if ((size_t)number < joined.turns.count)
            reconcile_turn(join, &joined.turns.items[number], &turn);
    }
    while (next < ours->turns.count)
        place_turn(&joined, &ours->turns.items[next++], &join->our_turns);
    LIST_RELEASE(ours->turns);
    memcpy(&ours->turns, &joined.turns, sizeof ours->turns);
    free(matches);
}

static void renumber_turns(struct history *history, const struct map *numbers)
{
    LIST_EACH (struct call, call, history->calls)
        call->turn = mapped(numbers, call->turn, NO_TURN);
    LIST_EACH (struct thought, thought, history->thoughts)
        thought->turn = mapped(numbers, thought->turn, NO_TURN);
    LIST_EACH (struct touch, touch, history->touches)
        touch->turn = mapped(numbers, touch->turn, NO_TURN);
    LIST_EACH (struct ref, ref, history->refs)
        ref->turn = mapped(numbers, ref->turn, NO_TURN);
    LIST_EACH (struct checkpoint, checkpoint, history->checkpoints)
        checkpoint->turn = mapped(numbers, checkpoint->turn, NO_TURN);
    LIST_EACH (struct usage, usage, history->usage)
        usage->turn = mapped(numbers, usage->turn, NO_TURN);
}

/* ---- The other kinds. ---- */

static void reconcile_fields(struct join *join, const struct record_kind *kind, void *ours, const void *other)
{
    for (const struct field *field = kind->fields; field->name; field++) {
        if (field->type != FIELD_TEXT)
            continue;
        const char **text = field_text(field, ours), *other_text = *field_text(field, (void *)other);
        reconcile_text(join, *int_at(other, kind->turn_at), text, other_text, retelling_of_text(*text, other_text));
    }
}

static void reconcile_call(struct join *join, const struct record_kind *kind, void *our_record,
                           const void *other_record)
{
    struct call *ours = our_record;
    const struct call *other = other_record;
    if (ours->status == CALL_PENDING && other->status != CALL_PENDING) {
        int number = ours->number;
        *ours = *other;
        ours->number = number;
        ours->offset = ours->end_offset = UNKNOWN;
        fields_copy_text(CALL_FIELDS, ours, &join->ours->arena);
        note_missing(join, other->turn);
    } else if (other->status != CALL_PENDING || ours->status == CALL_PENDING) {
        reconcile_fields(join, kind, ours, other);
    }
}

static bool admit_call(struct join *join, const void *record)
{
    const struct call *call = record;
    /* The first release kept a slash command as a call, where it is now a turn. */
    join->difference->missing_work += !(call->by_user && call->kind == CALL_SKILL);
    note_missing(join, call->turn);
    return true;
}

/* Where each copy has requests of its own in one turn, they may be two accounts of the same, and adding them up would
 * invent spend. */
static bool admit_usage(struct join *join, const void *record)
{
    const struct usage *usage = record;
    bool is_contested = map_get(&join->contested_turns, (uint64_t)usage->turn, NULL);
    bool is_total = (usage->flags & (USAGE_SUMMED | USAGE_SIDE)) == USAGE_SUMMED;
    if (usage->flags & USAGE_DERIVED)
        return !is_contested && !(is_total && join->ours->usage.count);
    join->difference->missing_work++;
    (is_contested ? note_changed : note_missing)(join, usage->turn);
    return !is_contested;
}

static const struct record_kind CALLS = {.fields = CALL_FIELDS,
                                         .key = call_key,
                                         .number_at = offsetof(struct call, number),
                                         .turn_at = offsetof(struct call, turn),
                                         .time_at = offsetof(struct call, time_ms),
                                         .reconcile = reconcile_call,
                                         .admit = admit_call};
static const struct record_kind THOUGHTS = {.fields = THOUGHT_FIELDS,
                                            .key = thought_key,
                                            .number_at = offsetof(struct thought, number),
                                            .turn_at = offsetof(struct thought, turn),
                                            .time_at = NO_MEMBER,
                                            .reconcile = reconcile_fields};
static const struct record_kind TOUCHES = {.fields = TOUCH_FIELDS,
                                           .key = touch_key,
                                           .number_at = NO_MEMBER,
                                           .turn_at = offsetof(struct touch, turn),
                                           .time_at = offsetof(struct touch, time_ms),
                                           .reconcile = reconcile_fields};
static const struct record_kind CHECKPOINTS = {.fields = CHECKPOINT_FIELDS,
                                               .key = checkpoint_key,
                                               .number_at = offsetof(struct checkpoint, number),
                                               .turn_at = offsetof(struct checkpoint, turn),
                                               .time_at = offsetof(struct checkpoint, time_ms),
                                               .first_number = 1,
                                               .reconcile = reconcile_fields};
static const struct record_kind USAGE = {.fields = USAGE_FIELDS,
                                         .key = usage_key,
                                         .number_at = offsetof(struct usage, number),
                                         .turn_at = offsetof(struct usage, turn),
                                         .time_at = offsetof(struct usage, time_ms),
                                         .admit = admit_usage};

static bool comes_no_later(const struct record_kind *kind, const void *ours, const void *other)
{
    int our_turn = *int_at(ours, kind->turn_at), other_turn = *int_at(other, kind->turn_at);
    if (our_turn >= 0 && other_turn >= 0 && our_turn != other_turn)
        return our_turn < other_turn;
    if (kind->time_at == NO_MEMBER)
        return true;
    return *(const int64_t *)((const char *)ours + kind->time_at) <=
           *(const int64_t *)((const char *)other + kind->time_at);
}

/* One kind's records on their way into one list. */
struct merge {
    const struct record_kind *kind;
    struct record_array ours, joined;
    size_t next; /* of ours */
    int next_number;
    struct shift shift;
    struct map our_numbers, other_numbers; /* old to joined */
};

static void *place_record(struct merge *merge, const void *record, bool is_ours)
{
    void *placed = memcpy(record_at(&merge->joined, merge->joined.count++), record, merge->joined.size);
    if (merge->kind->number_at == NO_MEMBER)
        return placed;
    int *number = int_at(placed, merge->kind->number_at), old = *number;
    *number = is_ours ? old + merge->shift.by : merge->next_number;
    merge->next_number = *number + 1;
    map_put(is_ours ? &merge->our_numbers : &merge->other_numbers, (uint64_t)old, *number);
    if (!is_ours)
        merge->shift.from = merge->next_number - ++merge->shift.by;
    return placed;
}

static void take_match(struct join *join, const struct record_kind *kind, void *ours, const void *other)
{
    int *our_turn = int_at(ours, kind->turn_at), other_turn = *int_at(other, kind->turn_at);
    if (other_turn == REWOUND_TURN)
        return;
    if (*our_turn == NO_TURN && kind != &USAGE)
        *our_turn = other_turn;
    if (kind->reconcile)
        kind->reconcile(join, kind, ours, other);
}

static void find_contested_turns(struct join *join, const size_t *matches)
{
    struct map matched = {0};
    for (size_t i = 0; i < join->other.usage.count; i++)
        map_add(&matched, matches[i]);
    for (size_t i = 0; i < join->ours->usage.count; i++) {
        const struct usage *usage = &join->ours->usage.items[i];
        if (usage->turn != NO_TURN && !map_get(&matched, i, NULL))
            map_add(&join->contested_turns, (uint64_t)usage->turn);
    }
    map_release(&matched);
}

static struct merge merge_records(struct join *join, const struct record_kind *kind, struct record_array ours,
                                  struct record_array other)
{
    struct merge merge = {.kind = kind, .ours = ours, .next_number = kind->first_number};
    merge.joined = (struct record_array){xcalloc(ours.count + other.count, ours.size), 0, ours.size};
    size_t *matches = records_match(&ours, &other, kind->key);
    if (kind == &USAGE)
        find_contested_turns(join, matches);
    for (size_t i = 0; i < other.count; i++)
        if (matches[i] != NO_MATCH)
            take_match(join, kind, record_at(&ours, matches[i]), record_at(&other, i));
    for (size_t i = 0; i < other.count; i++) {
        const void *record = record_at(&other, i);
        int turn = *int_at(record, kind->turn_at);
        if (matches[i] != NO_MATCH || turn == REWOUND_TURN || (kind->admit && !kind->admit(join, record)))
            continue;
        if (!kind->admit)
            note_missing(join, turn);
        while (merge.next < ours.count && comes_no_later(kind, record_at(&ours, merge.next), record))
            place_record(&merge, record_at(&ours, merge.next++), true);
        fields_copy_text(kind->fields, place_record(&merge, record, false), &join->ours->arena);
    }
    while (merge.next < ours.count)
        place_record(&merge, record_at(&ours, merge.next++), true);
    for (size_t i = 0; kind == &CALLS && i < other.count; i++)
        if (matches[i] != NO_MATCH)
            map_put(&merge.other_numbers, (uint64_t)*int_at(record_at(&other, i), kind->number_at),
                    mapped(&merge.our_numbers, *int_at(record_at(&ours, matches[i]), kind->number_at), NO_CALL));
    free(matches);
    free(ours.items);
    return merge;
}

/* Keeps the numbers of calls, to which thoughts and touches point. */
static struct shift finish_merge(struct join *join, struct merge *merge)
{
    if (merge->kind == &CALLS) {
        join->our_calls = merge->our_numbers;
        join->other_calls = merge->other_numbers;
    } else {
        map_release(&merge->our_numbers);
        map_release(&merge->other_numbers);
    }
    return merge->shift;
}

#define JOIN_LIST(join, kind, list, shift_out)                                                                         \
    do {                                                                                                               \
        struct merge merge =                                                                                           \
            merge_records(join, kind, RECORD_ARRAY((join)->ours->list), RECORD_ARRAY((join)->other.list));             \
        (join)->ours->list.items = (void *)merge.joined.items;                                                         \
        (join)->ours->list.count = (join)->ours->list.capacity = merge.joined.count;                                   \
        (shift_out) = finish_merge(join, &merge);                                                                      \
    } while (0)

static void renumber_calls(struct history *history, const struct map *numbers, int shifted_by)
{
    LIST_EACH (struct touch, touch, history->touches)
        touch->call = mapped(numbers, touch->call, NO_CALL);
    LIST_EACH (struct thought, thought, history->thoughts) {
        int before = mapped(numbers, thought->next_call - 1, NO_CALL);
        int after_all = before == NO_CALL ? thought->next_call + shifted_by : before + 1;
        thought->next_call = mapped(numbers, thought->next_call, after_all);
    }
}

/* ---- What belongs to the session as a whole. ---- */

static void join_session(struct history *ours, const struct session *other)
{
    struct session *session = &ours->session;
    const char *device = session->device, *visited_folders = session->visited_folders;
    for (const struct field *field = SESSION_FIELDS; field->name; field++)
        if (field->type == FIELD_TEXT && !*field_text(field, session))
            *field_text(field, session) = arena_strdup(&ours->arena, *field_text(field, (void *)other));
    session->device = device;
    session->visited_folders = visited_folders;
    visited_folders_join(session, other, &ours->arena);
    if (other->created_ms && (!session->created_ms || other->created_ms < session->created_ms))
        session->created_ms = other->created_ms;
    session->updated_ms = MAX(session->updated_ms, other->updated_ms);
    session->turn_count = (int)ours->turns.count;
}

static void join_claims_and_rewinds(struct history *ours, const struct history *other)
{
    struct map known = {0};
    LIST_EACH (const struct claim, claim, ours->claims)
        map_add(&known, claim->uid);
    LIST_EACH (const struct rewind, rewind, ours->rewinds)
        map_add(&known, hash_bytes(rewind, sizeof *rewind, 0));
    LIST_EACH (const struct claim, claim, other->claims)
        if (map_add(&known, claim->uid))
            LIST_ADD(ours->claims, *claim);
    LIST_EACH (const struct rewind, rewind, other->rewinds)
        if (map_add(&known, hash_bytes(rewind, sizeof *rewind, 0)))
            LIST_ADD(ours->rewinds, *rewind);
    map_release(&known);
}

static void join_records(struct history *ours, const struct history *other, enum join_precedence precedence,
                         struct difference *out)
{
    *out = (struct difference){0};
    struct join join = {ours, history_borrow(other), precedence, out, .last_changed_turn = NO_TURN};
    struct shift unnumbered;
    LIST_EACH (struct call, call, join.other.calls)
        call->offset = call->end_offset = UNKNOWN;
    join_turns(&join);
    renumber_turns(ours, &join.our_turns);
    renumber_turns(&join.other, &join.other_turns);
    JOIN_LIST(&join, &CALLS, calls, out->shift.calls);
    renumber_calls(ours, &join.our_calls, out->shift.calls.by);
    renumber_calls(&join.other, &join.other_calls, 0);
    JOIN_LIST(&join, &THOUGHTS, thoughts, out->shift.thoughts);
    JOIN_LIST(&join, &TOUCHES, touches, unnumbered);
    JOIN_LIST(&join, &CHECKPOINTS, checkpoints, out->shift.checkpoints);
    JOIN_LIST(&join, &USAGE, usage, out->shift.usage);
    (void)unnumbered;
    LIST_EACH (const struct ref, ref, join.other.refs)
        if (ref->turn != REWOUND_TURN)
            history_add_ref(ours, ref);
    out->shift.turns.from = join.last_changed_turn + 1 - out->shift.turns.by;
    history_release(&join.other);
    struct map *maps[] = {&join.our_turns, &join.other_turns, &join.other_turn_of,
                          &join.our_calls, &join.other_calls, &join.contested_turns};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_release(maps[i]);
}

void history_join(struct history *ours, const struct history *other, enum join_precedence precedence,
                  struct difference *out)
{
    struct difference difference;
    join_records(ours, other, precedence, &difference);
    join_session(ours, &other->session);
    join_claims_and_rewinds(ours, other);
    if (difference.missing.count || difference.changed.count)
        ours->provenance.log = (struct log_digest){0}; /* it is no longer just what that log says */
    if (out)
        *out = difference;
    else
        difference_release(&difference);
}

void history_join_earlier_part(struct history *ours, const struct history *earlier, struct history_shift *shift)
{
    struct difference difference;
    history_join(ours, earlier, earlier->provenance.restored ? JOIN_OTHER_STANDS : JOIN_OURS_STANDS, &difference);
    if (shift)
        *shift = difference.shift;
    difference_release(&difference);
}

void history_compare(const struct history *ours, const struct history *other, struct difference *out)
{
    struct history scratch = history_borrow(ours), without_refs = *other;
    without_refs.refs.count = 0; /* they follow from the rest */
    join_records(&scratch, &without_refs, JOIN_OURS_STANDS, out);
    history_release(&scratch);
}

#define COPY_LIST(list)                                                                                                \
    for (size_t i = 0; i < original->list.count; i++)                                                                  \
    LIST_ADD(copy.list, original->list.items[i])

struct history history_borrow(const struct history *original)
{
    struct history copy = {.session = original->session, .provenance = original->provenance};
    COPY_LIST(turns);
    COPY_LIST(calls);
    COPY_LIST(thoughts);
    COPY_LIST(touches);
    COPY_LIST(refs);
    COPY_LIST(checkpoints);
    COPY_LIST(usage);
    COPY_LIST(marks);
    COPY_LIST(claims);
    COPY_LIST(rewinds);
    return copy;
}

void difference_release(struct difference *difference)
{
    LIST_RELEASE(difference->missing);
    LIST_RELEASE(difference->changed);
}
