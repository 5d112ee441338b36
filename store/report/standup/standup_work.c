#include "store/report/standup/standup_work.h"

#include "store/record/agents.h"
#include "store/record/worktrees.h"
#include "store/util/json.h"
#include "store/util/map.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    KEY_FILES = 3,
    SHORT_HASH = 7,
    COMPARED_BYTES = 40,
};

struct work_tally {
    struct query *query;
    const struct filter *window;
    struct arena *arena;
    struct work *work;
    struct history outline;
    int end_turn;
};

/* A record without a time is in the window if its turn is. */
static bool in_window(const struct work_tally *tally, int64_t time_ms, int turn)
{
    return time_ms ? filter_covers(tally->window, time_ms) : turn >= tally->work->first_turn && turn < tally->end_turn;
}

/* A subagent's records go under the turn of its parent during which they were made. */
static struct event event_of(struct work_tally *tally, const struct history *history, const char *name, int64_t time_ms,
                             int turn)
{
    if (!text_equal(history->session.id, tally->work->id))
        turn = outline_turn_at(&tally->outline, time_ms);
    if (!time_ms && turn >= 0 && (size_t)turn < tally->outline.turns.count)
        time_ms = tally->outline.turns.items[turn].time_ms;
    return (struct event){
        .name = arena_strdup(tally->arena, name), .time_ms = time_ms, .place = {tally->work->id, turn}};
}

static const char *file_in_repository(const struct session *session, const char *path)
{
    return text_or(path_in_repository(session, path), NULL);
}

/* Plans, memories and scratch files that an agent keeps for itself. */
static bool is_scratch(const char *path)
{
    return agents_own_path(path) || text_starts_with(path, "/tmp/");
}

/* As git spells it. */
static const char *with_slashes(const char *path, struct arena *arena)
{
    char *copy = arena_strndup(arena, path, strlen(path));
    for (char *at = copy; (at = strchr(at, '\\'));)
        *at = '/';
    return copy;
}

static void take_edits(struct work_tally *tally, const struct history *history)
{
    LIST_EACH (const struct touch, touch, history->touches) {
        if (touch->kind == TOUCH_READ || !touch->path || !in_window(tally, touch->time_ms, touch->turn))
            continue;
        const char *inside =
            path_is_absolute(touch->path) ? file_in_repository(&history->session, touch->path) : touch->path;
        inside = inside ? inside : file_in_repository(tally->work->session, touch->path);
        if (inside && strchr(inside, '\\'))
            inside = with_slashes(inside, tally->arena);
        if (inside || !is_scratch(touch->path))
            LIST_ADD(tally->work->edits,
                     (struct edit){event_of(tally, history, inside ? inside : path_name(touch->path), touch->time_ms,
                                            touch->turn),
                                   !inside, touch->inferred, touch->inferred && text_equal(touch->tool, COMMIT_TOOL)});
    }
}

static bool is_unbound(const struct history *history, const char *hash)
{
    LIST_EACH (const struct mark, mark, history->marks)
        if (mark->kind == MARK_UNBOUND && ref_is_same(&(struct ref){.type = REF_COMMIT, .value = hash},
                                                      &(struct ref){.type = REF_COMMIT, .value = mark->value}))
            return true;
    return false;
}

static void take_binding(struct work_tally *tally, const struct history *history, const struct mark *binding)
{
    cJSON *detail = binding->detail ? json_parse(binding->detail, NULL) : NULL;
    int64_t committed_ms = json_time(detail, "committed_at"), time_ms = committed_ms ? committed_ms : binding->time_ms;
    if (time_ms && filter_covers(tally->window, time_ms) && !is_unbound(history, binding->value)) {
        struct event commit =
            event_of(tally, history, binding->value, time_ms, outline_turn_at(&tally->outline, time_ms));
        const char *message = text_or(json_text(detail, "message"), "");
        commit.title = text_or(arena_strndup(tally->arena, message, strcspn(message, "\r\n")), NULL);
        LIST_ADD(tally->work->commits, commit);
    }
    cJSON_Delete(detail);
}

/* HEAD names none: Claude Code even says it outside git. */
static bool names_a_branch(const char *branch)
{
    return text_or(branch, NULL) && !text_equal(branch, "HEAD");
}

static void take_commit(struct work_tally *tally, const struct history *history, const struct ref *ref,
                        struct event event)
{
    struct work *work = tally->work;
    if (!ref->made || is_unbound(history, ref->value))
        return;
    event.branch = arena_strdup(tally->arena, ref->branch);
    if (event.branch && !names_a_branch(work->session->branch))
        work->branch = event.branch;
    if (in_window(tally, ref->time_ms, ref->turn))
        LIST_ADD(work->commits, event);
}

static void take_pr(struct work_tally *tally, const struct ref *ref, struct event event)
{
    const char *url = arena_strdup(tally->arena, ref->url);
    bool recent =
        in_window(tally, ref->time_ms, ref->turn) || (ref->merged_ms && filter_covers(tally->window, ref->merged_ms));
    if (ref->made)
        LIST_ADD(tally->work->prs, (struct pr_event){event, url, recent});
    if (!ref->merged)
        return;
    /* A ref has the turn in which it first came up. */
    struct standup_place place = event.place;
    place.turn = MAX(place.turn, outline_turn_at(&tally->outline, ref->merged_ms));
    LIST_ADD(tally->work->merges, (struct logged_merge){event.name, url, ref->merged_ms, place});
}

static void take_issue(struct work_tally *tally, const struct ref *ref, struct event event)
{
    struct issue_event logged = {.issue = {.url = arena_strdup(tally->arena, ref->url), .place = event.place},
                                 .made = ref->made && in_window(tally, ref->time_ms, ref->turn)};
    if (text_to_int(ref->value, &logged.issue.number) && logged.issue.number > 0)
        LIST_ADD(tally->work->issues, logged);
}

static void take_refs(struct work_tally *tally, const struct history *history)
{
    LIST_EACH (const struct ref, ref, history->refs) {
        if (!ref->value)
            continue;
        struct event event = event_of(tally, history, ref->value, ref->time_ms, ref->turn);
        if (tally->window->until_ms && event.time_ms >= tally->window->until_ms)
            continue;
        event.title = arena_strdup(tally->arena, ref->title);
        if (ref->type == REF_COMMIT)
            take_commit(tally, history, ref, event);
        else if (ref->type == REF_PR)
            take_pr(tally, ref, event);
        else
            take_issue(tally, ref, event);
    }
    LIST_EACH (const struct mark, mark, history->marks)
        if (mark->kind == MARK_BOUND)
            take_binding(tally, history, mark);
}

static void take_tests(struct work_tally *tally, const struct history *history)
{
    const struct call *run = last_test_run(history);
    struct work *work = tally->work;
    if (!run || !in_window(tally, run->time_ms, run->turn) || (work->tests && run->time_ms < work->test_run.time_ms))
        return;
    work->tests = test_result_of(run);
    work->test_run = event_of(tally, history, run->subject, run->time_ms, run->turn);
}

/* Some clients give the start of a prompt as the title. */
static bool repeats_first_prompt(const struct history *outline, const char *title)
{
    if (!outline->turns.count)
        return false;
    char *prompt = text_line(outline->turns.items[0].prompt, SIZE_MAX);
    size_t length = strlen(title), cut = text_ends_with(title, ELLIPSIS) || text_ends_with(title, "...") ? 3 : 0;
    bool repeats = strncmp(prompt, title, MIN(length - cut, COMPARED_BYTES)) == 0 &&
                   (cut || length >= COMPARED_BYTES || !prompt[length]);
    free(prompt);
    return repeats;
}

static enum title_origin origin_of_title(const struct work_tally *tally, const struct history *history)
{
    const struct session *session = tally->work->session;
    LIST_EACH (const struct mark, mark, history->marks)
        if (mark->kind == MARK_NAME && !text_is_blank(mark->value))
            return TITLE_BY_USER;
    if (!text_is_blank(session->name))
        return TITLE_BY_USER;
    if (text_is_blank(session->generated_title) || repeats_first_prompt(&tally->outline, session->generated_title))
        return TITLE_FROM_PROMPT;
    return TITLE_BY_CLIENT;
}

static bool read_head(struct work_tally *tally, const struct roll_call *roll, int64_t now_ms, struct error *err)
{
    struct history recent = {0}, whole = {0};
    bool ok = query_history_page(tally->query, tally->work->id, PART_TURNS | PART_CALLS | PART_TOUCHES,
                                 tally->work->first_turn, tally->end_turn, &recent, err) &&
              query_history(tally->query, tally->work->id, PART_REFS | PART_MARKS, &whole, err);
    if (ok) {
        take_edits(tally, &recent);
        take_tests(tally, &recent);
        take_refs(tally, &whole);
        tally->work->title_origin = origin_of_title(tally, &whole);
        tally->work->ending = conversation_ending(&recent, roll, now_ms, tally->arena);
    }
    history_release(&recent);
    history_release(&whole);
    return ok;
}

static bool read_subagent(struct work_tally *tally, const struct session *subagent, struct error *err)
{
    struct history history = {0};
    bool ok = query_history(tally->query, subagent->id, PART_CALLS | PART_TOUCHES | PART_REFS, &history, err);
    if (ok) {
        take_edits(tally, &history);
        take_tests(tally, &history);
        take_refs(tally, &history);
    }
    history_release(&history);
    return ok;
}

/* A session that was only opened and closed in the window has no turn in it. */
static void find_turns(struct work_tally *tally, const struct session *session)
{
    struct work *work = tally->work;
    const struct filter *window = tally->window;
    LIST_EACH (const struct turn, turn, tally->outline.turns) {
        int64_t end_ms = turn->time_ms ? MAX(turn->time_ms, turn->end_ms) : session->updated_ms;
        if (end_ms < window->since_ms || (window->until_ms && turn->time_ms >= window->until_ms))
            continue;
        work->first_turn = work->session ? work->first_turn : turn->index;
        work->session = session;
        work->last_start_ms = turn->time_ms ? turn->time_ms : end_ms;
        work->last_ms = MAX(work->last_ms, end_ms);
        tally->end_turn = turn->index + 1;
    }
}

bool work_read(struct query *query, const struct family *family, const struct standup_request *request,
               const struct roll_call *roll, struct arena *arena, struct work *out, struct error *err)
{
    *out = (struct work){0};
    struct work_tally tally = {.query = query, .window = &request->filter, .arena = arena, .work = out};
    out->id = arena_strdup(arena, family->head->id);
    bool ok = query_turn_outline(query, family->head, &tally.outline, err);
    out->branch = names_a_branch(family->head->branch) ? family->head->branch : NULL;
    find_turns(&tally, family->head);
    ok = ok && (!out->session || read_head(&tally, roll, request->now_ms, err));
    for (size_t i = 0; ok && out->session && i < family->member_count; i++)
        ok = family->members[i] == family->head || read_subagent(&tally, family->members[i], err);
    history_release(&tally.outline);
    return ok;
}

void work_release(struct work *work)
{
    LIST_RELEASE(work->edits);
    LIST_RELEASE(work->commits);
    LIST_RELEASE(work->prs);
    LIST_RELEASE(work->merges);
    LIST_RELEASE(work->issues);
}

struct file_tally {
    const struct edit *last;
    int64_t edits, recorded_edits;
};

static int compare_tallies(const void *left, const void *right)
{
    const struct file_tally *a = left, *b = right;
    if (a->last->outside != b->last->outside)
        return COMPARE(a->last->outside, b->last->outside);
    if (a->recorded_edits != b->recorded_edits)
        return COMPARE(b->recorded_edits, a->recorded_edits);
    return a->edits != b->edits ? COMPARE(b->edits, a->edits) : strcmp(a->last->event.name, b->last->event.name);
}

static void summarize_edits(struct standup_piece *piece)
{
    LIST(struct file_tally) files = {0};
    struct map file_by_path = {0};
    LIST_EACH (const struct work *const, work, piece->works)
        LIST_EACH (const struct edit, edit, (*work)->edits) {
            size_t at =
                (size_t)*map_at(&file_by_path, hash_text(edit->event.name) + edit->outside, (int64_t)files.count);
            if (at >= files.count)
                LIST_ADD(files, (struct file_tally){edit, 0, 0});
            files.items[at].edits++;
            files.items[at].recorded_edits += !edit->inferred;
            if (edit->event.time_ms >= files.items[at].last->event.time_ms)
                files.items[at].last = edit;
            if (!edit->outside && !edit->from_commit &&
                (!piece->last_edit || edit->event.time_ms >= piece->last_edit->time_ms))
                piece->last_edit = &edit->event;
        }
    LIST_SORT(files, compare_tallies);
    for (size_t i = 0; i < MIN(files.count, KEY_FILES); i++) {
        LIST_ADD(piece->item.key_files, files.items[i].last->event.name);
        if (!files.items[i].recorded_edits)
            LIST_ADD(piece->item.inferred_files, files.items[i].last->event.name);
    }
    piece->item.edits = files.count ? files.items[0].last->event.place : piece->item.start;
    piece->edited_files = (int64_t)files.count;
    map_release(&file_by_path);
    LIST_RELEASE(files);
}

static int compare_event_times(const void *left, const void *right)
{
    const struct event *const *a = left, *const *b = right;
    return (*a)->time_ms != (*b)->time_ms ? COMPARE((*a)->time_ms, (*b)->time_ms) : COMPARE(*a, *b);
}

static void summarize_commits(struct standup_piece *piece)
{
    LIST(const struct event *) commits = {0};
    struct map seen = {0};
    LIST_EACH (const struct work *const, work, piece->works)
        LIST_EACH (const struct event, commit, (*work)->commits)
            if (map_add(&seen, hash_bytes(commit->name, strnlen(commit->name, SHORT_HASH), 0)))
                LIST_ADD(commits, commit);
    LIST_SORT(commits, compare_event_times);
    LIST_EACH (const struct event *const, commit, commits) {
        LIST_ADD(piece->item.commits, (*commit)->name);
        piece->last_commit = *commit;
        piece->first_subject = text_or(piece->first_subject, (*commit)->title);
    }
    map_release(&seen);
    LIST_RELEASE(commits);
}

void piece_summarize(struct standup_piece *piece)
{
    const struct work *latest = piece->works.items[0];
    piece->item.updated_ms = latest->last_ms;
    piece->item.start = (struct standup_place){latest->id, latest->first_turn};
    LIST_EACH (const struct work *const, work, piece->works) {
        LIST_ADD(piece->item.sessions, (*work)->id);
        LIST_EACH (const struct issue_event, issue, (*work)->issues)
            piece->opened_issues += issue->made;
        if ((*work)->tests && (!piece->last_tested || (*work)->test_run.time_ms > piece->last_tested->test_run.time_ms))
            piece->last_tested = *work;
    }
    summarize_edits(piece);
    summarize_commits(piece);
}
