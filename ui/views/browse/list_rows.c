/* How the session list's rows look. */
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "ui/views/browse/list_pane.h"
#include "ui/widgets/badges.h"
#include "ui/widgets/life_mark.h"

#include <string.h>

enum {
    AGE_CELLS = 3,
    SHORTEST_TITLE = 10,
    SHORT_REPOSITORY = 7,
    BADGE_CELLS = 8,
    WIDTH_FOR_MORE = 48
};

static void add_group(const struct listing *listing, const struct list_entry *entry, int width, struct line *line)
{
    struct line count = {0};
    line_add(line, ROLE_MUTED, entry->folded ? "▸ " : "▾ ");
    line_add(line, ROLE_REPOSITORY, text_or(entry->group->repository, "Other"));
    line_add(&count, ROLE_MUTED, number_grouped((int64_t)listing_group_size(listing, entry->group)).text);
    line_justify(line, &count, width);
}

static void add_running_heading(const struct listing *listing, int width, struct line *line)
{
    struct line count = {0};
    line_add(line, ROLE_TITLE, "  Running");
    line_add(&count, ROLE_MUTED, number_grouped((int64_t)listing->pinned.count).text);
    line_justify(line, &count, width);
}

/* Adds its state if it runs, and else its age. */
static void add_age(const struct list_pane *list, const struct session_row *session, struct line *line)
{
    int64_t now = time_now(), age = now - session->updated_ms;
    const struct roll_call *roll = view_roll_call(list->view);
    const struct attendee *attendee = roll_call_find(roll, session->id);
    struct session facts = {.id = session->id,
                            .source = session->source,
                            .device = session->device,
                            .updated_ms = session->updated_ms,
                            .archived = session->archived};
    if (attendee)
        life_add_mark(line, &attendee->life);
    else if (roll_call_is_active(roll, &facts, now))
        life_add_activity(line, session->updated_ms, now);
    else
        line_add_column(line, ROLE_MUTED, time_age(session->updated_ms, now).text, -AGE_CELLS);
    if (age < DAY_MS)
        view_redraw_in(list->view, (int)((age < HOUR_MS ? 1 : 10) * MINUTE_MS));
}

/* Without its owner, where room is short. */
static void add_repository(const struct session_row *session, int cells, struct line *line)
{
    const char *name = text_or(session->repository, "Other");
    if (text_width(name, strlen(name)) > cells)
        name = path_name(name);
    line_add_clipped(line, ROLE_REPOSITORY, name, cells);
}

/* What a second row would say, where there is none or a snippet takes it. */
static void add_brief_facts(const struct listing *listing, const struct list_entry *entry, int width, struct line *line)
{
    const struct session_row *session = entry->session;
    bool one_line = listing->style.one_line, roomy = width >= WIDTH_FOR_MORE;
    if (one_line && entry->folded)
        line_printf(line, ROLE_MUTED, "▸%d ", entry->folded);
    if (!entry->group) {
        int cells = roomy ? width / 5 : SHORT_REPOSITORY, end = line->cells + cells;
        add_repository(session, cells, line);
        line_pad(line, end + 1);
    }
    if (roomy || (entry->group && !one_line)) {
        int end = line->cells + (roomy ? BADGE_CELLS : 0);
        session_add_badges(line, session->source, session->device, session->archived && roomy);
        line_pad(line, end);
        line_add(line, ROLE_TEXT, " ");
    }
}

static void add_title(const struct list_pane *list, const struct list_entry *entry, int width, struct line *line)
{
    const struct listing *listing = list->listing;
    const struct session_row *session = entry->session;
    struct line right = {0};
    if (entry->kind == ENTRY_SESSION && (listing->has_snippets || listing->style.one_line))
        add_brief_facts(listing, entry, width, &right);
    add_age(list, session, &right);
    if (right.cells + SHORTEST_TITLE > width)
        line_release(&right);
    line_add(line, ROLE_WARNING, session->starred ? "★ " : "  ");
    if (entry->kind == ENTRY_SUBAGENT)
        line_add(line, ROLE_MUTED, session->next_subagent ? "├ " : "╰ ");
    else if (session->is_subagent)
        line_add(line, ROLE_MUTED, "↳ ");
    line_add_clipped(line, ROLE_TEXT, session->title, width - line->cells - right.cells - 1);
    line_highlight(line, search_hit_pattern(&listing->result, session));
    line_justify(line, &right, width);
}

static void add_facts(const struct list_entry *entry, int width, struct line *line)
{
    const struct session_row *session = entry->session;
    struct line rest = {0};
    line_printf(&rest, ROLE_MUTED, " · %s", number_of(session->turn_count, "turn").text);
    if (entry->folded)
        line_printf(&rest, ROLE_MUTED, width >= WIDTH_FOR_MORE ? " ▸ %d nested" : " ▸%d", entry->folded);
    if (!entry->group) {
        add_repository(session, width / 3, line);
        line_add(line, ROLE_MUTED, " · ");
    }
    session_add_badges(line, session->source, session->device, session->archived);
    int room = width - line->cells - rest.cells - 3;
    if (session->branch && room >= 4) {
        line_add(line, ROLE_MUTED, " · ");
        line_add_clipped(line, ROLE_MUTED, session->branch, room);
    }
    line_append(line, &rest);
    line_release(&rest);
}

/* Its start gives way where the match would otherwise be cut off. */
static void add_snippet(const struct search_match *match, int width, struct line *line)
{
    struct line snippet = {0};
    line_add(line, ROLE_ACCENT, MATCH_PLACE_NAMES[match->place]);
    line_add(line, ROLE_ACCENT, ": ");
    line_add(&snippet, ROLE_MUTED, match->snippet);
    line_mark(&snippet, &match->highlights);
    size_t start = 0;
    if (match->highlights.count && match->highlights.items[0].end <= snippet.text.length) {
        const char *text = buf_text(&snippet.text);
        const struct span *first = &match->highlights.items[0];
        int room = (width - line->cells) * 3 / 4;
        while (start < first->start && text_width(text + start, first->end - start) > room)
            start = MIN(start + strcspn(text + start, " /") + 1, first->start);
    }
    line_add(line, ROLE_MUTED, start ? ELLIPSIS : "");
    line_add_part(line, &snippet, start, snippet.text.length);
    line_release(&snippet);
}

static void add_near_heading(int width, struct line *line)
{
    line_add(line, ROLE_TITLE, "Near matches ");
    line_repeat(line, ROLE_BORDER, "─", width - line->cells);
}

static void add_changes(const struct search_match *match, int width, struct line *line)
{
    line_add(line, ROLE_WARNING, "~ ");
    line_add_clipped(line, ROLE_WARNING, text_or(match->changes, "without the small words"), width - line->cells);
}

void list_pane_format_row(void *context, size_t index, int width, struct row *out)
{
    const struct list_pane *list = context;
    const struct list_entry *entry = &list->listing->entries.items[index];
    if (entry->kind == ENTRY_RUNNING_HEADING) {
        out->rest = REST_NEVER;
        add_running_heading(list->listing, width, &out->line);
    } else if (entry->kind == ENTRY_NEAR_HEADING) {
        out->rest = REST_NEVER;
        add_near_heading(width, &out->line);
    } else if (entry->kind == ENTRY_CHANGES) {
        out->rest = REST_NEVER;
        add_changes(listing_match(list->listing, entry->session), width, &out->line);
    } else if (entry->kind == ENTRY_GROUP) {
        add_group(list->listing, entry, width, &out->line);
    } else if (entry->kind != ENTRY_DETAIL) {
        add_title(list, entry, width, &out->line);
    } else {
        const struct search_match *match = listing_match(list->listing, entry->session);
        out->rest = REST_ABOVE;
        line_pad(&out->line, 2);
        if (match && match->snippet)
            add_snippet(match, width, &out->line);
        else if (match || !list->listing->has_snippets)
            add_facts(entry, width, &out->line);
    }
}
