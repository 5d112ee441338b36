/* What sessions had to learn that the instructions could have told them. In each finding, `subject` is the line to
 * propose, `detail` what it says to use and `other` what it says not to. */
#include "store/report/advice/detectors.h"

#include "store/report/advice/correction.h"
#include "store/report/advice/instructions.h"
#include "store/report/advice/recipe.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LEAST_SESSIONS = 2,
    RECENT_FAILURES = 4,
    EXIT_NOT_FOUND = 127,
};

static const double SAME_RULE_SHARE = 0.6;

static uint64_t key_of_choice(const char *wanted, uint64_t scope)
{
    struct buf folded = {0};
    text_add_folded(&folded, wanted, strlen(wanted));
    uint64_t key = hash_bytes(buf_text(&folded), folded.length, scope);
    buf_release(&folded);
    return key;
}

static uint64_t key_of_rule(struct survey *survey, const struct correction *correction)
{
    uint64_t scope = hash_text(text_or(survey->session->repository, survey->session->cwd));
    if (correction->wanted)
        return key_of_choice(correction->wanted, scope);
    struct word_set words = word_set_of(correction->rule, strlen(correction->rule));
    uint64_t key = clusters_key(&survey->notebook->clusters, &words, hash_mix(scope, words.numbers), SAME_RULE_SHARE);
    word_set_release(&words);
    return key;
}

static void note_correction(struct survey *survey, int turn, const char *words, bool refuses, struct arena *scratch)
{
    /* Words that come with a refusal object to something, whether or not they say so. */
    struct correction correction = correction_of(words, scratch);
    if (refuses && !correction.rule)
        correction = correction_of(arena_printf(scratch, "No, %s", words), scratch);
    if (correction.rule && instructions_can_hold(correction.rule))
        survey_note(survey, (struct finding){.key = key_of_rule(survey, &correction),
                                             .turn = turn,
                                             .quote = words,
                                             .subject = correction.rule,
                                             .detail = correction.wanted,
                                             .other = correction.unwanted});
}

void find_correction(struct survey *survey)
{
    struct arena scratch = {0};
    /* Before a session's first prompt there is nothing to correct. */
    LIST_EACH (const struct turn, turn, survey->history.turns)
        if (turn->index || survey->session->forked_from)
            note_correction(survey, turn->index, turn->prompt, false, &scratch);
    LIST_EACH (const struct call, call, survey->history.calls)
        if (call->answer)
            note_correction(survey, call->turn, call->answer, call->status == CALL_DENIED, &scratch);
    arena_release(&scratch);
}

const struct finding *clearest_lesson(const struct group *group)
{
    const struct finding *best = group->items;
    LIST_EACH (const struct finding, finding, *group) {
        int order = COMPARE(!!finding->other, !!best->other);
        if (order > 0 || (!order && strlen(finding->subject) <= strlen(best->subject)))
            best = finding;
    }
    return best;
}

bool advise_correction(struct survey *survey, struct group *group, struct advice *out)
{
    if (group->sessions < LEAST_SESSIONS)
        return false;
    out->title = say(survey, "%s", clearest_lesson(group)->subject);
    out->finding = say(survey, "You said so in %s.", number_of((int64_t)group->sessions, "session").text);
    return true;
}

struct failure {
    const struct call *call; /* NULL once it is explained or out of date */
    struct recipe recipe;
};

static bool recipe_of_call(const struct survey *survey, const struct call *call, struct arena *arena,
                           struct recipe *out)
{
    const struct session *session = survey->session;
    return call->kind == CALL_SHELL && (call->status == CALL_OK || call->status == CALL_FAILED) &&
           recipe_of(call->subject, text_or(session->git_root, session->cwd), arena, out);
}

static int64_t time_of(const struct survey *survey, const struct call *call)
{
    return call->time_ms ? call->time_ms : survey->session->updated_ms;
}

static void note_fix(struct survey *survey, struct failure *failure, const struct call *call,
                     const struct recipe *worked, struct arena *scratch)
{
    struct substitute fix;
    if (!failure->call || call->turn > failure->call->turn + 1 ||
        !recipe_replaces(worked, &failure->recipe, failure->call->exit_code == EXIT_NOT_FOUND, scratch, &fix))
        return;
    const char *line = fix.is_program ? preference_line(fix.wanted, fix.unwanted, scratch)
                                      : arena_printf(scratch, "Run `%s`, not `%s`.", fix.wanted, fix.unwanted);
    const char *quote = arena_printf(scratch, "%s failed, then %s worked", failure->recipe.text, worked->text);
    if (instructions_can_hold(line))
        survey_note(survey, (struct finding){.key = key_of_choice(fix.wanted, 0),
                                             .turn = failure->call->turn,
                                             .quote = quote,
                                             .subject = line,
                                             .detail = fix.wanted,
                                             .other = fix.unwanted,
                                             .count = time_of(survey, failure->call) / SECOND_MS,
                                             .tag = hash_text(failure->recipe.text)});
    failure->call = NULL;
}

/* The notebook remembers when each command last worked, in seconds. */
void find_command_fix(struct survey *survey)
{
    struct arena scratch = {0};
    struct failure recent[RECENT_FAILURES] = {0};
    size_t failures = 0;
    LIST_EACH (const struct call, call, survey->history.calls) {
        /* After an edit, it may be the edit that made the difference. */
        for (size_t i = 0; call->kind == CALL_EDIT && call->status == CALL_OK && i < RECENT_FAILURES; i++)
            if (recent[i].call && recent[i].call->exit_code != EXIT_NOT_FOUND)
                recent[i].call = NULL;
        struct recipe recipe;
        if (!recipe_of_call(survey, call, &scratch, &recipe))
            continue;
        if (call->status == CALL_FAILED) {
            recent[failures++ % RECENT_FAILURES] = (struct failure){call, recipe};
            continue;
        }
        int64_t *worked = map_at(&survey->notebook->memory, hash_text(recipe.text), 0);
        *worked = MAX(*worked, time_of(survey, call) / SECOND_MS);
        for (size_t i = 0; i < RECENT_FAILURES; i++)
            note_fix(survey, &recent[i], call, &recipe, &scratch);
    }
    arena_release(&scratch);
}

bool advise_command_fix(struct survey *survey, struct group *group, struct advice *out)
{
    size_t kept = 0;
    LIST_EACH (const struct finding, finding, *group) {
        int64_t worked;
        if (!map_get(&survey->notebook->memory, finding->tag, &worked) || worked < finding->count)
            group->items[kept++] = *finding;
    }
    group->count = kept;
    group_tally(group);
    if (group->sessions < LEAST_SESSIONS)
        return false;
    const struct finding *lesson = clearest_lesson(group);
    out->title = say(survey, "%s", lesson->subject);
    out->finding =
        say(survey, "In %s, %s failed and %s then worked.", number_of((int64_t)group->sessions, "session").text,
            say_quoted(survey, lesson->other), say_quoted(survey, lesson->detail));
    return true;
}

/* Here `detail` is the purpose and `other` the program. */
void find_working_command(struct survey *survey)
{
    struct arena scratch = {0};
    struct map seen = {0};
    LIST_EACH (const struct call, call, survey->history.calls) {
        struct recipe recipe;
        if (call->status != CALL_OK || !recipe_of_call(survey, call, &scratch, &recipe) ||
            recipe.purpose == PURPOSE_OTHER || !map_add(&seen, hash_text(recipe.text)))
            continue;
        const char *purpose = recipe.purpose == PURPOSE_BUILD ? "Build" : "Test";
        const char *line = arena_printf(&scratch, "%s: `%s`", purpose, recipe.text);
        if (instructions_can_hold(line))
            survey_note(survey, (struct finding){.key = hash_text(line),
                                                 .turn = call->turn,
                                                 .subject = line,
                                                 .detail = purpose,
                                                 .other = recipe.program});
    }
    map_release(&seen);
    arena_release(&scratch);
}

bool advise_working_command(struct survey *survey, struct group *group, struct advice *out)
{
    out->title = say(survey, "%s", group->items->subject);
    return true;
}
