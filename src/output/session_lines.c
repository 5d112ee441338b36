#include "src/output/session_lines.h"

#include "src/output/output.h"
#include "store/record/agents.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    NARROWEST_ID = 13,
    PIPED_WIDTH = 200,
    NARROWEST_TITLE = 20
};

void print_repository_heading(const char *repository, size_t count)
{
    char *name = text_line(text_or(repository, "Other"), PIPED_WIDTH);
    print_styled(STYLE_HEADING, "%s", name);
    print_styled(STYLE_MUTED, " (%s)\n", number_grouped((int64_t)count).text);
    free(name);
}

static const char *shown_id(const char *id, struct arena *arena)
{
    return arena_adopt(arena, text_line(session_short_id(id, arena), PIPED_WIDTH));
}

int session_id_width(int width, const char *id)
{
    struct arena arena = {0};
    const char *shown = shown_id(id, &arena);
    int own = text_width(shown, strlen(shown));
    arena_release(&arena);
    return MAX(width, MAX(own, NARROWEST_ID));
}

static const char *title_mark(const struct session *session)
{
    if (session->starred)
        return "★ ";
    return session->parent_id ? "↳ " : "";
}

void print_session_line(const struct session *session, int id_width)
{
    struct arena arena = {0};
    struct buf title = {0}, aside = {0}, clipped = {0};
    const char *id = shown_id(session->id, &arena);
    const char *badge = arena_adopt(&arena, text_line(agent_of(session->source).badge, 8));
    const char *facts = arena_printf(&arena, " %4s  %-8s %9s  ", time_age(session->updated_ms, time_now()).text, badge,
                                     number_of(session->turn_count, "turn").text);
    int room = (output_width() ? output_width() : PIPED_WIDTH) - 2 - id_width - text_width(facts, strlen(facts));
    room -= text_add_clipped(&title, arena_printf(&arena, "%s%s", title_mark(session), session->title),
                             MAX(room, NARROWEST_TITLE));
    buf_join(&aside, " · ", session->branch);
    buf_join(&aside, " · ", session->device);
    buf_join(&aside, " · ", session->archived ? "archived" : NULL);
    text_add_clipped(&clipped, aside.data, room > 8 ? room - 2 : 0);
    print_styled(STYLE_WARNING, "  %s%*s", id, id_width - text_width(id, strlen(id)), "");
    print_styled(STYLE_MUTED, "%s", facts);
    print_text(title.data);
    if (clipped.length)
        print_styled(STYLE_MUTED, "  %s", clipped.data);
    print_text("\n");
    buf_release(&clipped);
    buf_release(&aside);
    buf_release(&title);
    arena_release(&arena);
}

void print_no_history_hint(void)
{
    print_text("No history found. `daybook doctor` shows where it looked, and `daybook --demo` opens a made-up one.\n");
}
