#include "ui/views/session/transcript.h"

#include "store/query/filter.h"
#include "store/record/worktrees.h"
#include "store/report/outline.h"
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/text/prose.h"

#include <string.h>

enum {
    LONGEST_SHOWN = 1000 * 1000, /* bytes of one text */
    LONGEST_SUMMED_UP = 1000,    /* bytes that are rendered for a folded line */
    MOST_EXCERPTS = 3,
    EXCERPT_LEAD = 16,
    LONGEST_OPEN_RUN = 4,
};

uint64_t transcript_fold_key(enum piece piece, int item)
{
    return (uint64_t)piece << 32 | (uint32_t)item;
}

bool transcript_is_open(const struct transcript *transcript, enum piece piece, int item, bool at_first)
{
    at_first |= folds_toggled(transcript->folds, transcript_fold_key(PIECE_HEADING, transcript->rows->target.turn));
    at_first |= piece == PIECE_CALL && transcript->shown_call && *transcript->shown_call == item;
    return at_first != folds_toggled(transcript->folds, transcript_fold_key(piece, item));
}

static struct spans find_in(const struct pattern *pattern, const char *text, size_t most)
{
    struct spans spans = {0};
    if (pattern && pattern->terms.count && text)
        pattern_find(pattern, text, strlen(text), most, &spans);
    return spans;
}

bool transcript_matches(const struct pattern *pattern, const char *text)
{
    struct spans spans = find_in(pattern, text, 1);
    free(spans.items);
    return spans.count > 0;
}

static size_t shown_length(const char *text)
{
    return text_floor(text, strnlen(text, LONGEST_SHOWN));
}

static void add_rest_notice(const struct transcript *transcript, const char *rest)
{
    if (!*rest)
        return;
    line_printf(rows_add(transcript->rows), ROLE_WARNING, "… %s more, which the pager shows",
                number_bytes((int64_t)strlen(rest)).text);
    transcript_add_excerpts(transcript, rest);
}

static void add_text_after(const struct transcript *transcript, const char *first_margin, const char *margin,
                           unsigned style, const char *text)
{
    text = text_or(text, "");
    struct buf clean = {0};
    text_add_clean(&clean, text, shown_length(text));
    struct line first = {0}, prefix = {0};
    line_add(&first, ROLE_BORDER, first_margin);
    line_add(&prefix, ROLE_BORDER, margin);
    const char *rest = buf_text(&clean), *start;
    for (size_t length; text_next_line(&rest, &start, &length);) {
        struct line line = {0};
        line_add_bytes(&line, style == TRANSCRIPT_DIFF ? role_of_diff_line(start) : style, start, length);
        line_highlight(&line, transcript->pattern);
        rows_wrap_after(transcript->rows, start == buf_text(&clean) ? &first : &prefix, &prefix, &line,
                        transcript->width);
        line_release(&line);
    }
    line_release(&first);
    line_release(&prefix);
    buf_release(&clean);
    add_rest_notice(transcript, text + shown_length(text));
}

void transcript_add_text(const struct transcript *transcript, const char *margin, unsigned style, const char *text)
{
    add_text_after(transcript, margin, margin, style, text);
}

void transcript_add_excerpts(const struct transcript *transcript, const char *text)
{
    struct spans spans = find_in(transcript->pattern, text, MOST_EXCERPTS);
    size_t shown_to = 0;
    LIST_EACH (const struct span, span, spans) {
        if (span->start < shown_to)
            continue;
        size_t start = span->start;
        while (start && text[start - 1] != '\n' && span->start - start < EXCERPT_LEAD)
            start = text_floor(text, start - 1);
        size_t end = text_floor(text, span->end + strnlen(text + span->end, (size_t)transcript->width));
        const char *line_end = memchr(text + span->end, '\n', end - span->end);
        shown_to = line_end ? (size_t)(line_end - text) : end;
        struct line *line = rows_add(transcript->rows);
        line_add(line, ROLE_BORDER, start && text[start - 1] != '\n' ? "  ┊ …" : "  ┊ ");
        line_add_bytes(line, ROLE_MUTED, text + start, span->start - start);
        line_add_bytes(line, ROLE_MATCH, text + span->start, span->end - span->start);
        line_add_bytes(line, ROLE_MUTED, text + span->end, shown_to - span->end);
        line_clip(line, transcript->width);
    }
    LIST_RELEASE(spans);
}

static void aim(const struct transcript *transcript, enum piece piece, int item, const char *text)
{
    struct target *target = &transcript->rows->target;
    *target = (struct target){.turn = target->turn, .kind = (int)piece, .item = item, .text = text};
}

static void add_markdown(const struct transcript *transcript, const char *text, int indent, enum piece code_piece)
{
    struct prose_options options = {transcript->width, indent, transcript->pattern, (int)code_piece, transcript->arena};
    if (transcript->raw) {
        transcript_add_text(transcript, indent ? "  " : "", ROLE_TEXT, text);
        transcript->rows->target.item++;
    } else {
        prose_add_markdown(transcript->rows, text, shown_length(text), &options);
        add_rest_notice(transcript, text + shown_length(text));
    }
}

/* The one line of something that folds. Returns whether it is open. */
static bool add_fold(const struct transcript *transcript, unsigned style, const char *label, const char *summary)
{
    const struct target *target = &transcript->rows->target;
    bool open = transcript_is_open(transcript, (enum piece)target->kind, target->item, false);
    struct line *line = rows_add(transcript->rows);
    line_add(line, ROLE_MUTED, open ? "▾ " : "▸ ");
    line_printf(line, style, "%s ", label);
    line_add_clipped(line, ROLE_MUTED | STYLE_ITALIC, summary, transcript->width - line->cells);
    return open;
}

/* The start of some Markdown on one line, without its marks. */
static const char *summary_of(const struct transcript *transcript, const char *text)
{
    if (transcript->raw)
        return text;
    struct rows rows = {0};
    struct prose_options options = {.width = transcript->width, .arena = transcript->arena};
    prose_add_markdown(&rows, text, text_floor(text, strnlen(text, LONGEST_SUMMED_UP)), &options);
    struct buf summary = {0};
    LIST_EACH (const struct row, row, rows)
        buf_join(&summary, " ", buf_text(&row->line.text));
    rows_release(&rows);
    return arena_take(transcript->arena, &summary);
}

/* Markdown behind a bar, and quieter than a reply. All of it stays one piece. */
static void add_aside(const struct transcript *transcript, const char *text)
{
    static const char BAR[] = "  │ ";
    if (transcript->raw) {
        transcript_add_text(transcript, BAR, ROLE_MUTED | STYLE_ITALIC, text);
        return;
    }
    struct rows rows = {0};
    struct prose_options options = {.width = MAX(transcript->width - text_width(BAR, strlen(BAR)), 1),
                                    .pattern = transcript->pattern,
                                    .arena = transcript->arena};
    prose_add_markdown(&rows, text, shown_length(text), &options);
    LIST_EACH (struct row, row, rows) {
        LIST_EACH (struct stretch, stretch, row->line.stretches)
            if ((stretch->style & STYLE_ROLE) == ROLE_TEXT)
                stretch->style = (stretch->style & ~(unsigned)STYLE_ROLE) | ROLE_MUTED | STYLE_ITALIC;
        struct line *line = rows_add(transcript->rows);
        line_add(line, ROLE_BORDER, BAR);
        line_append(line, &row->line);
        LIST_LAST(*transcript->rows)->rest = row->rest;
    }
    rows_release(&rows);
    add_rest_notice(transcript, text + shown_length(text));
}

static void add_thought(const struct transcript *transcript, const struct thought *thought)
{
    const char *text = text_or(thought->text, "");
    aim(transcript, PIECE_THOUGHT, thought->number, thought->text);
    bool open = transcript_is_open(transcript, PIECE_THOUGHT, thought->number, false);
    if (add_fold(transcript, ROLE_MUTED, "Reasoning", open ? NULL : summary_of(transcript, text)))
        add_aside(transcript, text);
    else
        transcript_add_excerpts(transcript, text);
}

static void add_checkpoint(const struct transcript *transcript, const struct checkpoint *checkpoint)
{
    struct buf all = {0};
    for (enum checkpoint_section section = 0; section < SECTION_COUNT; section++)
        if (!text_is_blank(checkpoint->sections[section]))
            buf_printf(&all, "### %s\n\n%s\n\n", outline_section_title(section), checkpoint->sections[section]);
    const char *text = arena_take(transcript->arena, &all);
    rows_add_gap(transcript->rows);
    aim(transcript, PIECE_CHECKPOINT, checkpoint->number, text);
    const char *label = arena_printf(transcript->arena, "Checkpoint %d", checkpoint->number);
    bool open = add_fold(transcript, ROLE_BRANCH, label, checkpoint->title);
    line_highlight(&LIST_LAST(*transcript->rows)->line, transcript->pattern);
    size_t first = transcript->rows->count;
    if (open)
        add_markdown(transcript, text, 2, PIECE_CHECKPOINT);
    else
        transcript_add_excerpts(transcript, text);
    for (size_t i = first; i < transcript->rows->count; i++)
        transcript->rows->items[i].target.item = checkpoint->number;
}

/* An edit that no call accounts for, as some clients record them. */
static void add_lone_edit(const struct transcript *transcript, const struct touch *touch)
{
    aim(transcript, PIECE_CODE, -1, touch->path);
    struct line *line = rows_add(transcript->rows);
    line_printf(line, ROLE_MUTED, "  %s ", TOUCH_KIND_NAMES[touch->kind]);
    line_add(line, ROLE_TEXT, path_shown_in_session(&transcript->history->session, touch->path));
    line_highlight(line, transcript->pattern);
    transcript_add_text(transcript, "  │ ", TRANSCRIPT_DIFF, touch->diff);
}

static bool is_work(const struct step *step)
{
    return step->kind == STEP_CALL || step->kind == STEP_THOUGHT || step->kind == STEP_EDIT;
}

/* Many calls in a row fold into one line. Returns whether they are to be shown. */
static bool add_run_fold(const struct transcript *transcript, const struct step *steps, const struct step *end)
{
    int calls = 0, failed = 0, first = 0;
    bool matches = false;
    for (const struct step *step = steps; step < end; step++) {
        if (step->kind == STEP_CALL) {
            first = calls++ ? first : step->call->number;
            failed += step->call->status == CALL_FAILED;
            matches |= transcript->shown_call && *transcript->shown_call == step->call->number;
        }
        matches =
            matches || (step->kind == STEP_CALL      ? transcript_call_matches(transcript->pattern, step->call)
                        : step->kind == STEP_THOUGHT ? transcript_matches(transcript->pattern, step->thought->text)
                                                     : transcript_matches(transcript->pattern, step->touch->diff));
    }
    if (calls <= LONGEST_OPEN_RUN)
        return true;
    aim(transcript, PIECE_RUN, first, NULL);
    bool open = transcript_is_open(transcript, PIECE_RUN, first, matches);
    struct line *line = rows_add(transcript->rows);
    line_add(line, ROLE_MUTED, open ? "▾ " : "▸ ");
    line_add(line, ROLE_ACCENT, number_of(calls, "tool call").text);
    if (failed)
        line_add_fact(line, ROLE_ERROR, arena_printf(transcript->arena, "%d failed", failed));
    return open;
}

static void add_work(const struct transcript *transcript, const struct step *steps, const struct step *end)
{
    if (!add_run_fold(transcript, steps, end))
        return;
    for (const struct step *step = steps; step < end; step++) {
        if (step->kind == STEP_THOUGHT)
            add_thought(transcript, step->thought);
        else if (step->kind == STEP_CALL)
            transcript_add_call(transcript, step->call);
        else if (step->touch->call == NO_CALL)
            add_lone_edit(transcript, step->touch);
        else if (!transcript_is_open(transcript, PIECE_CALL, step->touch->call, false))
            transcript_add_excerpts(transcript, step->touch->diff);
    }
}

static void add_prompt(const struct transcript *transcript, const struct turn *turn, bool new_day)
{
    const struct session *session = &transcript->history->session;
    rows_add_gap(transcript->rows);
    transcript->rows->target.turn = turn->index;
    aim(transcript, PIECE_HEADING, turn->index, turn->prompt);
    struct line *heading = rows_add(transcript->rows);
    line_add(heading, ROLE_USER, session->parent_id ? "Task" : "You");
    bool this_year = text_equal(time_local(turn->time_ms, "%Y").text, time_local(time_now(), "%Y").text);
    const char *layout = !new_day ? "%H:%M" : this_year ? "%b %d %H:%M" : "%b %d %Y %H:%M";
    if (turn->time_ms)
        line_printf(heading, ROLE_MUTED, " %s", time_local(turn->time_ms, layout).text);
    aim(transcript, PIECE_PROMPT, 0, turn->prompt);
    transcript_add_text(transcript, NULL, ROLE_TEXT, turn->prompt);
}

static void add_answer(const struct transcript *transcript, const struct call *call)
{
    rows_add_gap(transcript->rows);
    aim(transcript, PIECE_PROMPT, call->number + 1, call->answer);
    struct line *heading = rows_add(transcript->rows);
    line_add(heading, ROLE_USER, "You");
    line_printf(heading, ROLE_MUTED, " %s", outline_answer_verb(call));
    transcript_add_text(transcript, NULL, ROLE_TEXT, call->answer);
}

static void add_agent_name(const struct transcript *transcript, const char *reply)
{
    const struct session *session = &transcript->history->session;
    rows_add_gap(transcript->rows);
    aim(transcript, PIECE_REPLY, -1, reply);
    line_add(rows_add(transcript->rows), role_of_agent(session->source) | STYLE_BOLD,
             text_or(session->agent_name, agent_of(text_or(session->source, "")).name));
}

static void add_ending(const struct transcript *transcript, const struct turn *turn)
{
    const char *outcome = outline_turn_outcome(turn, transcript->arena);
    aim(transcript, PIECE_REPLY, -2, outcome);
    transcript_add_text(transcript, NULL, turn->outcome == TURN_FAILED ? ROLE_ERROR : ROLE_WARNING, outcome);
}

static void add_origin(const struct transcript *transcript)
{
    const char *origin = transcript->history->session.handed_off_from;
    if (!origin)
        return;
    struct target before = transcript->rows->target;
    aim(transcript, PIECE_ORIGIN, 0, origin);
    struct line *line = rows_add(transcript->rows);
    line_add(line, ROLE_MUTED, "Handed off from ");
    line_add(line, ROLE_ACCENT, session_short_id(origin, transcript->arena));
    transcript->rows->target = before;
}

static void add_notes(const struct transcript *transcript)
{
    int count = 0;
    LIST_EACH (const struct mark, mark, transcript->history->marks)
        if (mark->kind == MARK_NOTE) {
            aim(transcript, PIECE_NOTE, count++, mark->value);
            add_text_after(transcript, "Note ┃ ", "     ┃ ", ROLE_TAG | STYLE_ITALIC, mark->value);
        }
}

static void add_steps(const struct transcript *transcript, const struct step *step, const struct step *end)
{
    int64_t day = time_local_day(time_now(), 0);
    const char *reply = NULL;
    int blocks = 0;
    for (enum step_kind before = STEP_TURN_END; step < end; before = step++->kind) {
        bool speaks = is_work(step) || step->kind == STEP_REPLY;
        if (speaks && (before == STEP_PROMPT || before == STEP_ANSWER))
            add_agent_name(transcript, reply);
        else if (speaks)
            rows_add_gap(transcript->rows);
        if (is_work(step)) {
            const struct step *first = step;
            while (step + 1 < end && is_work(step + 1))
                step++;
            add_work(transcript, first, step + 1);
        } else if (step->kind == STEP_PROMPT) {
            int64_t day_before = day;
            day = time_local_day(step->turn->time_ms, 0);
            add_prompt(transcript, step->turn, day != day_before);
            reply = step->turn->reply;
            blocks = 0;
        } else if (step->kind == STEP_ANSWER) {
            add_answer(transcript, step->call);
        } else if (step->kind == STEP_REPLY) {
            aim(transcript, PIECE_REPLY, blocks, reply);
            add_markdown(transcript, step->text, 0, PIECE_CODE);
            blocks = transcript->rows->target.item;
        } else if (step->kind == STEP_TURN_END) {
            add_ending(transcript, step->turn);
        } else {
            add_checkpoint(transcript, step->checkpoint);
        }
    }
}

void transcript_lay_out(const struct transcript *transcript)
{
    transcript->rows->target = (struct target){.turn = NO_TURN};
    if (transcript->first <= 0) {
        add_origin(transcript);
        add_notes(transcript);
    }
    struct outline outline;
    outline_init(&outline, transcript->history, transcript->first, transcript->end);
    if (outline.steps.count)
        add_steps(transcript, outline.steps.items, outline.steps.items + outline.steps.count);
    else
        line_add(rows_add(transcript->rows), ROLE_MUTED, "This session has no turns.");
    outline_release(&outline);
}

void transcript_matching_turns(const struct history *history, const struct pattern *pattern, struct numbers *out)
{
    LIST_EACH (const struct turn, turn, history->turns)
        if (transcript_matches(pattern, turn->prompt) || transcript_matches(pattern, turn->reply))
            LIST_ADD(*out, turn->index);
    LIST_EACH (const struct call, call, history->calls)
        if (transcript_call_matches(pattern, call) || transcript_matches(pattern, call->answer))
            LIST_ADD(*out, MAX(call->turn, 0));
    LIST_EACH (const struct thought, thought, history->thoughts)
        if (transcript_matches(pattern, thought->text))
            LIST_ADD(*out, MAX(thought->turn, 0));
    LIST_EACH (const struct touch, touch, history->touches)
        if (transcript_matches(pattern, touch->diff))
            LIST_ADD(*out, MAX(touch->turn, 0));
    LIST_EACH (const struct checkpoint, checkpoint, history->checkpoints)
        for (int section = 0; section < SECTION_COUNT; section++)
            if (transcript_matches(pattern, checkpoint->sections[section]))
                LIST_ADD(*out, MAX(checkpoint->turn, 0));
    LIST_SORT(*out, compare_numbers);
}
