/* Cost tips about requests that need not have been made. */
#include "store/report/advice/detectors.h"

#include "store/report/advice/recipe.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    THRASH_FAILURES = 3,
    VARIED_FAILURES = 4,
    TASK_WORDS = 3,
};

static const double SAME_TASK_SHARE = 0.9;

/* Failures within a turn, with no edit between: of one call, or of one tool in a row, when `tag` is set. */
struct streak {
    struct finding finding;
    size_t last_step;
};

static void add_failure(const struct replay *replay, struct streak *streak, const struct call *call)
{
    size_t step = replay_step_after(replay, call);
    /* Calls made side by side are answered in one request, and are not retries of each other. */
    if (streak->finding.count && step == streak->last_step)
        return;
    if (streak->finding.count++ && step < replay->steps.count && replay->steps.items[step].turn == call->turn)
        streak->finding.saving = saving_plus(streak->finding.saving, replay->steps.items[step].whole, 1);
    streak->last_step = step;
}

/* A search that finds nothing fails too, but is an answer. */
static bool is_real_failure(const struct call *call)
{
    struct arena scratch = {0};
    bool failed = call->status == CALL_FAILED && (call->kind != CALL_SHELL || command_name(call->subject, &scratch));
    arena_release(&scratch);
    return failed;
}

void find_tool_thrash(struct survey *survey)
{
    struct map places = {0};
    LIST(struct streak) streaks = {0};
    uint64_t edits = 0;
    const struct call *last_failure = NULL; /* if the call before was one */
    int64_t last_place = 0;
    LIST_EACH (const struct call, call, survey->history.calls) {
        if (call->agent || call->by_user)
            continue;
        edits += call->kind == CALL_EDIT && call->status == CALL_OK;
        uint64_t attempt = hash_mix(hash_mix(hash_text(call->name), hash_text(call->subject)), edits);
        int64_t *place = map_at(&places, hash_mix(attempt, (uint64_t)call->turn), UNKNOWN);
        bool goes_on = last_failure && last_failure->turn == call->turn && text_equal(last_failure->name, call->name);
        last_failure = is_real_failure(call) ? call : NULL;
        if (!last_failure) {
            *place = UNKNOWN;
            continue;
        }
        if (*place == UNKNOWN && goes_on) {
            *place = last_place;
            streaks.items[last_place].finding.tag = true;
        }
        if (*place == UNKNOWN || !streaks.count) {
            *place = (int64_t)streaks.count;
            struct finding finding = {.turn = call->turn, .quote = text_or(call->subject, call->name)};
            finding.quote = path_shorten(survey->session->cwd, finding.quote);
            finding.subject = call->kind == CALL_SHELL ? NULL : call->name;
            LIST_ADD(streaks, (struct streak){.finding = finding});
        }
        last_place = *place;
        add_failure(&survey->replay, &streaks.items[last_place], call);
    }
    LIST_EACH (const struct streak, streak, streaks)
        if (streak->finding.count >= (streak->finding.tag ? VARIED_FAILURES : THRASH_FAILURES))
            survey_note(survey, streak->finding);
    LIST_RELEASE(streaks);
    map_release(&places);
}

bool advise_tool_thrash(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *worst = group->items;
    const char *call = say_quoted(survey, worst->quote);
    out->title = "Stop retries that change nothing";
    out->finding = say(survey, "%s%s failed %s at %s, with no edit between. Stopping at the first would have saved %s.",
                       worst->subject ? say(survey, "%s on %s", say_quoted(survey, worst->subject), call) : call,
                       worst->tag ? " and other tries" : "", say_times(survey, worst->count), say_place(survey, worst),
                       say_saving(survey, worst->saving));
    out->action = "Interrupt when a call fails the same way twice, and put the form that works in the instructions.";
    return true;
}

/* A first turn that changes files or looks at the state of the day does new work, whatever its prompt. */
static bool does_new_work(const struct history *history)
{
    LIST_EACH (const struct call, call, history->calls)
        if (call->turn == 0 &&
            (call->kind == CALL_EDIT || (call->kind == CALL_SHELL && command_checks_state(call->subject))))
            return true;
    return false;
}

void find_repeated_work(struct survey *survey)
{
    const struct turn *first = survey_turn(survey, 0);
    const struct session *session = survey->session;
    if (!first || !first->prompt || session->forked_from || does_new_work(&survey->history))
        return;
    struct word_set words = word_set_of(first->prompt, strlen(first->prompt));
    if (words.hashes.count >= TASK_WORDS && !words.is_cut) {
        uint64_t place = hash_mix(hash_text(text_or(session->repository, session->cwd)), words.numbers);
        struct finding work = {.key = clusters_key(&survey->notebook->clusters, &words, place, SAME_TASK_SHARE)};
        for (size_t i = 0; i < replay_turn_start(&survey->replay, 1); i++)
            work.saving = saving_plus(work.saving, survey->replay.steps.items[i].whole, 1);
        /* The first time that it was answered is not a repeat, and until then there was nothing to go back to. */
        int64_t *answered = map_at(&survey->notebook->memory, work.key, false);
        struct finding original = {.key = work.key};
        if (*answered || first->outcome == TURN_DONE)
            survey_note(survey, *answered ? work : original);
        *answered |= first->outcome == TURN_DONE && filter_covers(&survey->window, first->time_ms);
    }
    word_set_release(&words);
}

bool advise_repeated_work(struct survey *survey, struct group *group, struct advice *out)
{
    if (group->sessions < 2)
        return false;
    out->title = "Ask once, then resume";
    out->finding = say(survey, "%s opened with the same request, %s. Not repeating that turn would have saved %s.",
                       number_of((int64_t)group->sessions, "session").text, say_quoted(survey, group->items->quote),
                       say_saving(survey, group->saving));
    out->action = "Resume the session that has the answer (daybook resume), or keep the answer in the repository.";
    return true;
}
