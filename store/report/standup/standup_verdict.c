/* Done or in progress. docs/standup.md gives the rule; the first of RULES that applies decides. */
#include "store/report/standup/standup_work.h"

#include "store/util/number.h"
#include "store/util/text.h"

#include <ctype.h>
#include <inttypes.h>

struct judgement {
    struct standup_piece *piece;
    struct arena *arena;
    const struct standup_pr *pr; /* an open one, else the newest; may be NULL */
    const char *commits, *files; /* "2 commits", "3 files" */
    const char *trunk;           /* the default branch, in words */
};

struct ending piece_ending(const struct standup_piece *piece, const struct work *work, struct arena *arena)
{
    bool failed = work == piece->last_tested && work->tests == TESTS_FAILED;
    return failed ? ending_after_failed_tests(work->ending, work->test_run.name, work->test_run.place.turn, arena)
                  : work->ending;
}

/* A run that passed before the last edit says nothing of the code as it is now. */
static bool tests_pass(const struct standup_piece *piece)
{
    const struct work *tested = piece->last_tested;
    return tested && tested->tests == TESTS_PASSED &&
           (!piece->last_edit || piece->last_edit->time_ms <= tested->test_run.time_ms);
}

/* `status` has three to five words, which leaves room for the tests. */
static bool decide(struct judgement *judgement, bool done, const char *status, const char *reason,
                   struct standup_place evidence)
{
    struct standup_item *item = &judgement->piece->item;
    item->done = done;
    item->status =
        arena_printf(judgement->arena, "%s%s", status, tests_pass(judgement->piece) ? ", tests passing" : "");
    item->reason = reason;
    item->evidence = evidence;
    return true;
}

static const char *after_commits(const struct judgement *judgement, const char *what, const char *without_commits)
{
    return judgement->piece->last_commit ? arena_printf(judgement->arena, "%s after %s", what, judgement->commits)
                                         : without_commits;
}

static const char *about_pr(const struct judgement *judgement, const char *predicate)
{
    return arena_printf(judgement->arena, "PR #%" PRId64 " %s", judgement->pr->pr.number, predicate);
}

static bool pr_ended_after(struct judgement *judgement, int64_t time_ms)
{
    const struct standup_pr *pr = judgement->pr;
    if (!pr || (pr->pr.state != PR_MERGED && pr->pr.state != PR_CLOSED) ||
        (pr->pr.closed_ms && pr->pr.closed_ms + SECOND_MS <= time_ms))
        return false;
    if (pr->pr.state == PR_CLOSED)
        return decide(judgement, true, "PR closed without merging", about_pr(judgement, "is closed"), pr->place);
    return decide(judgement, true, after_commits(judgement, "Merged", "Pull request merged"),
                  about_pr(judgement, "is merged"), pr->place);
}

static int64_t last_change_ms(const struct standup_piece *piece)
{
    const struct event *edit = piece->last_edit, *commit = piece->last_commit;
    return MAX(edit ? edit->time_ms : 0, commit ? commit->time_ms : 0);
}

/* The last turn may be the one that merged it. */
static bool pr_ended_last(struct judgement *judgement)
{
    const struct standup_piece *piece = judgement->piece;
    return pr_ended_after(judgement, MAX(piece->works.items[0]->last_start_ms, last_change_ms(piece)));
}

static bool left_unfinished(struct judgement *judgement)
{
    static const struct {
        const char *status, *reason;
    } WORDS[] = {
        [ENDING_RUNNING] = {"agent still working", "The last turn is still running"},
        [ENDING_PERMISSION] = {"waiting for permission", "The agent waits for a permission"},
        [ENDING_ACTIVE] = {"agent active just now", "The last turn is open, and may still be running"},
        [ENDING_STOPPED] = {"stopped before finishing", "The last turn was interrupted"},
        [ENDING_ERROR] = {"stopped on an error", "The last turn ended on an error"},
        [ENDING_TESTS_FAILING] = {"last test run failed", "The last test run failed"},
        [ENDING_QUESTION] = {"waiting for an answer", "The last turn ended with a question"},
        [ENDING_PLAN_UNFINISHED] = {"plan not finished", "The agent's plan has steps left"},
    };
    struct standup_piece *piece = judgement->piece;
    const struct work *work = piece->works.items[0];
    if (work->ending.kind == ENDING_FINISHED && piece->last_tested && piece->last_tested->tests == TESTS_FAILED)
        work = piece->last_tested;
    struct ending ending = piece_ending(piece, work, judgement->arena);
    if (ending.kind == ENDING_FINISHED)
        return false;
    const char *progress = piece->last_commit    ? arena_printf(judgement->arena, "%s, ", judgement->commits)
                           : piece->edited_files ? arena_printf(judgement->arena, "Edited %s, ", judgement->files)
                                                 : "";
    char *status = arena_printf(judgement->arena, "%s%s", progress, WORDS[ending.kind].status);
    *status = (char)toupper((unsigned char)*status);
    piece->item.status = status;
    piece->item.reason = WORDS[ending.kind].reason;
    piece->item.evidence = (struct standup_place){work->id, ending.turn};
    return true;
}

static bool pr_is_still_open(struct judgement *judgement)
{
    const struct standup_pr *pr = judgement->pr;
    if (!pr || !pr_is_open(&pr->pr))
        return false;
    bool draft = pr->pr.state == PR_DRAFT;
    return decide(judgement, false,
                  draft ? after_commits(judgement, "Draft PR", "Draft pull request open")
                        : after_commits(judgement, "PR open", "Pull request open"),
                  about_pr(judgement, draft ? "is a draft" : "is open"), pr->place);
}

static bool pr_ended_after_changes(struct judgement *judgement)
{
    return pr_ended_after(judgement, last_change_ms(judgement->piece));
}

static bool has_later_edits(struct judgement *judgement)
{
    const struct standup_piece *piece = judgement->piece;
    bool in_git = piece->item.repository || piece->item.branch;
    if (!in_git || !piece_has_later_edits(piece))
        return false;
    struct arena *arena = judgement->arena;
    if (piece->edit_landing == LANDED)
        return decide(
            judgement, true, arena_printf(arena, "Committed changes to %s", judgement->files),
            arena_printf(arena, "%s was committed to %s after its last edit", piece->last_edit->name, judgement->trunk),
            piece->last_edit->place);
    const char *status = piece->last_commit ? arena_printf(arena, "%s, then more edits", judgement->commits)
                         : piece->edit_landing == NOT_LANDED
                             ? arena_printf(arena, "Edited %s, not committed", judgement->files)
                             : arena_printf(arena, "Edited %s", judgement->files);
    return decide(judgement, false, status, "No commit of the last edit was found", piece->last_edit->place);
}

static bool commit_landed(struct judgement *judgement)
{
    const struct standup_piece *piece = judgement->piece;
    if (!piece->last_commit)
        return false;
    /* Some clients log only the branch that a session started on. */
    const char *branch = text_or(piece->last_commit->branch, piece->item.branch);
    bool made_there = branch && (text_equal(branch, piece->default_branch) || branch_is_usual_default(branch));
    if (piece->commit_landing != LANDED && !(piece->commit_landing == LANDING_UNKNOWN && made_there && !judgement->pr))
        return false;
    struct arena *arena = judgement->arena;
    const char *trunk = made_there ? branch : judgement->trunk;
    return decide(judgement, true,
                  made_there || !branch ? arena_printf(arena, "%s on %s", judgement->commits, trunk)
                                        : after_commits(judgement, "Merged", NULL),
                  arena_printf(arena, "Commit %.7s %s %s", piece->last_commit->name,
                               piece->commit_landing == LANDED ? "is in" : "was made on", trunk),
                  piece->last_commit->place);
}

static bool pr_state_is_unknown(struct judgement *judgement)
{
    const struct standup_pr *pr = judgement->pr;
    return pr && pr->pr.state == PR_UNKNOWN &&
           decide(judgement, false, after_commits(judgement, "PR submitted", "Pull request submitted"),
                  about_pr(judgement, "is not known to be merged"), pr->place);
}

static bool commit_did_not_land(struct judgement *judgement)
{
    const struct standup_piece *piece = judgement->piece;
    if (!piece->last_commit)
        return false;
    struct arena *arena = judgement->arena;
    bool sure = piece->commit_landing == NOT_LANDED;
    return decide(judgement, false, arena_printf(arena, sure ? "%s, not merged yet" : "Made %s", judgement->commits),
                  arena_printf(arena, "Commit %.7s is not %s %s", piece->last_commit->name,
                               sure ? "in" : "known to be in", judgement->trunk),
                  piece->last_commit->place);
}

static bool finished(struct judgement *judgement)
{
    const struct standup_piece *piece = judgement->piece;
    const struct work *latest = piece->works.items[0];
    const char *status = "Finished without file edits";
    if (piece->edited_files)
        status = arena_printf(judgement->arena, "Edited %s", judgement->files);
    else if (piece->opened_issues)
        status = arena_printf(judgement->arena, "Opened %s", number_of(piece->opened_issues, "issue").text);
    return decide(judgement, true, status, "The last turn finished, with nothing to merge",
                  (struct standup_place){latest->id, latest->ending.turn});
}

static bool (*const RULES[])(struct judgement *) = {
    pr_ended_last,       left_unfinished,     pr_is_still_open, pr_ended_after_changes, has_later_edits, commit_landed,
    pr_state_is_unknown, commit_did_not_land, finished,
};

void piece_judge(struct standup_piece *piece, struct arena *arena)
{
    struct short_text commits = number_of((int64_t)piece->item.commits.count, "commit");
    struct short_text files = number_of(piece->edited_files, "file");
    struct judgement judgement = {piece,        arena,      NULL,
                                  commits.text, files.text, text_or(piece->default_branch, "the default branch")};
    LIST_EACH (const struct standup_pr, pr, piece->item.prs)
        if (!judgement.pr || pr_is_open(&pr->pr) || !pr_is_open(&judgement.pr->pr))
            judgement.pr = pr;
    /* Whoever merged it has settled a test that failed before. */
    const struct work *tested = piece->last_tested;
    if (tested && tested->tests == TESTS_FAILED && judgement.pr && judgement.pr->pr.state == PR_MERGED &&
        tested->test_run.time_ms <= judgement.pr->pr.closed_ms)
        piece->last_tested = NULL;
    for (size_t rule = 0; !RULES[rule](&judgement);)
        rule++;
}
