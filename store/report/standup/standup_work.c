#include "store/report/standup/standup_work.h"

#include "store/record/agents.h"
#include "store/util/json.h"
#include "store/util/map.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    KEY_FILES = 3,
    SHORT_HASH = 7,
};

struct reader {
    struct query *query;
    const struct filter *window;
    struct arena *arena;
    struct work *work;
    struct history outline;
    int end_turn;
};

/* A record without a time is in the window if its turn is. */
static bool in_window(const struct reader *reader, int64_t time_ms, int turn)
{
    return time_ms ? filter_covers(reader->window, time_ms)
                   : turn >= reader->work->first_turn && turn < reader->end_turn;
}

/* A subagent's records go under the turn of its parent during which they were made. */
static struct event event_of(struct reader *reader, const struct history *history, const char *name, int64_t time_ms,
                             int turn)
{
    if (!text_equal(history->session.id, reader->work->id))
        turn = outline_turn_at(&reader->outline, time_ms);
    if (!time_ms && turn >= 0 && (size_t)turn < reader->outline.turns.count)
        time_ms = reader->outline.turns.items[turn].time_ms;
    return (struct event){arena_strdup(reader->arena, name), time_ms, {reader->work->id, turn}};
}

static const char *path_in_repository(const struct session *session, const char *path)
{
    return text_or(path_below(text_or(session->git_root, session->cwd), path), NULL);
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

static void take_edits(struct reader *reader, const struct history *history)
{
    LIST_EACH (const struct touch, touch, history->touches) {
        if (touch->kind == TOUCH_READ || !touch->path || !in_window(reader, touch->time_ms, touch->turn))
            continue;
        const char *inside =
            path_is_absolute(touch->path) ? path_in_repository(&history->session, touch->path) : touch->path;
        inside = inside ? inside : path_in_repository(reader->work->session, touch->path);
        if (inside && strchr(inside, '\\'))
            inside = with_slashes(inside, reader->arena);
        if (inside || !is_scratch(touch->path))
            LIST_ADD(reader->work->edits,
                     (struct edit){event_of(reader, history, inside ? inside : path_name(touch->path), touch->time_ms,
                                            touch->turn),
                                   !inside});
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

static int64_t commit_time(const struct mark *binding)
{
    cJSON *detail = binding->detail ? json_parse(binding->detail, NULL) : NULL;
    int64_t time_ms = json_time(detail, "committed_at");
    cJSON_Delete(detail);
    return time_ms ? time_ms : binding->time_ms;
}

static void take_refs(struct reader *reader, const struct history *history)
{
    struct work *work = reader->work;
    LIST_EACH (const struct ref, ref, history->refs) {
        bool recent = in_window(reader, ref->time_ms, ref->turn);
        if (!ref->made || !ref->value)
            continue;
        struct event event = event_of(reader, history, ref->value, ref->time_ms, ref->turn);
        if (ref->type == REF_COMMIT && recent && !is_unbound(history, ref->value))
            LIST_ADD(work->commits, event);
        else if (ref->type == REF_PR && (!reader->window->until_ms || event.time_ms < reader->window->until_ms))
            LIST_ADD(work->prs, (struct pr_event){event, arena_strdup(reader->arena, ref->url), recent});
    }
    LIST_EACH (const struct mark, mark, history->marks) {
        int64_t time_ms = mark->kind == MARK_BOUND ? commit_time(mark) : 0;
        if (time_ms && filter_covers(reader->window, time_ms) && !is_unbound(history, mark->value))
            LIST_ADD(work->commits,
                     event_of(reader, history, mark->value, time_ms, outline_turn_at(&reader->outline, time_ms)));
    }
}

static void take_tests(struct reader *reader, const struct history *history)
{
    const struct call *run = last_test_run(history);
    struct work *work = reader->work;
    if (!run || !in_window(reader, run->time_ms, run->turn) || (work->tests && run->time_ms < work->test_run.time_ms))
        return;
    work->tests = test_result_of(run);
    work->test_run = event_of(reader, history, run->subject, run->time_ms, run->turn);
}

static bool read_head(struct reader *reader, int64_t now_ms, struct error *err)
{
    struct history recent = {0}, whole = {0};
    bool ok = query_history_page(reader->query, reader->work->id, PART_TURNS | PART_CALLS | PART_TOUCHES,
                                 reader->work->first_turn, reader->end_turn, &recent, err) &&
              query_history(reader->query, reader->work->id, PART_REFS | PART_MARKS, &whole, err);
    if (ok) {
        take_edits(reader, &recent);
        take_tests(reader, &recent);
        take_refs(reader, &whole);
        reader->work->ending = conversation_ending(&recent, now_ms, reader->arena);
    }
    history_release(&recent);
    history_release(&whole);
    return ok;
}

static bool read_subagent(struct reader *reader, const struct session *subagent, struct error *err)
{
    struct history history = {0};
    bool ok = query_history(reader->query, subagent->id, PART_CALLS | PART_TOUCHES | PART_REFS, &history, err);
    if (ok) {
        take_edits(reader, &history);
        take_tests(reader, &history);
        take_refs(reader, &history);
    }
    history_release(&history);
    return ok;
}

/* A session that was only opened and closed in the window has no turn in it. */
static void find_turns(struct reader *reader, const struct session *session)
{
    struct work *work = reader->work;
    const struct filter *window = reader->window;
    LIST_EACH (const struct turn, turn, reader->outline.turns) {
        int64_t end_ms = turn->time_ms ? MAX(turn->time_ms, turn->end_ms) : session->updated_ms;
        if (end_ms < window->since_ms || (window->until_ms && turn->time_ms >= window->until_ms))
            continue;
        work->first_turn = work->session ? work->first_turn : turn->index;
        work->session = session;
        work->last_ms = MAX(work->last_ms, end_ms);
        reader->end_turn = turn->index + 1;
    }
}

bool work_read(struct query *query, const struct family *family, const struct standup_request *request,
               struct arena *arena, struct work *out, struct error *err)
{
    *out = (struct work){0};
    struct reader reader = {.query = query, .window = &request->filter, .arena = arena, .work = out};
    out->id = arena_strdup(arena, family->head->id);
    bool ok = query_turn_outline(query, family->head, &reader.outline, err);
    find_turns(&reader, family->head);
    ok = ok && (!out->session || read_head(&reader, request->now_ms, err));
    for (size_t i = 0; ok && out->session && i < family->member_count; i++)
        ok = family->members[i] == family->head || read_subagent(&reader, family->members[i], err);
    history_release(&reader.outline);
    return ok;
}

void work_release(struct work *work)
{
    LIST_RELEASE(work->edits);
    LIST_RELEASE(work->commits);
    LIST_RELEASE(work->prs);
}

struct file_tally {
    const struct edit *last;
    int64_t edits;
};

static int compare_tallies(const void *left, const void *right)
{
    const struct file_tally *a = left, *b = right;
    if (a->last->outside != b->last->outside)
        return COMPARE(a->last->outside, b->last->outside);
    return a->edits != b->edits ? COMPARE(b->edits, a->edits) : strcmp(a->last->event.name, b->last->event.name);
}

static void summarize_edits(struct piece *piece)
{
    LIST(struct file_tally) files = {0};
    struct map file_by_path = {0};
    LIST_EACH (const struct work *const, work, piece->works)
        LIST_EACH (const struct edit, edit, (*work)->edits) {
            size_t at =
                (size_t)*map_at(&file_by_path, hash_text(edit->event.name) + edit->outside, (int64_t)files.count);
            if (at >= files.count)
                LIST_ADD(files, (struct file_tally){edit, 0});
            files.items[at].edits++;
            if (edit->event.time_ms >= files.items[at].last->event.time_ms)
                files.items[at].last = edit;
            if (!edit->outside && (!piece->last_edit || edit->event.time_ms >= piece->last_edit->time_ms))
                piece->last_edit = &edit->event;
        }
    LIST_SORT(files, compare_tallies);
    for (size_t i = 0; i < MIN(files.count, KEY_FILES); i++)
        LIST_ADD(piece->item.key_files, files.items[i].last->event.name);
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

static void summarize_commits(struct piece *piece)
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
    }
    map_release(&seen);
    LIST_RELEASE(commits);
}

void piece_summarize(struct piece *piece)
{
    const struct work *latest = piece->works.items[0];
    piece->item.updated_ms = latest->last_ms;
    piece->item.start = (struct standup_place){latest->id, latest->first_turn};
    LIST_EACH (const struct work *const, work, piece->works) {
        LIST_ADD(piece->item.sessions, (*work)->id);
        if ((*work)->tests && (!piece->last_tested || (*work)->test_run.time_ms > piece->last_tested->test_run.time_ms))
            piece->last_tested = *work;
    }
    summarize_edits(piece);
    summarize_commits(piece);
}
