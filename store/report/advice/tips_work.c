/* Tips from how sessions went. */
#include "store/report/advice/detectors.h"

#include "store/record/worktrees.h"
#include "store/report/advice/readers.h"
#include "store/report/outcome.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ABANDONED_AFTER_MS HOUR_MS

enum {
    ABANDONED_SESSIONS = 2,
    HOT_SESSIONS = 4,
};

/* What stays the same when work goes on in another session. 0 on a branch that all work shares. */
static uint64_t line_of_work(const struct session *session)
{
    if (!session->branch || text_is_one_of(session->branch, WORDS("main", "master", "develop", "trunk", "HEAD")))
        return 0;
    return hash_mix(hash_text(session->repository), hash_text(session->branch));
}

static const char *ending_text(enum ending_kind kind)
{
    return kind == ENDING_STOPPED           ? "Stopped in the middle of"
           : kind == ENDING_ERROR           ? "Ended on an error"
           : kind == ENDING_TESTS_FAILING   ? "Left failing"
           : kind == ENDING_PLAN_UNFINISHED ? "Next in its plan"
                                            : NULL;
}

/* The notebook remembers when each branch was last worked on, and which sessions were forked. */
void find_abandoned_session(struct survey *survey)
{
    const struct session *session = survey->session;
    int64_t *latest = map_at(&survey->notebook->memory, line_of_work(session), 0);
    *latest = MAX(*latest, session->updated_ms);
    if (session->forked_from)
        map_add(&survey->notebook->memory, hash_text(session->forked_from));
    struct arena scratch = {0};
    struct ending ending = session_ending(&survey->history, &survey->roll, survey->now_ms, &scratch);
    /* Agents often leave a plan unticked and go on to finish the work. */
    bool is_stale = ending.kind == ENDING_PLAN_UNFINISHED && ending.turn + 1 < session->turn_count;
    const char *how = is_stale ? NULL : ending_text(ending.kind);
    struct finding finding = {.turn = ending.turn};
    LIST_EACH (const struct touch, touch, survey->history.touches)
        finding.count |= touch->kind != TOUCH_READ;
    /* A question that was dropped before anything was done leaves nothing behind. */
    if (how && survey->history.calls.count && survey->now_ms - session->updated_ms >= ABANDONED_AFTER_MS) {
        finding.quote = arena_printf(&scratch, "%s: %s", how, text_or(ending.detail, "no detail was logged"));
        survey_note(survey, finding);
    }
    arena_release(&scratch);
}

static bool was_taken_up(const struct map *memory, const struct session *session)
{
    int64_t latest = 0;
    return map_get(memory, hash_text(session->id), NULL) ||
           (line_of_work(session) && map_get(memory, line_of_work(session), &latest) && latest > session->updated_ms);
}

bool advise_abandoned_session(struct survey *survey, struct group *group, struct advice *out)
{
    size_t kept = 0;
    LIST_EACH (const struct finding, finding, *group)
        if (!was_taken_up(&survey->notebook->memory, finding->session))
            group->items[kept++] = *finding;
    group->count = kept;
    group_tally(group);
    if (group->sessions < ABANDONED_SESSIONS)
        return false;
    out->title = "Pick up the sessions that you left unfinished";
    out->finding =
        say(survey, "%zu of %s stopped short and were not taken up again%s.", group->sessions,
            number_of((int64_t)survey->sessions, "session").text,
            group->count_sum ? say(survey, "; %s had changed files", number_grouped(group->count_sum).text) : "");
    out->action = "Resume the ones that still matter: a new session would have to learn it all again.";
    return true;
}

/* Every job opens these, and no description would spare it that. */
static bool is_always_opened(const char *path)
{
    const char *name = path_name(path);
    return text_ends_with(name, ".md") || text_ends_with(name, ".lock") || strstr(name, "-lock.") ||
           text_is_one_of(name, WORDS("package.json", "Cargo.toml", "go.mod", "pyproject.toml", ".gitignore"));
}

void find_hot_file(struct survey *survey)
{
    const struct session *session = survey->session;
    struct map places = {0};
    LIST(struct finding) files = {0};
    LIST_EACH (const struct touch, touch, survey->history.touches) {
        const char *path = session->repository ? path_in_repository(session, touch->path) : NULL;
        const struct turn *turn = survey_turn(survey, touch->turn);
        if (!path || !*path || is_always_opened(path) || !turn ||
            (turn->time_ms && !filter_covers(&survey->window, turn->time_ms)))
            continue;
        uint64_t key = hash_mix(hash_text(session->repository), hash_text(path));
        size_t place = (size_t)*map_at(&places, key, (int64_t)files.count);
        if (place >= files.count)
            LIST_ADD(files, (struct finding){.key = key, .turn = touch->turn, .subject = path});
        files.items[place].count += touch->kind == TOUCH_READ;
        files.items[place].total++;
    }
    LIST_EACH (const struct finding, file, files)
        survey_note(survey, *file);
    LIST_RELEASE(files);
    map_release(&places);
}

bool advise_hot_file(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *latest = group->items;
    if (group->sessions < HOT_SESSIONS)
        return false;
    const struct setup *setup = survey_setup(survey, latest->session);
    LIST_EACH (const struct instructions_file, file, setup->instructions)
        if (strstr(file->text, path_name(latest->subject)))
            return false;
    out->title = say(survey, "Describe %s in the instructions", latest->subject);
    out->finding =
        say(survey, "%s of %s came back to it, with %s and %s.", number_of((int64_t)group->sessions, "session").text,
            latest->session->repository, number_of(group->count_sum, "read").text,
            number_of(group->total_sum - group->count_sum, "edit").text);
    out->action =
        say(survey, "Say in %s what it holds and the rules that it keeps, so that each session starts from there.",
            readers_files_in_words(setup, group->agents, &survey->arena));
    return true;
}
