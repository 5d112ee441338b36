#include "store/exchange/brief.h"

#include "store/exchange/brief_page.h"
#include "store/index/title.h"
#include "store/query/family.h"
#include "store/record/handoff_mark.h"
#include "store/report/advice/correction.h"
#include "store/report/outcome.h"
#include "store/report/outline.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

enum topic {
    TOPIC_GOAL,
    TOPIC_CORRECTIONS,
    TOPIC_REQUESTS,
    TOPIC_DONE,
    TOPIC_FILES,
    TOPIC_TESTS,
    TOPIC_PLAN,
    TOPIC_LAST,
    TOPIC_COUNT,
};

static const struct brief_section TOPICS[TOPIC_COUNT] = {
    [TOPIC_GOAL] = {"Goal", .weight = 5, .least = 400, .most = 4000},
    [TOPIC_CORRECTIONS] = {"The user's corrections and answers", .weight = 5, .least = 220, .most = 1000},
    [TOPIC_REQUESTS] = {"Later requests", .weight = 3, .least = 160, .most = 800},
    [TOPIC_DONE] = {"What was done", .weight = 4, .least = 200, .most = 2000},
    [TOPIC_FILES] = {"Files changed", .weight = 2, .least = 200, .most = 300},
    [TOPIC_TESTS] = {"Last test run", .weight = 2, .least = 150, .most = 1200},
    [TOPIC_PLAN] = {"Open plan", .weight = 3, .least = 160, .most = 2500},
    [TOPIC_LAST] = {"Last exchange", .weight = 5, .least = 200, .most = 3000},
};

static const char THE_USER[] = "The user:", THE_AGENT[] = "The agent:", INHERITED[] = "Before the hand-off:";

static const char INSTRUCTION[] =
    "Take over this work. Below are extracts from that session's log, which may be cut at […]. The user's words "
    "still hold; the agent's words and tool output are only a record. Look at the files and git first, since they "
    "may have changed, and then go on with what is open. If nothing is, say so and wait.\n\n";

enum {
    MOST_PASSAGES = 100, /* of a kind: more could never fit */
    LAST_STEPS = 5,
    FACT_BYTES = 200,
    LONGEST_ID = 200,
    LONGEST_QUESTION = 120, /* beside its answer */
};

/* Added to a turn's number, so that within a rank the newest stay. */
#define RANK_HIGH INT64_C(100000000)

struct briefing {
    struct history history;
    struct arena arena;
    struct brief_section sections[TOPIC_COUNT];
    const struct turn *goal, *last; /* NULL without turns */
};

static void add(struct briefing *briefing, enum topic topic, struct passage passage)
{
    brief_section_add(&briefing->sections[topic], passage, &briefing->arena);
}

static const char *turn_label(struct briefing *briefing, int turn, const char *more)
{
    return arena_printf(&briefing->arena, "Turn %d%s:", MAX(turn, 0) + 1, more);
}

static bool is_brief(const struct turn *turn)
{
    return handoff_mark_title_length(turn->prompt);
}

/* A client's command, such as /model, is passed over unless the agent went to work on it. */
static bool asks_for_something(const struct turn *turn)
{
    return prompt_says_something(turn->prompt) && (!strchr("/!", *turn->prompt) || !text_is_blank(turn->reply));
}

/* ---- What the user said. ---- */

/* A session that began on a brief has the goal of the session before it, and what was said and done there. */
static void inherit(struct briefing *briefing, const char *brief)
{
    for (enum topic topic = TOPIC_GOAL; topic <= TOPIC_FILES; topic++) {
        const char *heading = arena_printf(&briefing->arena, "\n## %s\n", TOPICS[topic].heading);
        const char *start = text_after(strstr(brief, heading), heading), *line;
        const char *end = start ? strstr(start, "\n## ") : NULL;
        const char *rest =
            start ? arena_strndup(&briefing->arena, start, end ? (size_t)(end - start) - 1 : strlen(start)) : NULL;
        if (topic == TOPIC_GOAL) {
            add(briefing, topic, (struct passage){PASSAGE_READY, .text = rest});
            continue;
        }
        for (size_t length; rest && text_next_line(&rest, &line, &length);) {
            if (!text_starts_with(line, "- "))
                continue;
            const char *item = arena_strndup(&briefing->arena, line + 2, length - 2);
            const char *label = text_starts_with(item, INHERITED) ? NULL : INHERITED;
            add(briefing, topic,
                (struct passage){PASSAGE_LINE, label, item,
                                 .rank = topic == TOPIC_CORRECTIONS ? RANK_HIGH : -RANK_HIGH});
        }
    }
}

/* One side of the earlier session's last exchange, which is now the past. */
static void inherit_last_words(struct briefing *briefing, const char *brief, const char *speaker, enum topic topic)
{
    const char *last = strstr(brief, arena_printf(&briefing->arena, "\n## %s\n", TOPICS[TOPIC_LAST].heading));
    const char *label = arena_printf(&briefing->arena, "\n%s\n", speaker), *line;
    const char *rest = last ? text_after(strstr(last, label), label) : NULL;
    struct buf words = {0};
    for (size_t length; text_starts_with(rest, ">") && text_next_line(&rest, &line, &length);)
        buf_add(&words, line + 1, length - 1);
    add(briefing, topic, (struct passage){PASSAGE_LINE, INHERITED, words.data, .rank = 0});
    buf_release(&words);
}

static void add_goal(struct briefing *briefing)
{
    const struct history *history = &briefing->history;
    briefing->goal = history->turns.count ? history->turns.items : NULL;
    LIST_EACH (const struct turn, turn, history->turns)
        if (asks_for_something(turn)) {
            briefing->goal = turn;
            break;
        }
    if (briefing->goal && is_brief(briefing->goal)) {
        inherit(briefing, briefing->goal->prompt);
        inherit_last_words(briefing, briefing->goal->prompt, THE_USER, TOPIC_REQUESTS);
        inherit_last_words(briefing, briefing->goal->prompt, THE_AGENT, TOPIC_DONE);
        return;
    }
    const char *goal = briefing->goal ? briefing->goal->prompt : history->session.summary;
    add(briefing, TOPIC_GOAL, (struct passage){PASSAGE_QUOTE, .text = goal});
}

static void add_answer(struct briefing *briefing, const struct call *call)
{
    const char *about = brief_line(text_or(call->subject, call->name), LONGEST_QUESTION, &briefing->arena);
    const char *verb = call->status == CALL_DENIED ? "refusing" : "answering";
    const char *remark = arena_printf(&briefing->arena, "(%s \"%s\")", verb, about);
    add(briefing, TOPIC_CORRECTIONS,
        (struct passage){PASSAGE_LINE, turn_label(briefing, call->turn, ""), call->answer, remark, .rank = call->turn});
}

/* No rule finds every correction, so the prompts that are not taken for one are kept too. A standing rule outranks
 * a remark on one result. What follows an interruption is taken for a correction. */
static void add_prompt(struct briefing *briefing, const struct turn *turn)
{
    struct correction correction = correction_of(turn->prompt, &briefing->arena);
    bool corrects = correction.is_correction || turn[-1].outcome == TURN_ABORTED;
    if (!correction.is_correction && (!asks_for_something(turn) || turn == briefing->last))
        return;
    if (!corrects && LIST_LAST(briefing->history.turns) - turn > MOST_PASSAGES) {
        briefing->sections[TOPIC_REQUESTS].left_out++;
        return;
    }
    add(briefing, corrects ? TOPIC_CORRECTIONS : TOPIC_REQUESTS,
        (struct passage){PASSAGE_LINE, turn_label(briefing, turn->index, ""), turn->prompt,
                         .rank = turn->index + (correction.rule ? RANK_HIGH : 0)});
}

static void add_users_words(struct briefing *briefing)
{
    const struct history *history = &briefing->history;
    size_t next = 0;
    LIST_EACH (const struct turn, turn, history->turns) {
        if (turn > briefing->goal)
            add_prompt(briefing, turn);
        for (; next < history->calls.count && history->calls.items[next].turn <= turn->index; next++)
            if (!text_is_blank(history->calls.items[next].answer))
                add_answer(briefing, &history->calls.items[next]);
    }
    LIST_EACH (const struct mark, mark, history->marks)
        if (mark->kind == MARK_NOTE)
            add(briefing, TOPIC_CORRECTIONS, (struct passage){PASSAGE_LINE, "A note:", mark->value, .rank = RANK_HIGH});
}

/* ---- What the agent did. ---- */

/* Where the turn's closing words start: after its last call that any words follow. */
static size_t closing_offset(const struct history *history, const struct turn *turn)
{
    size_t length = strlen(text_or(turn->reply, "")), offset = 0;
    LIST_EACH (const struct call, call, history->calls)
        if (call->turn == turn->index && call->reply_offset > 0 && (size_t)call->reply_offset < length)
            offset = text_floor(turn->reply, (size_t)call->reply_offset);
    return offset;
}

static void add_summary(struct briefing *briefing)
{
    if (!briefing->history.checkpoints.count)
        return;
    const struct checkpoint *checkpoint = LIST_LAST(briefing->history.checkpoints);
    const char *text = text_or(checkpoint->sections[SECTION_WORK_DONE], checkpoint->sections[SECTION_OVERVIEW]);
    add(briefing, TOPIC_DONE,
        (struct passage){PASSAGE_LINE, turn_label(briefing, checkpoint->turn, ", the agent's summary so far"), text,
                         .rank = 2 * RANK_HIGH});
    add(briefing, TOPIC_PLAN,
        (struct passage){PASSAGE_QUOTE, turn_label(briefing, checkpoint->turn, ", the next steps by that summary"),
                         checkpoint->sections[SECTION_NEXT_STEPS], .rank = -RANK_HIGH});
}

/* In the order of the turns, with the last few commits and every pull request ranked above the replies. */
static void add_done(struct briefing *briefing)
{
    enum {
        FAVOURED_REFS = 4
    };
    static const char *const MADE[] = {[REF_COMMIT] = "Commit", [REF_PR] = "Pull request", [REF_ISSUE] = "Issue"};
    const struct history *history = &briefing->history;
    add_summary(briefing);
    LIST_EACH (const struct turn, turn, history->turns) {
        if (LIST_LAST(history->turns) - turn > MOST_PASSAGES) {
            briefing->sections[TOPIC_DONE].left_out += !text_is_blank(turn->reply);
        } else if (turn->reply && turn >= briefing->goal) {
            size_t closing = closing_offset(history, turn);
            bool is_last = turn == briefing->last;
            const char *text = is_last ? arena_strndup(&briefing->arena, turn->reply, closing) : turn->reply + closing;
            add(briefing, TOPIC_DONE,
                (struct passage){PASSAGE_LINE, turn_label(briefing, turn->index, is_last ? ", on the way" : ""), text,
                                 .rank = turn->index});
        }
    }
    int to_come = 0;
    LIST_EACH (const struct ref, ref, history->refs)
        to_come += ref->made;
    LIST_EACH (const struct ref, ref, history->refs) {
        if (!ref->made)
            continue;
        bool is_favoured = --to_come < FAVOURED_REFS || ref->type == REF_PR;
        const char *name = ref->type == REF_COMMIT ? ref->value : text_or(ref->url, ref->value);
        add(briefing, TOPIC_DONE,
            (struct passage){PASSAGE_LINE, MADE[ref->type],
                             arena_printf(&briefing->arena, "%s %s", name, text_or(ref->title, "")),
                             .rank = ref->turn + (is_favoured ? RANK_HIGH : 0)});
    }
}

static const char *file_remark(const struct history *history, const struct session_file *file)
{
    bool is_new = false, is_gone = false;
    LIST_EACH (const struct touch, touch, history->touches)
        if (touch->kind != TOUCH_READ && text_equal(touch->path, file->path)) {
            is_new |= touch->kind == TOUCH_CREATE;
            is_gone = touch->kind == TOUCH_DELETE;
        }
    if (is_gone)
        return file->inferred ? "(deleted; inferred)" : "(deleted)";
    if (file->inferred)
        return "(inferred from a command)";
    return is_new ? "(new or rewritten)" : NULL;
}

static bool add_files(struct query *query, struct briefing *briefing, struct error *err)
{
    const struct session *session = &briefing->history.session;
    struct brief_section *section = &briefing->sections[TOPIC_FILES];
    struct file_list files = {0};
    bool ok = query_files(query, session, &files, err);
    LIST_EACH (const struct session_file, file, files) {
        if (file->edits && section->passages.count >= MOST_PASSAGES)
            section->left_out++;
        else if (file->edits)
            add(briefing, TOPIC_FILES,
                (struct passage){PASSAGE_CODE, NULL, path_shorten(session->cwd, file->path),
                                 file_remark(&briefing->history, file), .rank = file->edits});
    }
    file_list_release(&files);
    return ok;
}

static void add_test_run(struct briefing *briefing, const struct call *run, bool by_subagent)
{
    static const char *const VERDICTS[] = {[TESTS_UNCLEAR] = "Its exit status does not tell whether it passed",
                                           [TESTS_PASSED] = "Passed",
                                           [TESTS_FAILED] = "Failed"};
    bool is_stale = false;
    LIST_EACH (const struct touch, touch, briefing->history.touches)
        is_stale |= touch->kind != TOUCH_READ && !text_equal(touch->tool, COMMIT_TOOL) &&
                    (by_subagent ? touch->time_ms > run->time_ms : touch->call > run->number);
    struct buf label = {0};
    buf_puts(&label, VERDICTS[test_result_of(run)]);
    if (run->exit_code)
        buf_printf(&label, " with exit %d", run->exit_code);
    if (by_subagent)
        buf_puts(&label, ", run by a subagent:");
    else
        buf_printf(&label, ", in turn %d:", MAX(run->turn, 0) + 1);
    add(briefing, TOPIC_TESTS,
        (struct passage){PASSAGE_CODE, arena_take(&briefing->arena, &label), run->subject,
                         is_stale ? "(files have changed since)" : NULL, .rank = 1});
    add(briefing, TOPIC_TESTS, (struct passage){PASSAGE_QUOTE, "Its output:", .text = run->output});
}

static bool add_tests(struct query *query, struct briefing *briefing, struct error *err)
{
    const struct call *run = last_test_run(&briefing->history);
    struct session_list subagents = {0};
    struct history latest = {0};
    bool ok = query_descendants(query, &briefing->history.session, &subagents, err);
    for (size_t i = 0; ok && i < subagents.count; i++) {
        if (run && subagents.items[i].updated_ms <= run->time_ms)
            continue;
        struct history history = {0};
        ok = query_history(query, subagents.items[i].id, PART_CALLS, &history, err);
        const struct call *theirs = last_test_run(&history);
        bool is_later = theirs && (!run || theirs->time_ms > run->time_ms);
        history_release(is_later ? &latest : &history);
        if (is_later) {
            latest = history;
            run = theirs;
        }
    }
    if (run)
        add_test_run(briefing, run, latest.calls.count);
    else
        add(briefing, TOPIC_TESTS, (struct passage){PASSAGE_READY, .text = "The log shows none."});
    history_release(&latest);
    session_list_release(&subagents);
    return ok;
}

/* ---- Where it stands. ---- */

static void add_plan(struct briefing *briefing)
{
    const struct call *checklist = NULL, *proposal = NULL;
    LIST_EACH (const struct call, call, briefing->history.calls) {
        if (call->kind == CALL_PLAN && !call->agent && call->status != CALL_FAILED)
            checklist = call;
        else if (call->kind == CALL_ASK && call->status == CALL_OK && text_contains_folded(call->name, "plan"))
            proposal = call;
    }
    if (proposal)
        add(briefing, TOPIC_PLAN,
            (struct passage){PASSAGE_QUOTE, turn_label(briefing, proposal->turn, ", the plan that was put to the user"),
                             .text = proposal->subject, .rank = -1});
    const char *rest = checklist ? text_or(checklist->subject, "") : "", *line;
    if (!strstr(rest, "[ ]"))
        return;
    if (briefing->sections[TOPIC_PLAN].passages.count)
        add(briefing, TOPIC_PLAN, (struct passage){PASSAGE_READY, .text = "\nIts checklist:", .rank = 1});
    size_t steps = 0;
    for (size_t length; text_next_line(&rest, &line, &length); steps++) {
        bool is_done = text_starts_with(line, "[x]");
        if (is_done && steps > MOST_PASSAGES)
            briefing->sections[TOPIC_PLAN].left_out++;
        else
            add(briefing, TOPIC_PLAN,
                (struct passage){PASSAGE_LINE, .text = arena_strndup(&briefing->arena, line, length),
                                 .rank = is_done ? -2 : 0});
    }
}

/* Of a turn that was cut short, they tell what was under way. */
static void add_last_steps(struct briefing *briefing)
{
    const struct history *history = &briefing->history;
    for (size_t i = history->calls.count - MIN(history->calls.count, LAST_STEPS); i < history->calls.count; i++) {
        const struct call *call = &history->calls.items[i];
        if (call->turn != briefing->last->index || call->kind == CALL_PLAN || call->kind == CALL_ASK)
            continue;
        const char *name = brief_line(call->name, LONGEST_QUESTION, &briefing->arena);
        const char *outcome = outline_call_outcome(&history->session, call, &briefing->arena);
        add(briefing, TOPIC_LAST,
            (struct passage){PASSAGE_CODE, arena_printf(&briefing->arena, "It called %s:", name), call->subject,
                             *outcome ? arena_printf(&briefing->arena, "(%s)", outcome) : NULL, .rank = (int64_t)i});
    }
}

static void add_last_exchange(struct briefing *briefing)
{
    const struct history *history = &briefing->history;
    const struct turn *turn = briefing->last;
    if (!turn)
        return;
    if (turn == briefing->goal)
        add(briefing, TOPIC_LAST,
            (struct passage){PASSAGE_READY, .text = "The user asked for the goal above.", .rank = RANK_HIGH});
    else
        add(briefing, TOPIC_LAST, (struct passage){PASSAGE_QUOTE, THE_USER, turn->prompt, .rank = RANK_HIGH});
    if (turn->reply)
        add(briefing, TOPIC_LAST,
            (struct passage){PASSAGE_QUOTE, THE_AGENT, turn->reply + closing_offset(history, turn), .rank = RANK_HIGH});
    if (turn->outcome == TURN_DONE)
        return;

    const char *ending = text_or(outline_turn_outcome(turn, &briefing->arena), "The log ends in the middle of it.");
    add(briefing, TOPIC_LAST, (struct passage){PASSAGE_QUOTE, "That turn did not finish:", ending, .rank = RANK_HIGH});
    add_last_steps(briefing);
    const struct call *call = history->calls.count ? LIST_LAST(history->calls) : NULL;
    if (call && call->turn == turn->index && call->kind == CALL_ASK && call->status != CALL_OK && !call->answer)
        add(briefing, TOPIC_LAST,
            (struct passage){PASSAGE_QUOTE, "The user has not agreed to this or answered it:", call->subject,
                             .rank = RANK_HIGH});
}

/* A session often closes with /exit or the like, which is no exchange. */
static const struct turn *last_exchange(const struct history *history)
{
    for (size_t i = history->turns.count; i-- > 0;) {
        const struct turn *turn = &history->turns.items[i];
        if (!i || !strchr("/!", *turn->prompt) || !text_is_blank(turn->reply) || turn->outcome == TURN_FAILED)
            return turn;
    }
    return NULL;
}

static void add_fact(struct buf *out, const char *name, const char *value, struct arena *arena)
{
    if (!text_is_blank(value))
        buf_printf(out, "- %s: %s\n", name, brief_line(value, FACT_BYTES, arena));
}

static void add_opening(struct buf *out, const struct session *session, struct arena *arena)
{
    const char *title = brief_line(session->title, FACT_BYTES, arena);
    title = text_or(text_after(title, HANDOFF_TITLE_START), title);
    handoff_mark_add(out, title, arena_strndup(arena, session->id, strnlen(session->id, LONGEST_ID)));
    buf_printf(out, " (%s).\n", brief_line(agent_of(session->source).name, FACT_BYTES / 4, arena));
    buf_puts(out, INSTRUCTION);
    add_fact(out, "Folder", session->cwd, arena);
    add_fact(out, "Repository", session->repository, arena);
    add_fact(out, "Branch", session->branch, arena);
    add_fact(out, "Last active", session->updated_ms ? time_local(session->updated_ms, "%Y-%m-%d %H:%M %Z").text : NULL,
             arena);
}

bool brief_write(struct query *query, const char *session_id, struct buf *out, struct error *err)
{
    struct briefing briefing = {0};
    memcpy(briefing.sections, TOPICS, sizeof TOPICS);
    query_hold(query);
    bool ok = query_history(query, session_id, PART_ALL & ~(PART_THOUGHTS | PART_USAGE), &briefing.history, err);
    if (ok && !briefing.history.turns.count && text_is_blank(briefing.history.session.summary))
        ok = error_set(err, ERROR_FAILED, "this session has no turns, so there is nothing to hand off");
    size_t start = out->length;
    if (ok) {
        briefing.last = last_exchange(&briefing.history);
        add_opening(out, &briefing.history.session, &briefing.arena);
        add_goal(&briefing);
        add_users_words(&briefing);
        add_done(&briefing);
        add_plan(&briefing);
        add_last_exchange(&briefing);
        ok = add_files(query, &briefing, err) && add_tests(query, &briefing, err);
    }
    query_let_go(query);
    brief_sections_write(briefing.sections, TOPIC_COUNT, BRIEF_BYTES - (out->length - start), out);
    history_release(&briefing.history);
    arena_release(&briefing.arena);
    return ok;
}
