/* Slash commands that set the model to work. Codex logs what they did, and not that they were typed. */
#include "store/source/codex/codex.h"

#include "store/source/kit/message.h"
#include "store/util/text.h"

static void start_goal(struct codex_log *log, const char *objective)
{
    char *prompt = xformat("/goal %s", objective);
    codex_start_turn(log, log->time_ms, prompt);
    log->facts[FACT_AFTER_GOAL] = true;
    free(prompt);
}

/* The event comes again as the goal's status and spending change, and a fork starts with its parent's. */
void codex_read_goal(struct codex_log *log, const cJSON *goal)
{
    const char *objective = json_text(goal, "objective"), *known = json_text(log->reading->state, "goal");
    if (text_is_blank(objective))
        return;
    bool is_active = text_equal(text_or(json_text(goal, "status"), "active"), "active");
    bool is_inherited = !known && log->facts[FACT_FORKED] && json_int(goal, "tokensUsed", 0) > 0;
    if (is_active && !text_equal(objective, known) && !is_inherited && !log->facts[FACT_MAKING_GOAL])
        start_goal(log, objective);
    reading_keep_text(log->reading, "goal", json_is(goal, "status", "complete") ? "" : objective);
    log->facts[FACT_MAKING_GOAL] = false;
}

bool codex_read_goal_context(struct codex_log *log, const char *text)
{
    if (!text_starts_with(text, "<codex_internal_context") && !text_starts_with(text, "<goal_context>"))
        return false;
    struct buf *objective = &log->scratch;
    buf_truncate(objective, 0);
    if (!message_add_element(objective, text, "objective") &&
        !message_add_element(objective, text, "untrusted_objective"))
        return true;
    bool was_announced = json_get(log->reading->state, "goal") || log->facts[FACT_MAKING_GOAL];
    if (!was_announced || !recorder_turn_count(log->recorder))
        start_goal(log, buf_text(objective));
    if (!json_get(log->reading->state, "goal"))
        reading_keep_text(log->reading, "goal", buf_text(objective));
    log->facts[FACT_WORKING] = true;
    return true;
}

/* Some versions go on to log the reviewer's instructions as a prompt, which is then the turn. */
void codex_read_review(struct codex_log *log, const cJSON *request)
{
    buf_truncate(&log->scratch, 0);
    buf_puts(&log->scratch, "/review");
    const char *hint = text_or(json_text(request, "target.instructions"), json_text(request, "user_facing_hint"));
    if (!text_is_blank(hint))
        buf_join(&log->scratch, " ", hint);
    reading_keep_text(log->reading, "command", buf_text(&log->scratch));
    reading_keep_number(log->reading, "command_ms", (double)log->time_ms);
}

void codex_note_answer(struct codex_log *log)
{
    const cJSON *state = log->reading->state;
    if (json_text(state, "command"))
        codex_start_turn(log, json_int(state, "command_ms", 0), json_text(state, "command"));
    log->facts[FACT_ANSWERED] = true;
    log->facts[FACT_AFTER_GOAL] = false;
}
