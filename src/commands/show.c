#include "src/command.h"
#include "src/output/output.h"

#include "store/query/sessions.h"
#include "store/record/worktrees.h"
#include "store/report/outline.h"
#include "store/util/json.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

enum {
    LONGEST_LINE = 160
};

static void print_line(enum style style, const char *before, const char *text)
{
    char *line = text_line(text, LONGEST_LINE);
    print_styled(style, "%s%s", before, line);
    free(line);
}

static void print_call(const struct call *call, const struct session *session, struct arena *arena)
{
    print_line(STYLE_MUTED, call->agent ? "    > " : "  > ", call->by_user ? "you ran" : text_or(call->name, "tool"));
    if (call->subject)
        print_line(STYLE_MUTED, "  ", path_shown_in_session(session, outline_call_summary(call, arena)));
    const char *outcome = outline_call_outcome(session, call, arena);
    if (*outcome)
        print_styled(call->status == CALL_FAILED ? STYLE_BAD : STYLE_WARNING, "  (%s)", outcome);
    print_text("\n");
}

/* And the name of the agent, which speaks next. */
static void print_users_words(const char *words, const struct session *session)
{
    print_styled(STYLE_PLAIN, "%s\n\n", words);
    print_line(STYLE_GOOD, "", text_or(session->agent_name, session->source));
    print_text("\n");
}

static void print_step(const struct step *step, const struct session *session, struct arena *arena)
{
    const char *outcome = step->kind == STEP_TURN_END ? outline_turn_outcome(step->turn, arena) : NULL;
    if (step->kind == STEP_PROMPT) {
        print_styled(STYLE_HEADING, "\n%s", session->parent_id ? "Task" : "You");
        print_styled(STYLE_MUTED, "  turn %d%s\n", step->turn->index + 1,
                     step->turn->time_ms ? time_local(step->turn->time_ms, ", %Y-%m-%d %H:%M").text : "");
        print_users_words(step->turn->prompt, session);
    } else if (step->kind == STEP_ANSWER) {
        print_styled(STYLE_HEADING, "\nYou");
        print_styled(STYLE_MUTED, "  %s\n", outline_answer_verb(step->call));
        print_users_words(step->call->answer, session);
    } else if (step->kind == STEP_CALL) {
        print_call(step->call, session, arena);
    } else if (step->kind == STEP_REPLY) {
        print_styled(STYLE_PLAIN, "%s\n", step->text);
    } else if (step->kind == STEP_CHECKPOINT) {
        const char *summary = text_or(step->checkpoint->title, step->checkpoint->sections[SECTION_OVERVIEW]);
        print_line(STYLE_MUTED, text_is_blank(summary) ? "\nCompacted" : "\nCompacted: ", summary);
        print_text("\n");
    } else if (outcome) {
        print_styled(STYLE_BAD, "%s\n", outcome);
    }
}

static void print_session(const struct history *history, const struct file_list *files,
                          const struct session_list *subagents, struct arena *arena)
{
    const struct session *session = &history->session;
    struct facts facts = {0};
    outline_facts(history, arena, &facts);
    print_styled(STYLE_STRONG, "%s\n\n", session->title);
    LIST_EACH (const struct fact, fact, facts) {
        print_styled(STYLE_MUTED, "%-13s", fact->name);
        print_styled(STYLE_PLAIN, " %s\n", fact->value);
    }
    LIST_EACH (const struct session_file, file, *files) {
        print_styled(STYLE_MUTED, "%-13s", file == files->items ? "Files" : "");
        print_line(STYLE_PLAIN, file->edits ? " M " : " R ", path_shown_in_repository(session, file->path));
        print_styled(STYLE_MUTED, "%s\n", file->inferred ? "  (inferred)" : "");
    }
    LIST_EACH (const struct session, subagent, *subagents) {
        print_styled(STYLE_MUTED, "%-13s", subagent == subagents->items ? "Subagents" : "");
        print_line(STYLE_PLAIN, arena_printf(arena, " %s  ", session_short_id(subagent->id, arena)), subagent->title);
        print_text("\n");
    }
    struct outline outline;
    outline_init(&outline, history, 0, session->turn_count);
    LIST_EACH (const struct step, step, outline.steps)
        print_step(step, session, arena);
    outline_release(&outline);
    LIST_RELEASE(facts);
}

static void put_turn_index(struct buf *out, int turn)
{
    if (turn == NO_TURN)
        json_put_text(out, "turn_index", NULL);
    else
        json_put_int(out, "turn_index", turn);
}

static void add_turns(const struct history *history, struct buf *out)
{
    LIST_EACH (const struct turn, turn, history->turns) {
        json_begin_object(out, NULL);
        put_turn_index(out, turn->index);
        json_put_time(out, "timestamp", turn->time_ms);
        json_put_text(out, "user_message", turn->prompt);
        json_put_text(out, "assistant_response", turn->reply);
        json_put_text(out, "outcome", TURN_OUTCOME_NAMES[turn->outcome]);
        json_end_object(out);
    }
}

static void add_calls(const struct history *history, struct buf *out)
{
    LIST_EACH (const struct call, call, history->calls) {
        json_begin_object(out, NULL);
        put_turn_index(out, call->turn);
        json_put_text(out, "name", call->name);
        json_put_text(out, "subject", call->subject);
        json_put_text(out, "status", CALL_STATUS_NAMES[call->status]);
        json_put_text(out, "user_answer", call->answer);
        json_end_object(out);
    }
}

static void add_refs(const struct history *history, struct buf *out)
{
    LIST_EACH (const struct ref, ref, history->refs) {
        json_begin_object(out, NULL);
        json_put_text(out, "ref_type", REF_TYPE_NAMES[ref->type]);
        json_put_text(out, "ref_value", ref->value);
        json_put_text(out, "url", ref->url);
        put_turn_index(out, ref->turn);
        json_end_object(out);
    }
}

static void add_files(const struct file_list *files, struct buf *out)
{
    LIST_EACH (const struct session_file, file, *files) {
        json_begin_object(out, NULL);
        json_put_text(out, "file_path", file->path);
        json_put_int(out, "reads", file->reads);
        json_put_int(out, "edits", file->edits);
        json_put_bool(out, "inferred", file->inferred);
        json_end_object(out);
    }
}

/* Takes the items that were added to `items`. */
static void row_array(struct row_writer *rows, const char *name, struct buf *items)
{
    char *array = xformat("[%s]", buf_text(items));
    row_json(rows, name, array);
    free(array);
    buf_release(items);
}

static void row_marks(struct row_writer *rows, const char *name, const struct history *history, enum mark_kind kind)
{
    struct buf items = {0};
    LIST_EACH (const struct mark, mark, history->marks)
        if (mark->kind == (int)kind)
            json_put_text(&items, NULL, mark->value);
    row_array(rows, name, &items);
}

static void print_json(const struct history *history, const struct file_list *files,
                       const struct session_list *subagents)
{
    struct row_writer rows = rows_begin(FORMAT_JSON);
    struct buf items = {0};
    row_session_columns(&rows, &history->session);
    add_turns(history, &items);
    row_array(&rows, "conversation", &items);
    add_calls(history, &items);
    row_array(&rows, "tool_calls", &items);
    add_files(files, &items);
    row_array(&rows, "files", &items);
    add_refs(history, &items);
    row_array(&rows, "refs", &items);
    LIST_EACH (const struct session, subagent, *subagents)
        json_put_text(&items, NULL, subagent->id);
    row_array(&rows, "subagents", &items);
    row_marks(&rows, "tags", history, MARK_TAG);
    row_marks(&rows, "notes", history, MARK_NOTE);
    row_end(&rows);
    rows_end(&rows);
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct query *query = invocation->query;
    struct history history;
    struct file_list files = {0};
    struct session_list subagents = {0};
    unsigned parts = PART_TURNS | PART_CALLS | PART_REFS | PART_CHECKPOINTS | PART_MARKS;
    query_hold(query);
    bool ok = query_history(query, invocation->operands.items[0], parts, &history, err) &&
              query_files(query, &history.session, &files, err) &&
              query_subagents(query, history.session.id, &subagents, err);
    query_let_go(query);
    if (ok && invocation->format == FORMAT_JSON)
        print_json(&history, &files, &subagents);
    else if (ok)
        print_session(&history, &files, &subagents, &invocation->arena);
    session_list_release(&subagents);
    file_list_release(&files);
    history_release(&history);
    return ok;
}

const struct command show_command = {
    .name = "show",
    .operands = "ID",
    .summary = "Read one session",
    .details = "An ID may be any unique prefix. Tool calls take a line each; the browser opens them whole.",
    .flags = READS_HISTORY | PRINTS_JSON,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
