#include "ui/views/now/now_rows.h"

#include "store/live/wording.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "ui/widgets/badges.h"
#include "ui/widgets/life_mark.h"

enum {
    STATE_CELLS = 18,
    INDENT = 2,
    FILL_CELLS = 10,
    WIDTH_FOR_COLUMNS = 110, /* from here on, a session's further rows start below its title */
    WIDTH_FOR_FILL_BAR = 70,
    NEARLY_FULL_PERCENT = 80
};

static struct line *begin_session(struct rows *rows, const struct now_page *page, const struct session *session)
{
    rows->target = (struct target){.text = arena_strdup(page->arena, session->id), .turn = NO_TURN};
    rows->target.session_id = session->key ? rows->target.text : NULL;
    rows->rest = REST_HERE;
    return rows_add(rows);
}

static struct line *go_on(struct rows *rows, const struct now_page *page)
{
    rows->rest = REST_ABOVE;
    struct line *line = rows_add(rows);
    line_pad(line, page->width >= WIDTH_FOR_COLUMNS ? STATE_CELLS : INDENT);
    return line;
}

static void add_title(struct line *line, unsigned style, const char *title, struct line *right, int width)
{
    line_add(line, ROLE_TEXT, " ");
    line_pad(line, STATE_CELLS);
    if (line->cells + right->cells > width * 3 / 4)
        line_release(right);
    line_add_clipped(line, style, title, width - line->cells - right->cells - 1);
    line_justify(line, right, width);
}

static void add_state(struct line *line, const struct life *life, int64_t now_ms)
{
    life_add_mark(line, life);
    line_printf(line, ROLE_MUTED, " %s", life_duration(life, now_ms).text);
}

static void add_context(struct line *line, const struct life *life, int width)
{
    if (life->context_tokens <= 0)
        return;
    line_add_fact(line, ROLE_MUTED, "context ");
    if (life->context_window <= 0) {
        line_add(line, ROLE_TEXT, number_short(life->context_tokens).text);
        return;
    }
    double fraction = MIN((double)life->context_tokens / (double)life->context_window, 1);
    int percent = (int)(fraction * 100 + 0.5), filled = (percent * FILL_CELLS + 50) / 100;
    bool nearly_full = percent >= NEARLY_FULL_PERCENT;
    if (width >= WIDTH_FOR_FILL_BAR) {
        line_repeat(line, nearly_full ? ROLE_WARNING : ROLE_CHART, "━", filled);
        line_repeat(line, ROLE_BORDER, "─", FILL_CELLS - filled);
        line_add(line, ROLE_TEXT, " ");
    }
    line_printf(line, nearly_full ? ROLE_WARNING : ROLE_TEXT, "%2d%%", percent);
    line_printf(line, ROLE_MUTED, " of %4s", number_short(life->context_window).text);
}

static void add_facts(struct line *line, const struct attendee *attendee, const struct session_progress *progress,
                      int width)
{
    struct line left = {0}, right = {0};
    line_add_fact(&left, ROLE_REPOSITORY, attendee_project(attendee));
    line_add_fact(&left, ROLE_BRANCH, attendee->session.branch);
    if (progress && (progress->cost.billed || progress->cost.estimated))
        line_add_fact(&right, ROLE_COST, cost_sum_text(&progress->cost).text);
    else if (progress && progress->cost.unpriced)
        line_add_fact(&right, ROLE_MUTED, "cost unknown");
    add_context(&right, &attendee->life, width);
    line_clip(&left, MAX(width - line->cells - right.cells - 1, 0));
    line_append(line, &left);
    line_release(&left);
    line_justify(line, &right, width);
}

static void add_detail(struct rows *rows, const struct now_page *page, const struct life *life)
{
    struct short_text until = life_until(life, page->now_ms);
    if (!life->detail && !*until.text)
        return;
    struct line *line = go_on(rows, page);
    unsigned style = life_is_waiting(life->state) ? ROLE_WARNING : ROLE_ACCENT;
    if (life->state == LIFE_LIMITED || life->state == LIFE_IDLE)
        style = ROLE_ERROR;
    line_add(line, ROLE_MUTED, "▸ ");
    if (*until.text)
        line_printf(line, style | STYLE_BOLD, "%s%s", until.text, life->detail ? ": " : "");
    line_add_clipped(line, style, life->detail, page->width - line->cells);
}

static void add_attendee(struct rows *rows, const struct now_page *page, const struct attendee *attendee)
{
    const struct life *life = &attendee->life;
    const struct session_progress *progress = now_progress(page->facts, life->id);
    struct line where = {0};
    session_add_badges(&where, life->source, NULL, false);
    line_add_fact(&where, ROLE_MUTED, life->detached ? "detached" : text_or(attendee->pane.id, attendee->terminal));
    line_add(&where, ROLE_MUTED, life->pid_guessed ? "?" : "");

    rows_add_gap(rows);
    struct line *line = begin_session(rows, page, &attendee->session);
    add_state(line, life, page->now_ms);
    add_title(line, ROLE_TEXT | STYLE_BOLD, attendee_title(attendee), &where, page->width);
    add_facts(go_on(rows, page), attendee, progress, page->width);
    if (progress && progress->last_words) {
        line = go_on(rows, page);
        line_add_clipped(line, ROLE_TEXT, progress->last_words, page->width - line->cells);
    } else if (progress && attendee->session.turn_count > 1 && !text_is_blank(progress->prompt)) {
        /* An earlier turn's reply would pass for the reason of what it asks now. */
        line = go_on(rows, page);
        line_add(line, ROLE_MUTED, "You: ");
        line_add_clipped(line, ROLE_TEXT, progress->prompt, page->width - line->cells);
    }
    add_detail(rows, page, life);
}

void now_add_running(struct rows *rows, const struct now_page *page)
{
    LIST_EACH (const struct attendee, attendee, page->roll->running)
        add_attendee(rows, page, attendee);
}

static void end_brief(struct line *line, const struct session *session, int width)
{
    struct line right = {0};
    line_add_fact(&right, ROLE_REPOSITORY, text_or(session->repository, path_name(text_or(session->cwd, ""))));
    line_add(&right, ROLE_MUTED, right.cells ? " · " : "");
    session_add_badges(&right, session->source, session->device, false);
    add_title(line, ROLE_TEXT, session->title, &right, width);
}

void now_add_active(struct rows *rows, const struct now_page *page)
{
    bool has_heading = false;
    LIST_EACH (const struct session, session, page->facts->recent) {
        if (!roll_call_is_active(page->roll, session, page->now_ms))
            continue;
        if (!has_heading)
            rows_add_heading(rows, "May be running");
        has_heading = true;
        struct line *line = begin_session(rows, page, session);
        life_add_activity(line, session->updated_ms, page->now_ms);
        end_brief(line, session, page->width);
    }
}

void now_add_cut_off(struct rows *rows, const struct now_page *page, const char *resume_key)
{
    if (!page->roll->cut_off.count)
        return;
    rows_add_heading(rows, "Running at a crash or reboot");
    line_printf(&LIST_LAST(*rows)->line, ROLE_MUTED, "  %s resumes one", resume_key);
    LIST_EACH (const struct attendee, attendee, page->roll->cut_off) {
        struct line *line = begin_session(rows, page, &attendee->session);
        add_state(line, &attendee->life, page->now_ms);
        end_brief(line, &attendee->session, page->width);
    }
}
