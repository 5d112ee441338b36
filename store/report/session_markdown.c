#include "store/report/session_markdown.h"

#include "store/record/worktrees.h"
#include "store/report/markdown.h"
#include "store/report/markdown_prose.h"
#include "store/report/outline.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <limits.h>
#include <string.h>

enum {
    LONGEST_SUBJECT = 200
};

struct document {
    struct buf *out;
    const struct session *session;
    bool inert, details;
    int first_number;
    bool in_list, agent_is_named;
    struct arena arena;
};

static void add_words(struct document *document, const char *text)
{
    if (document->inert)
        markdown_add_text(document->out, text, SIZE_MAX);
    else
        text_add_line(document->out, text, SIZE_MAX);
}

static void add_text(struct document *document, const char *text, bool is_markdown)
{
    if (document->inert && is_markdown) {
        markdown_add_prose(document->out, text);
    } else if (document->inert) {
        markdown_add_fenced(document->out, "", "text", text);
    } else {
        text_add_clean(document->out, text, strlen(text_or(text, "")));
        buf_puts(document->out, text_ends_with(text, "\n") ? "" : "\n");
    }
}

/* Leaves a blank line, except between the items of a list. */
static void begin_block(struct document *document, bool is_item)
{
    buf_puts(document->out, is_item && document->in_list ? "" : "\n");
    buf_puts(document->out, is_item ? "- " : "");
    document->in_list = is_item;
}

static void begin_agent_block(struct document *document, bool is_item)
{
    if (!document->agent_is_named) {
        begin_block(document, false);
        buf_puts(document->out, "**");
        add_words(document, text_or(document->session->agent_name, "Agent"));
        buf_puts(document->out, "**\n");
    }
    document->agent_is_named = true;
    begin_block(document, is_item);
}

static void add_prompt(struct document *document, const struct turn *turn)
{
    begin_block(document, false);
    buf_printf(document->out, "## Turn %d\n\n**You**%s%s\n\n", turn->index + document->first_number,
               turn->time_ms ? ", " : "", turn->time_ms ? time_local(turn->time_ms, "%Y-%m-%d %H:%M").text : "");
    add_text(document, turn->prompt, false);
    document->agent_is_named = false;
}

static void add_call(struct document *document, const struct call *call)
{
    begin_agent_block(document, true);
    add_words(document, text_or(call->name, "tool"));
    bool is_long = call->subject && (strchr(call->subject, '\n') || strlen(call->subject) > LONGEST_SUBJECT);
    if (!text_is_blank(call->subject) && !(is_long && document->details)) {
        buf_putc(document->out, ' ');
        markdown_add_code(document->out, path_shown_in_session(document->session, call->subject), LONGEST_SUBJECT);
    }
    const char *outcome = outline_call_outcome(document->session, call, &document->arena);
    buf_printf(document->out, *outcome ? " (%s)\n" : "%s\n", outcome);
    if (document->details && is_long)
        markdown_add_fenced(document->out, "  ", call->kind == CALL_SHELL ? "sh" : "text", call->subject);
    if (document->details && !text_is_blank(call->output))
        markdown_add_fenced(document->out, "  ", "text", call->output);
}

static void add_answer(struct document *document, const struct call *call)
{
    begin_block(document, false);
    buf_printf(document->out, "**You** %s\n\n", outline_answer_verb(call));
    add_text(document, call->answer, false);
    document->agent_is_named = false;
}

static void add_edit(struct document *document, const struct touch *touch)
{
    bool has_diff = document->details && !text_is_blank(touch->diff);
    if (!has_diff && touch->call != NO_CALL && !(touch->inferred && document->details))
        return;
    begin_agent_block(document, true);
    buf_printf(document->out, "%s ", TOUCH_KIND_NAMES[touch->kind]);
    markdown_add_code(document->out, path_shown_in_session(document->session, touch->path), SIZE_MAX);
    buf_puts(document->out, touch->inferred ? " (inferred)\n" : "\n");
    if (has_diff)
        markdown_add_fenced(document->out, "  ", "diff", touch->diff);
}

static void add_checkpoint(struct document *document, const struct checkpoint *checkpoint)
{
    begin_block(document, false);
    buf_printf(document->out, "### Checkpoint %d%s", checkpoint->number, checkpoint->title ? ": " : "");
    add_words(document, checkpoint->title);
    buf_putc(document->out, '\n');
    for (enum checkpoint_section section = 0; section < SECTION_COUNT; section++)
        if (!text_is_blank(checkpoint->sections[section])) {
            buf_printf(document->out, "\n**%s**\n\n", outline_section_title(section));
            add_text(document, checkpoint->sections[section], true);
        }
}

static void add_remark(struct document *document, const char *label, const char *text)
{
    if (!text)
        return;
    begin_agent_block(document, false);
    buf_printf(document->out, "> %s", label);
    add_words(document, text);
    buf_putc(document->out, '\n');
}

static void add_step(struct document *document, const struct step *step)
{
    switch (step->kind) {
    case STEP_PROMPT:
        add_prompt(document, step->turn);
        break;
    case STEP_THOUGHT:
        add_remark(document, "Reasoning: ", step->thought->text);
        break;
    case STEP_CALL:
        add_call(document, step->call);
        break;
    case STEP_EDIT:
        add_edit(document, step->touch);
        break;
    case STEP_ANSWER:
        add_answer(document, step->call);
        break;
    case STEP_REPLY:
        /* An indented reply would become part of the list, where its code is no longer code. */
        buf_puts(document->out, document->inert && document->in_list && strchr(" \t", *step->text) ? "\n---\n" : "");
        begin_agent_block(document, false);
        add_text(document, step->text, true);
        break;
    case STEP_TURN_END:
        add_remark(document, "", outline_turn_outcome(step->turn, &document->arena));
        break;
    case STEP_CHECKPOINT:
        add_checkpoint(document, step->checkpoint);
        break;
    }
}

static struct document document_of(const struct history *history, unsigned flags, struct buf *out)
{
    return (struct document){.out = out,
                             .session = &history->session,
                             .inert = flags & MARKDOWN_INERT,
                             .details = flags & MARKDOWN_DETAILS,
                             .first_number = flags & MARKDOWN_COUNT_FROM_ONE ? 1 : 0};
}

void session_markdown_head(const struct history *history, unsigned flags, struct buf *out)
{
    struct document document = document_of(history, flags, out);
    struct facts facts = {0};
    outline_facts(history, &document.arena, &facts);
    buf_puts(out, "# ");
    add_words(&document, text_or(history->session.title, history->session.id));
    buf_puts(out, "\n\n");
    LIST_EACH (const struct fact, fact, facts) {
        buf_printf(out, "- %s: ", fact->name);
        add_words(&document, fact->value);
        buf_putc(out, '\n');
    }
    LIST_RELEASE(facts);
    arena_release(&document.arena);
}

void session_markdown_turns(const struct history *history, int first, int end, unsigned flags, struct buf *out)
{
    struct document document = document_of(history, flags, out);
    struct outline outline;
    outline_init(&outline, history, first, end);
    LIST_EACH (const struct step, step, outline.steps)
        if (!document.details || !outline_diff_says_all(&outline, step))
            add_step(&document, step);
    outline_release(&outline);
    arena_release(&document.arena);
}

void session_markdown(const struct history *history, unsigned flags, struct buf *out)
{
    session_markdown_head(history, flags, out);
    session_markdown_turns(history, 0, INT_MAX, flags, out);
}
