#include "store/live/wording.h"
#include "store/ops/report.h"
#include "store/ops/rows.h"
#include "store/report/markdown.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    PROJECT_CELLS = 24,
    TITLE_CELLS = 60,
    DETAIL_CELLS = 100
};

static int64_t known(int64_t number)
{
    return number > 0 ? number : UNKNOWN;
}

static void add_rows(struct row_writer *rows, const struct roll_call *roll)
{
    LIST_EACH (const struct attendee, attendee, roll->running) {
        const struct life *life = &attendee->life;
        row_text(rows, "session_id", life->id);
        row_text(rows, "source", life->source);
        row_text(rows, "state", LIFE_STATE_NAMES[life->state]);
        row_bool(rows, "guessed", life->guessed);
        row_text(rows, "detail", life->detail);
        row_time(rows, "since", life->since_ms);
        row_text(rows, "title", attendee->session.title);
        row_text(rows, "repository", attendee->session.repository);
        row_int(rows, "pid", life->pid);
        row_text(rows, "pane", attendee->pane.id);
        row_count(rows, "context_tokens", known(life->context_tokens));
        row_count(rows, "context_window", known(life->context_window));
        row_time(rows, "until", life->until_ms);
        row_text(rows, "branch", attendee->session.branch);
        row_text(rows, "cwd", attendee->session.cwd);
        row_text(rows, "terminal", attendee->terminal);
        row_bool(rows, "pid_guessed", life->pid_guessed);
        row_end(rows);
    }
}

static const char *clipped(struct answer *answer, const char *text, int cells, bool padded)
{
    struct buf out = {0};
    int used = text_add_clipped(&out, text, cells);
    buf_repeat(&out, " ", padded ? cells - used : 0);
    return arena_take(&answer->arena, &out);
}

static enum style style_of(enum life_state state)
{
    if (life_is_waiting(state))
        return STYLE_WARNING;
    if (state == LIFE_LIMITED)
        return STYLE_BAD;
    return state == LIFE_WORKING ? STYLE_GOOD : STYLE_MUTED;
}

static void add_listing(struct answer *answer, const struct attendees *attendees, int64_t now_ms)
{
    int project_cells = 0;
    LIST_EACH (const struct attendee, attendee, *attendees) {
        const char *project = attendee_project(attendee);
        project_cells = MIN(MAX(project_cells, text_width(project, strlen(project))), PROJECT_CELLS);
    }
    LIST_EACH (const struct attendee, attendee, *attendees) {
        const struct life *life = &attendee->life;
        answer_add_styled(answer, style_of(life->state), "%-11s", life_label(life).text);
        answer_add_styled(answer, STYLE_MUTED, " %3s  %s ", life_duration(life, now_ms).text,
                          session_short_id(life->id, &answer->arena));
        buf_printf(&answer->text, " %-7s  %s  ", agent_of(life->source).badge,
                   clipped(answer, attendee_project(attendee), project_cells, true));
        answer_add_styled(answer, STYLE_STRONG, "%s", clipped(answer, attendee_title(attendee), TITLE_CELLS, false));
        if (attendee->pane.id || life->detached)
            answer_add_styled(answer, STYLE_MUTED, "  %s", life->detached ? "detached" : attendee->pane.id);
        buf_putc(&answer->text, '\n');

        struct buf more = {0};
        buf_puts(&more, life_until(life, now_ms).text);
        if (life->detail)
            buf_join(&more, " · ", clipped(answer, life->detail, DETAIL_CELLS, false));
        if (more.length)
            buf_printf(&answer->text, "%17s%s\n", "", more.data);
        buf_release(&more);
    }
}

static void add_report(struct answer *answer, const struct roll_call *roll, int64_t now_ms)
{
    if (!roll->running.count)
        buf_puts(&answer->text, "No agent is running.\n");
    add_listing(answer, &roll->running, now_ms);
    if (!roll->cut_off.count)
        return;
    answer_add_styled(answer, STYLE_MUTED, "\nRunning at a crash or reboot. To carry on: daybook resume ID\n");
    add_listing(answer, &roll->cut_off, now_ms);
}

static void add_markdown(struct buf *out, const struct roll_call *roll, int64_t now_ms)
{
    if (!roll->running.count)
        buf_puts(out, "No agent is running.\n");
    LIST_EACH (const struct attendee, attendee, roll->running) {
        const struct life *life = &attendee->life;
        buf_printf(out, "- **%s**%s", LIFE_STATE_NAMES[life->state], life->guessed ? " (a guess)" : "");
        if (life->since_ms)
            buf_printf(out, " for %s", life_duration(life, now_ms).text);
        if (life->until_ms)
            buf_printf(out, ", until %s", time_iso(life->until_ms).text);
        buf_puts(out, ": ");
        markdown_add_text(out, attendee_title(attendee), SIZE_MAX);
        buf_printf(out, "\n  %s · ", life->source);
        markdown_add_code(out, life->id, SIZE_MAX);
        if (*attendee_project(attendee)) {
            buf_puts(out, " · ");
            markdown_add_text(out, attendee_project(attendee), SIZE_MAX);
        }
        buf_puts(out, " · ");
        attendee_add_place(out, attendee);
        if (life->context_tokens > 0)
            buf_printf(out, " · %s tokens of context", number_short(life->context_tokens).text);
        if (life->detail) {
            buf_puts(out, "\n  ");
            markdown_add_code(out, life->detail, SIZE_MAX);
        }
        buf_putc(out, '\n');
    }
}

static bool answer_status(const struct question *question, struct answer *answer, struct error *err)
{
    bool as_line = question_argument(question, "line");
    if (as_line && answer->rows)
        return error_set(err, ERROR_USAGE, "--line and --json do not go together");
    bool as_listing = !as_line && !answer->rows && !question->by_agent;
    struct roll_call roll;
    bool ok = roll_call_take(question->query, as_listing ? ROLL_CALL_CUT_OFF : 0, &roll, err);
    if (ok && answer->rows) {
        add_rows(answer->rows, &roll);
    } else if (ok && as_line) {
        /* It holds no history, since tmux and shells would expand what they find in it. */
        head_count_add(&answer->text, roll_call_count(&roll));
        buf_puts(&answer->text, roll.running.count ? "\n" : "");
    } else if (ok && as_listing) {
        add_report(answer, &roll, question->now_ms);
    } else if (ok) {
        add_markdown(&answer->text, &roll, question->now_ms);
    }
    roll_call_release(&roll);
    return ok;
}

static const struct parameter PARAMETERS[] = {
    {.name = "line", .help = "One line of counts, for a status bar or a prompt", .flags = PARAMETER_FOR_PERSONS},
    {0},
};

const struct report status_report = {
    .name = "status",
    .summary = "Show which agents are running, and which of them wait for you",
    .details =
        "A running session is in one of the states permission, question, limited, working and idle. A guess has "
        "a question mark. The states come from the clients' processes, locks and logs, so the index is not "
        "refreshed. With nothing running, --line prints nothing.",
    .parameters = PARAMETERS,
    .flags = REPORT_HAS_JSON | REPORT_SKIPS_REFRESH,
    .tool.title = "Running agents",
    .tool.description =
        "Which of the user's coding agents are running on this machine right now, and whether each "
        "waits for a permission or an answer, is limited, works or is idle. It may list you too.",
    .answer = answer_status,
};
