#include "ui/widgets/life_mark.h"

#include "store/live/wording.h"

unsigned life_style(enum life_state state)
{
    if (life_is_waiting(state))
        return ROLE_WARNING | STYLE_BOLD;
    if (state == LIFE_LIMITED)
        return ROLE_ERROR;
    return state == LIFE_WORKING ? ROLE_GOOD : ROLE_MUTED;
}

void life_add_mark(struct line *line, const struct life *life)
{
    static const char *const SYMBOLS[] = {
        [LIFE_PERMISSION] = "◆", [LIFE_QUESTION] = "◆", [LIFE_LIMITED] = "⊘", [LIFE_WORKING] = "●",
        [LIFE_IDLE] = "○",       [LIFE_UNSEEN] = "?",   [LIFE_CUT_OFF] = "✗"};
    line_printf(line, life_style(life->state), "%s %s", SYMBOLS[life->state], life_label(life).text);
}

void life_add_activity(struct line *line, int64_t updated_ms, int64_t now_ms)
{
    if (now_ms - updated_ms < MINUTE_MS)
        line_add(line, ROLE_ACCENT, "active now");
    else
        line_printf(line, ROLE_ACCENT, "active %s ago", time_age(updated_ms, now_ms).text);
}
