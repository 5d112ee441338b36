#include "src/output/origin_output.h"

#include "store/util/text.h"
#include "store/util/timestamp.h"

enum {
    TITLE_LIMIT = 72,
    PROMPT_LIMIT = 300
};

struct rows origin_rows_begin(enum output_format format, const char *const more[])
{
    static const char *const COLUMNS[] = {"session_id", "turn_index", "prompt",   "basis",
                                          "title",      "source",     "timestamp"};
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        LIST_ADD(names, COLUMNS[i]);
    for (; *more; more++)
        LIST_ADD(names, *more);
    struct rows rows = rows_begin(format);
    rows_name_columns(&rows, &names);
    LIST_RELEASE(names);
    return rows;
}

void row_origin_columns(struct rows *rows, const struct origin *origin)
{
    row_text(rows, "session_id", origin->session_id);
    row_count(rows, "turn_index", origin->turn);
    row_text(rows, "prompt", origin->prompt);
    row_text(rows, "basis", BASIS_NAMES[origin->basis]);
    row_text(rows, "title", origin->title);
    row_text(rows, "source", origin->source);
    row_time(rows, "timestamp", origin->time_ms);
}

void print_origin(const char *label, const struct origin *origin, struct arena *arena)
{
    print_styled(STYLE_HEADING, "\n%-3s ", label);
    print_styled(STYLE_BOLD, "%s\n", arena_adopt(arena, text_line(origin->title, TITLE_LIMIT)));
    print_styled(origin->basis == BASIS_INFERRED ? STYLE_WARNING : STYLE_GOOD, "    %s", BASIS_NAMES[origin->basis]);
    print_styled(STYLE_MUTED, " · %s", agent_of(origin->source).badge);
    if (origin->turn != NO_TURN)
        print_styled(STYLE_MUTED, " · turn %d", origin->turn + 1);
    print_styled(STYLE_MUTED, " · %s\n", time_local(origin->time_ms, "%Y-%m-%d %H:%M").text);
    print_styled(STYLE_MUTED, "    session %s\n", origin->session_id);
    if (!text_is_blank(origin->prompt))
        print_styled(STYLE_PLAIN, "    > %s\n", arena_adopt(arena, text_line(origin->prompt, PROMPT_LIMIT)));
}
