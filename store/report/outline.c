#include "store/report/outline.h"

#include "store/query/filter.h"
#include "store/util/map.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <limits.h>
#include <string.h>

struct placed_step {
    struct step step;
    int turn;
    int64_t call; /* the number of the call that it is, precedes or follows */
    int64_t reply_offset;
    size_t found;
};

struct placing {
    LIST(struct placed_step) steps;
    struct map turns;
    int first, end;
};

static void place(struct placing *placing, struct step step, int turn, int64_t call, int64_t reply_offset)
{
    bool in_turn = turn >= 0 && map_get(&placing->turns, (uint64_t)turn + 1, NULL);
    if (in_turn || (turn < 0 && placing->first <= 0))
        LIST_ADD(placing->steps, (struct placed_step){step, turn, call, reply_offset, placing->steps.count});
}

static int in_reading_order(const void *left, const void *right)
{
    const struct placed_step *a = left, *b = right;
    return a->turn != b->turn             ? COMPARE(a->turn, b->turn)
           : a->call != b->call           ? COMPARE(a->call, b->call)
           : a->step.kind != b->step.kind ? COMPARE(a->step.kind, b->step.kind)
                                          : COMPARE(a->found, b->found);
}

static void place_records(struct placing *placing, const struct history *history)
{
    LIST_EACH (const struct turn, turn, history->turns)
        if (turn->index >= MAX(placing->first, 0) && turn->index < placing->end) {
            map_add(&placing->turns, (uint64_t)turn->index + 1);
            place(placing, (struct step){STEP_PROMPT, .turn = turn}, turn->index, INT64_MIN, 0);
            place(placing, (struct step){STEP_TURN_END, .turn = turn}, turn->index, INT64_MAX, INT64_MAX);
        }
    LIST_EACH (const struct thought, thought, history->thoughts)
        place(placing, (struct step){STEP_THOUGHT, .thought = thought}, thought->turn, thought->next_call,
              thought->reply_offset);
    LIST_EACH (const struct call, call, history->calls) {
        place(placing, (struct step){STEP_CALL, .call = call}, call->turn, call->number, call->reply_offset);
        if (!text_is_blank(call->answer))
            place(placing, (struct step){STEP_ANSWER, .call = call}, call->turn, call->number, 0);
    }
    LIST_EACH (const struct touch, touch, history->touches)
        if (touch->kind != TOUCH_READ)
            place(placing, (struct step){STEP_EDIT, .touch = touch}, touch->turn,
                  touch->call < 0 ? INT_MAX : touch->call, 0);
    LIST_EACH (const struct checkpoint, checkpoint, history->checkpoints)
        place(placing, (struct step){STEP_CHECKPOINT, .checkpoint = checkpoint}, checkpoint->turn, INT64_MAX, 0);
}

static void add_reply_part(struct outline *out, const char *text, size_t length)
{
    size_t blank = MIN(strspn(text, "\r\n"), length);
    const char *part = arena_strndup(&out->arena, text + blank, length - blank);
    if (!text_is_blank(part))
        LIST_ADD(out->steps, (struct step){STEP_REPLY, .text = part});
}

void outline_init(struct outline *out, const struct history *history, int first, int end)
{
    struct placing placing = {.first = first, .end = end};
    place_records(&placing, history);
    LIST_SORT(placing.steps, in_reading_order);
    *out = (struct outline){0};
    const char *reply = "";
    size_t length = 0, done = 0;
    LIST_EACH (const struct placed_step, placed, placing.steps) {
        if (placed->step.kind == STEP_PROMPT) {
            reply = text_or(placed->step.turn->reply, "");
            length = strlen(reply);
            done = 0;
        }
        size_t reached = text_floor(reply, (size_t)MIN(MAX(placed->reply_offset, 0), (int64_t)length));
        if (reached > done)
            add_reply_part(out, reply + done, reached - done);
        done = MAX(done, reached);
        LIST_ADD(out->steps, placed->step);
    }
    LIST_RELEASE(placing.steps);
    map_release(&placing.turns);
}

void outline_release(struct outline *outline)
{
    LIST_RELEASE(outline->steps);
    arena_release(&outline->arena);
}

bool outline_diff_says_all(const struct outline *outline, const struct step *step)
{
    return step->kind == STEP_CALL && step->call->kind == CALL_EDIT && step < LIST_LAST(outline->steps) &&
           step[1].kind == STEP_EDIT && step[1].touch->call == step->call->number &&
           !text_is_blank(step[1].touch->diff);
}

static bool logs_no_results(const struct session *session)
{
    return agent_of(text_or(session->source, "")).logs_no_results;
}

const char *outline_call_outcome(const struct session *session, const struct call *call, struct arena *arena)
{
    if (call->status == CALL_FAILED && call->exit_code)
        return arena_printf(arena, "failed, exit %d", call->exit_code);
    if (call->status == CALL_PENDING)
        return logs_no_results(session) ? "" : "no result";
    return call->status == CALL_OK ? "" : CALL_STATUS_NAMES[call->status];
}

const char *outline_answer_verb(const struct call *call)
{
    if (call->status == CALL_DENIED)
        return "refused";
    return call->kind == CALL_ASK ? "answered" : "added";
}

const char *outline_call_summary(const struct call *call, struct arena *arena)
{
    int steps = 0, done = 0;
    const char *rest = call->kind == CALL_PLAN ? call->subject : NULL, *line, *next = NULL;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        bool is_left = text_starts_with(line, "[ ] "), is_done = text_starts_with(line, "[x] ");
        steps += is_left || is_done;
        done += is_done;
        if (is_left && !next)
            next = arena_strndup(arena, line + strlen("[ ] "), length - strlen("[ ] "));
    }
    if (!steps)
        return call->subject;
    return arena_printf(arena, "%d of %d done%s%s", done, steps, next ? ", next: " : "", text_or(next, ""));
}

const char *outline_turn_outcome(const struct turn *turn, struct arena *arena)
{
    const char *outcome = turn->outcome == TURN_FAILED    ? "Failed"
                          : turn->outcome == TURN_ABORTED ? "Interrupted"
                                                          : NULL;
    return outcome && turn->error ? arena_printf(arena, "%s: %s", outcome, turn->error) : outcome;
}

static void add_fact(struct facts *out, const char *name, const char *value)
{
    if (!text_is_blank(value))
        LIST_ADD(*out, (struct fact){name, value});
}

static void add_ref_facts(const struct history *history, struct arena *arena, struct facts *out)
{
    static const char *const NAMES[] = {[REF_COMMIT] = "Commits", [REF_PR] = "Pull requests", [REF_ISSUE] = "Issues"};
    for (int type = 0; type < (int)COUNT_OF(NAMES); type++) {
        struct buf values = {0};
        LIST_EACH (const struct ref, ref, history->refs)
            if (ref->type == type)
                buf_join(&values, ", ", arena_printf(arena, "%s%s", type == REF_COMMIT ? "" : "#", ref->value));
        add_fact(out, NAMES[type], arena_take(arena, &values));
    }
}

static void add_mark_facts(const struct history *history, struct arena *arena, struct facts *out)
{
    struct buf bound = {0}, tags = {0};
    LIST_EACH (const struct mark, mark, history->marks)
        if (mark->kind == MARK_TAG || mark->kind == MARK_BOUND)
            buf_join(mark->kind == MARK_TAG ? &tags : &bound, ", ", mark->value);
    add_fact(out, "Bound to", arena_take(arena, &bound));
    add_fact(out, "Tags", arena_take(arena, &tags));
    LIST_EACH (const struct mark, mark, history->marks)
        if (mark->kind == MARK_NOTE)
            add_fact(out, "Note", mark->value);
}

void outline_facts(const struct history *history, struct arena *arena, struct facts *out)
{
    const struct session *session = &history->session;
    add_fact(out, "Session", session->id);
    add_fact(out, "Agent", text_or(session->agent_name, agent_of(text_or(session->source, "")).name));
    add_fact(out, "Subagent of", session->parent_id);
    add_fact(out, "Forked from", session->forked_from);
    add_fact(out, "Handed off from", session->handed_off_from);
    add_fact(out, "Device", session->device);
    bool is_guess = session->repository && session->repository_guessed;
    add_fact(out, "Repository",
             is_guess ? arena_printf(arena, "%s (inferred)", session->repository) : session->repository);
    add_fact(out, "Branch", session->branch);
    add_fact(out, "Folder", session->cwd);
    add_fact(out, "Moved to", session->last_cwd);
    add_fact(out, "Started", arena_strdup(arena, time_local(session->created_ms, "%Y-%m-%d %H:%M %Z").text));
    add_fact(out, "Last active", arena_strdup(arena, time_local(session->updated_ms, "%Y-%m-%d %H:%M %Z").text));
    add_fact(out, "Turns", arena_strdup(arena, number_grouped(session->turn_count).text));
    if (logs_no_results(session))
        add_fact(out, "Tool results", "not recorded by this agent");
    add_ref_facts(history, arena, out);
    add_mark_facts(history, arena, out);
}

const char *outline_section_title(enum checkpoint_section section)
{
    static const char *const TITLES[SECTION_COUNT] = {"Overview",          "History",         "Work done",
                                                      "Technical details", "Important files", "Next steps"};
    return TITLES[section];
}
