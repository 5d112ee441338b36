/* A tool call in a transcript: one line with its outcome, or its whole input, diffs and output. */
#include "store/record/worktrees.h"
#include "store/report/outline.h"
#include "store/util/json.h"
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/views/session/transcript.h"

#include <string.h>

#define MARGIN "  │ "

bool transcript_call_matches(const struct pattern *pattern, const struct call *call)
{
    return transcript_matches(pattern, call->subject) || transcript_matches(pattern, call->output);
}

static void add_argument(struct buf *out, const char *name, const cJSON *value)
{
    /* Such as the steps of a plan, which read better on a line each. */
    if (name && cJSON_IsArray(value) && cJSON_IsObject(value->child)) {
        buf_printf(out, "%s:\n", name);
        for (const cJSON *element = value->child; element; element = element->next) {
            buf_puts(out, "  ");
            add_argument(out, NULL, element);
        }
        return;
    }
    bool is_text = cJSON_IsString(value);
    if (name)
        buf_printf(out, is_text && strchr(value->valuestring, '\n') ? "%s:\n" : "%s: ", name);
    struct buf json = {0};
    if (!is_text)
        json_put_value(&json, NULL, value, SIZE_MAX);
    buf_puts(out, is_text ? value->valuestring : buf_text(&json));
    buf_puts(out, text_ends_with(buf_text(out), "\n") ? "" : "\n");
    buf_release(&json);
}

/* A line for each argument, with strings as text and not as JSON. */
static void add_arguments(struct buf *out, const struct call *call)
{
    cJSON *arguments = call->arguments ? json_parse(call->arguments, NULL) : NULL;
    const cJSON *member;
    if (cJSON_IsObject(arguments))
        cJSON_ArrayForEach (member, arguments)
            add_argument(out, member->string, member);
    else if (arguments)
        add_argument(out, NULL, arguments);
    else
        buf_puts(out, text_or(call->arguments, call->subject));
    cJSON_Delete(arguments);
}

static bool is_diff_of(const struct touch *touch, const struct call *call)
{
    return touch->call == call->number && !text_is_blank(touch->diff);
}

void transcript_call_text(const struct history *whole, struct buf *out)
{
    struct buf text = {0};
    LIST_EACH (const struct call, call, whole->calls) {
        buf_printf(&text, "%s\n\n", text_or(call->name, "tool"));
        add_arguments(&text, call);
        LIST_EACH (const struct touch, touch, whole->touches)
            if (is_diff_of(touch, call))
                buf_printf(&text, "\n%s\n%s\n", touch->path, touch->diff);
        buf_printf(&text, "\n%s\n", text_or(call->output, ""));
    }
    text_add_clean(out, buf_text(&text), text.length);
    buf_release(&text);
}

static const char *outcome_of(const struct transcript *transcript, const struct call *call)
{
    if (call->status == CALL_FAILED && call->exit_code)
        return arena_printf(transcript->arena, "exit %d", call->exit_code);
    if (call->status == CALL_PENDING && transcript->is_running &&
        call->turn + 1 >= transcript->history->session.turn_count)
        return "pending";
    return outline_call_outcome(&transcript->history->session, call, transcript->arena);
}

static void add_summary(const struct transcript *transcript, const struct call *call, bool open)
{
    static const struct {
        const char *symbol;
        enum role role;
    } STATUSES[] = {[CALL_PENDING] = {"○ ", ROLE_MUTED},
                    [CALL_OK] = {"✓ ", ROLE_GOOD},
                    [CALL_FAILED] = {"✗ ", ROLE_ERROR},
                    [CALL_DENIED] = {"⊘ ", ROLE_WARNING},
                    [CALL_INTERRUPTED] = {"○ ", ROLE_WARNING}};
    size_t status = (size_t)call->status < COUNT_OF(STATUSES) ? (size_t)call->status : CALL_PENDING;
    struct line *line = rows_add(transcript->rows), outcome = {0};
    line_add(&outcome, STATUSES[status].role, outcome_of(transcript, call));
    line_add(line, ROLE_MUTED, open ? "▾ " : "▸ ");
    line_add(line, STATUSES[status].role, STATUSES[status].symbol);
    if (call->agent)
        line_add(line, ROLE_MUTED, "↳ ");
    line_add_clipped(line, ROLE_ACCENT, call->by_user ? "you ran" : text_or(call->name, "tool"), transcript->width / 2);
    line_add(line, ROLE_TEXT, " ");
    line_add_clipped(line, ROLE_MUTED,
                     path_shown_in_session(&transcript->history->session,
                                           text_or(outline_call_summary(call, transcript->arena), "")),
                     transcript->width - line->cells - outcome.cells - (outcome.cells > 0));
    line_highlight(line, transcript->pattern);
    line_justify(line, &outcome, transcript->width);
}

static void add_divider(const struct transcript *transcript, const char *label)
{
    struct line *line = rows_add(transcript->rows);
    line_add(line, ROLE_BORDER, "  ├ ");
    line_add_clipped(line, ROLE_TITLE, label, transcript->width - line->cells);
}

static void add_whole(const struct transcript *transcript, const struct history *history, const struct call *call)
{
    struct target *target = &transcript->rows->target;
    target->kind = PIECE_OUTPUT;
    bool has_diff = false;
    LIST_EACH (const struct touch, touch, history->touches)
        if (is_diff_of(touch, call)) {
            has_diff = true;
            target->text = touch->diff;
            add_divider(transcript, path_shown_in_session(&transcript->history->session, touch->path));
            transcript_add_text(transcript, MARGIN, TRANSCRIPT_DIFF, touch->diff);
        }
    struct buf arguments = {0};
    add_arguments(&arguments, call);
    target->text = arena_take(transcript->arena, &arguments);
    if (has_diff && *target->text)
        add_divider(transcript, "input");
    transcript_add_text(transcript, MARGIN, has_diff ? ROLE_MUTED : ROLE_CODE, target->text);
    target->text = call->output;
    if (call->output || call->output_size > 0)
        add_divider(transcript, "output");
    if (!call->output && call->output_size > 0)
        transcript_add_text(transcript, MARGIN, ROLE_MUTED,
                            arena_printf(transcript->arena, "%s, not kept", number_bytes(call->output_size).text));
    transcript_add_text(transcript, MARGIN, ROLE_TEXT, call->output);
}

void transcript_add_call(const struct transcript *transcript, const struct call *call)
{
    struct target *target = &transcript->rows->target;
    *target = (struct target){NULL, target->turn, PIECE_CALL, call->number, text_or(call->subject, call->arguments)};
    bool open = transcript_is_open(transcript, PIECE_CALL, call->number, false);
    add_summary(transcript, call, open);
    if (!open) {
        if (!line_has_match(&LIST_LAST(*transcript->rows)->line))
            transcript_add_excerpts(transcript, call->subject);
        if (!transcript_matches(transcript->pattern, call->answer)) /* which the output quotes */
            transcript_add_excerpts(transcript, call->output);
        return;
    }
    if (call->kind == CALL_PLAN && !text_is_blank(call->subject)) {
        transcript_add_text(transcript, MARGIN, ROLE_TEXT, call->subject);
        add_divider(transcript, "input");
    }
    struct error err = {0};
    const struct history *whole = transcript->load_call ? transcript->load_call(transcript->context, call, &err) : NULL;
    if (whole && whole->calls.count)
        add_whole(transcript, whole, &whole->calls.items[0]);
    else
        add_whole(transcript, transcript->history, call);
    if (err.kind)
        transcript_add_text(transcript, MARGIN, ROLE_WARNING,
                            arena_printf(transcript->arena, "Only what the index keeps is shown: %s", err.message));
}
