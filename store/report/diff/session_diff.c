#include "store/report/diff/session_diff.h"

#include "store/query/family.h"
#include "store/query/originals.h"
#include "store/record/worktrees.h"
#include "store/report/diff/patchwork.h"
#include "store/util/map.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>
#include <unistd.h>

const char *const FILE_FATE_NAMES[] = {"modified", "created", "deleted", "temporary", NULL};

/* A touch, with the turn in which a person asked for it. */
struct family_change {
    struct touch touch;
    int64_t time_ms; /* never before that of the session's change before it */
    size_t sequence, file;
};

struct family_changes {
    struct family_change *items;
    size_t count, capacity;
};

static bool is_edit(const struct touch *touch)
{
    return touch->kind != TOUCH_READ && !touch->inferred;
}

/* The index knows what was touched, and only the log has the lines. */
static bool fill_in_diffs(struct query *query, struct history *indexed, struct session_diff *diff, struct error *err)
{
    struct history original;
    struct error failure = {0};
    if (!query_original_history(query, indexed->session.id, DETAIL_EDITS, &original, &failure))
        LIST_ADD(diff->notices, arena_strdup(&diff->outline.arena, failure.message));
    struct map diffs = {0};
    for (size_t i = 0; i < original.touches.count; i++) {
        const struct touch *touch = &original.touches.items[i];
        if (is_edit(touch))
            map_put(&diffs, hash_mix(hash_text(touch->path), (uint64_t)touch->call), (int64_t)i);
    }
    LIST_EACH (struct touch, touch, indexed->touches) {
        int64_t at;
        if (is_edit(touch) && map_get(&diffs, hash_mix(hash_text(touch->path), (uint64_t)touch->call), &at))
            touch->diff = arena_strdup(&indexed->arena, original.touches.items[at].diff);
    }
    map_release(&diffs);
    history_release(&original);
    return failure.kind != ERROR_CANCELLED || error_set(err, failure.kind, "%s", failure.message);
}

static bool add_changes_of(struct query *query, const char *id, struct session_diff *diff, struct arena *texts,
                           struct family_changes *out, struct error *err)
{
    struct history history;
    bool ok = query_history(query, id, PART_TOUCHES, &history, err), has_edits = false;
    LIST_EACH (const struct touch, touch, history.touches)
        has_edits = has_edits || is_edit(touch);
    ok = ok && (!has_edits || fill_in_diffs(query, &history, diff, err));

    bool is_subagent = !text_equal(id, diff->outline.session.id);
    int64_t time_ms = history.session.created_ms;
    LIST_EACH (struct touch, touch, history.touches) {
        if (touch->kind == TOUCH_READ)
            continue;
        time_ms = MAX(time_ms, touch->time_ms);
        if (is_subagent)
            touch->turn = outline_turn_at(&diff->outline, time_ms);
        LIST_ADD(*out, (struct family_change){.touch = *touch, .time_ms = time_ms, .sequence = out->count});
    }
    arena_absorb(texts, &history.arena);
    history_release(&history);
    return ok;
}

static int by_time(const void *a, const void *b)
{
    const struct family_change *one = a, *other = b;
    if (one->time_ms != other->time_ms)
        return COMPARE(one->time_ms, other->time_ms);
    return COMPARE(one->sequence, other->sequence);
}

static int by_file(const void *a, const void *b)
{
    const struct family_change *one = a, *other = b;
    return one->file != other->file ? COMPARE(one->file, other->file) : by_time(a, b);
}

static void sort_by_file(struct family_changes *changes)
{
    struct map files = {0};
    LIST_SORT(*changes, by_time);
    LIST_EACH (struct family_change, change, *changes)
        change->file = (size_t)*map_at(&files, hash_text(change->touch.path), (int64_t)files.count);
    LIST_SORT(*changes, by_file);
    map_release(&files);
}

static void close_patch(struct file_diff *file, struct patchwork *work)
{
    if (!work->edits)
        return;
    struct patch patch = patchwork_finish(work);
    file->added = MAX(file->added, 0) + patch_count(&patch, '+');
    file->removed = MAX(file->removed, 0) + patch_count(&patch, '-');
    if (patch.hunks.count)
        LIST_ADD(file->patches, patch);
    else
        patch_release(&patch);
}

/* What changed the file unseen also ends the net change so far. */
static void add_change(struct file_diff *file, struct patchwork *work, const struct touch *touch, struct arena *arena)
{
    if (touch->inferred) {
        file->by_shell = true;
        close_patch(file, work);
        return;
    }
    file->edits++;
    bool deletes_what_is_known = touch->kind == TOUCH_DELETE && work->is_whole;
    if (!text_or(touch->diff, NULL) && !deletes_what_is_known) {
        file->unrecorded_edits++;
        close_patch(file, work);
        return;
    }
    struct patch edit = patch_of_touch(touch, arena);
    if (!patchwork_add(work, &edit, touch->turn)) {
        close_patch(file, work);
        patchwork_add(work, &edit, touch->turn);
    }
    patch_release(&edit);
}

static enum file_fate fate_of(const struct touch *first, const struct touch *last)
{
    if (last->kind == TOUCH_DELETE)
        return first->kind == TOUCH_CREATE ? FATE_TEMPORARY : FATE_DELETED;
    return first->kind == TOUCH_CREATE ? FATE_CREATED : FATE_MODIFIED;
}

static void add_file(struct session_diff *diff, const char *name, const struct family_change *changes, size_t count)
{
    struct arena *arena = &diff->outline.arena;
    const struct touch *first = &changes[0].touch, *last = first;
    struct file_diff file = {.path = arena_strdup(arena, first->path),
                             .name = arena_strdup(arena, name),
                             .turn = first->turn,
                             .added = UNKNOWN,
                             .removed = UNKNOWN};
    struct patchwork work = {0};
    for (size_t i = 0; i < count; i++) {
        /* Committing a file does not change it. */
        if (changes[i].touch.inferred && text_equal(changes[i].touch.tool, COMMIT_TOOL))
            continue;
        last = &changes[i].touch;
        add_change(&file, &work, last, arena);
    }
    close_patch(&file, &work);
    file.by_commit = !file.edits && !file.by_shell;
    file.fate = fate_of(first, last);
    diff->added += MAX(file.added, 0);
    diff->removed += MAX(file.removed, 0);
    LIST_ADD(diff->files, file);
}

static const char *name_of(const struct session_diff *diff, const char *path)
{
    const struct session *session = &diff->outline.session;
    return path_shown_in_repository(session, path);
}

/* The path that `only` names, from our folder or else from the session's. NULL if nothing changed there. */
static char *find_place(const struct session_diff *diff, const struct family_changes *changes, const char *only)
{
    char *here = getcwd(NULL, 0), *found = NULL;
    const char *const bases[] = {here, diff->outline.session.git_root, diff->outline.session.cwd};
    for (size_t i = 0; i < COUNT_OF(bases) && !found; i++) {
        char *place = path_resolve(bases[i], only);
        LIST_EACH (const struct family_change, change, *changes)
            if (!found && path_below(place, change->touch.path))
                found = xstrdup(place);
        free(place);
    }
    free(here);
    return found;
}

static bool ends_in(const char *path, const char *end)
{
    size_t length = strlen(path), end_length = strlen(end);
    return length > end_length && text_ends_with(path, end) && strchr("/\\", path[length - end_length - 1]);
}

static void add_files(struct session_diff *diff, const struct family_changes *changes, const char *only)
{
    char *place = only ? find_place(diff, changes, only) : NULL;
    for (size_t first = 0, end = 0; first < changes->count; first = end) {
        while (end < changes->count && changes->items[end].file == changes->items[first].file)
            end++;
        const char *path = changes->items[first].touch.path;
        if (!only || (place ? path_below(place, path) != NULL : ends_in(path, only)))
            add_file(diff, name_of(diff, path), &changes->items[first], end - first);
    }
    free(place);
}

bool session_diff_build(struct query *query, const char *session_id, const char *only, struct session_diff *out,
                        struct error *err)
{
    *out = (struct session_diff){0};
    const struct session *session = &out->outline.session;
    struct session_list subagents = {0};
    struct family_changes changes = {0};
    struct arena texts = {0};
    bool ok = query_find_session(query, session_id, &out->outline.arena, &out->outline.session, err) &&
              query_turn_outline(query, session, &out->outline, err) &&
              query_descendants(query, session, &subagents, err) &&
              add_changes_of(query, session->id, out, &texts, &changes, err);
    LIST_EACH (const struct session, subagent, subagents)
        ok = ok && add_changes_of(query, subagent->id, out, &texts, &changes, err);
    if (ok) {
        sort_by_file(&changes);
        add_files(out, &changes, only);
    }
    LIST_RELEASE(changes);
    arena_release(&texts);
    session_list_release(&subagents);
    if (ok && only && !out->files.count)
        return error_set(err, ERROR_MISSING, "session %s changed no file called %s",
                         session_short_id(session->id, &out->outline.arena), only);
    return ok;
}

void session_diff_release(struct session_diff *diff)
{
    LIST_EACH (struct file_diff, file, diff->files) {
        LIST_EACH (struct patch, patch, file->patches)
            patch_release(patch);
        LIST_RELEASE(file->patches);
    }
    LIST_RELEASE(diff->files);
    LIST_RELEASE(diff->notices);
    history_release(&diff->outline);
    *diff = (struct session_diff){0};
}
