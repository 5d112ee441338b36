#include "store/ops/reports/origin_answer.h"

#include "store/ops/rows.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

enum {
    TITLE_LIMIT = 72,
    PROMPT_LIMIT = 300
};

void row_origin_columns(struct row_writer *rows, const struct origin *origin)
{
    row_text(rows, "session_id", origin->session_id);
    row_count(rows, "turn_index", origin->turn);
    row_text(rows, "prompt", origin->prompt);
    row_text(rows, "basis", BASIS_NAMES[origin->basis]);
    row_text(rows, "title", origin->title);
    row_text(rows, "source", origin->source);
    row_time(rows, "timestamp", origin->time_ms);
}

void answer_add_origin(struct answer *answer, const char *label, const struct origin *origin)
{
    struct arena *arena = &answer->arena;
    answer_add_styled(answer, STYLE_HEADING, "\n%-3s ", label);
    answer_add_styled(answer, STYLE_STRONG, "%s\n", arena_adopt(arena, text_line(origin->title, TITLE_LIMIT)));
    answer_add_styled(answer, origin->basis == BASIS_INFERRED ? STYLE_WARNING : STYLE_GOOD, "    %s",
                      BASIS_NAMES[origin->basis]);
    answer_add_styled(answer, STYLE_MUTED, " · %s", agent_of(origin->source).badge);
    if (origin->turn != NO_TURN)
        answer_add_styled(answer, STYLE_MUTED, " · turn %d", origin->turn + 1);
    answer_add_styled(answer, STYLE_MUTED, " · %s\n", time_local(origin->time_ms, "%Y-%m-%d %H:%M").text);
    answer_add_styled(answer, STYLE_MUTED, "    session %s\n", origin->session_id);
    if (!text_is_blank(origin->prompt))
        buf_printf(&answer->text, "    > %s\n", arena_adopt(arena, text_line(origin->prompt, PROMPT_LIMIT)));
}
