#include "store/archive/aside.h"

#include "store/archive/archive_name.h"
#include "store/archive/dropped.h"
#include "store/archive/folder.h"
#include "store/record/session_file.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static void add_copy(struct kept_copies *out, const char *id, int number, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        LIST_ADD(*out, (struct kept_copy){arena_strdup(&out->arena, id), arena_strdup(&out->arena, path), number,
                                          file_modified_ms(&status), status.st_size});
}

static void list_set_aside(const struct settings *settings, const char *id, struct kept_copies *out)
{
    const char *folder = arena_adopt(&out->arena, archive_aside_folder(settings, id));
    struct strings names = {0};
    folder_list(folder, &out->arena, &names, NULL);
    LIST_EACH (const char *const, name, names) {
        const char *stem = arena_adopt(&out->arena, archive_id(*name));
        int64_t number;
        if (stem && text_to_int(stem, &number) && number > 0 && number < INT_MAX)
            add_copy(out, id, (int)number, arena_adopt(&out->arena, path_join(folder, *name)));
    }
    LIST_RELEASE(names);
}

static void list_earlier_part(const struct settings *settings, const char *id, struct kept_copies *out)
{
    add_copy(out, id, EARLIER_PART, arena_adopt(&out->arena, archive_path(settings->earlier_folder, id)));
}

static void list_all(const struct settings *settings, struct kept_copies *out)
{
    struct arena *arena = &out->arena;
    struct strings files = {0}, folders = {0};
    folder_list(settings->earlier_folder, arena, &files, NULL);
    folder_list(arena_adopt(arena, archive_aside_root(settings)), arena, &folders, NULL);
    LIST_EACH (const char *const, name, files) {
        const char *id = arena_adopt(arena, archive_id(*name));
        if (id)
            list_earlier_part(settings, id, out);
    }
    LIST_EACH (const char *const, name, folders) {
        const char *id = arena_adopt(arena, archive_id(arena_printf(arena, "%s.jsonl", *name)));
        if (id)
            list_set_aside(settings, id, out);
    }
    LIST_RELEASE(files);
    LIST_RELEASE(folders);
}

static int by_id_and_number(const void *left, const void *right)
{
    const struct kept_copy *a = left, *b = right;
    int order = strcmp(a->id, b->id);
    return order ? order : COMPARE(a->number, b->number);
}

void archive_list_copies(const struct settings *settings, const char *id, struct kept_copies *out)
{
    if (id) {
        list_earlier_part(settings, id, out);
        list_set_aside(settings, id, out);
    } else {
        list_all(settings, out);
    }
    LIST_SORT(*out, by_id_and_number);
}

void kept_copies_release(struct kept_copies *copies)
{
    LIST_RELEASE(*copies);
    arena_release(&copies->arena);
}

bool archive_load_copy(const struct kept_copy *copy, struct history *out, struct error *err)
{
    return session_file_read(copy->path, copy->id, out, err) != FILE_UNREADABLE;
}

static bool has_all_of(const struct kept_copy *copy, const struct history *history)
{
    struct history kept;
    struct difference difference;
    archive_load_copy(copy, &kept, NULL);
    history_compare(&kept, history, &difference);
    bool has_all = !difference.missing.count && !difference.changed.count;
    difference_release(&difference);
    history_release(&kept);
    return has_all;
}

bool aside_add(const struct settings *settings, const struct history *history, bool *added, struct error *err)
{
    struct kept_copies copies = {0};
    list_set_aside(settings, history->session.id, &copies);
    int last = 0;
    *added = true;
    LIST_EACH (const struct kept_copy, copy, copies) {
        last = MAX(last, copy->number);
        *added = *added && !has_all_of(copy, history);
    }
    const char *folder = arena_adopt(&copies.arena, archive_aside_folder(settings, history->session.id));
    bool ok =
        !*added || archive_write_whole(arena_printf(&copies.arena, "%s/%d.jsonl", folder, last + 1), history, err);
    kept_copies_release(&copies);
    return ok;
}

static bool remove_copy(const struct kept_copy *copy, struct error *err)
{
    if (unlink(copy->path) != 0)
        return error_from_errno(err, "remove", copy->path);
    char *folder = path_folder(copy->path);
    if (copy->number != EARLIER_PART)
        rmdir(folder); /* if that was the last */
    free(folder);
    return true;
}

/* Sets the file's session aside if the restored copy has some of it in other words. With `joins`, adds the rest. */
static bool make_way(const struct settings *settings, const char *folder, struct history *restored, bool joins,
                     struct error *err)
{
    char *path = archive_path(folder, restored->session.id);
    struct history old;
    struct difference difference;
    bool added, ok = session_file_read(path, restored->session.id, &old, err) != FILE_UNREADABLE;
    history_compare(restored, &old, &difference);
    if (ok && difference.changed.count)
        ok = aside_add(settings, &old, &added, err);
    if (joins)
        history_join(restored, &old, JOIN_OURS_STANDS, NULL);
    difference_release(&difference);
    history_release(&old);
    free(path);
    return ok;
}

static bool restore_locked(const struct settings *settings, const struct kept_copy *copy, struct error *err)
{
    char *path = archive_path(settings->earlier_folder, copy->id);
    struct history restored;
    bool ok = archive_load_copy(copy, &restored, err) &&
              (restored.session.id || error_set(err, ERROR_FAILED, "%s holds no session", copy->path)) &&
              make_way(settings, settings->archive_folder, &restored, false, err) &&
              make_way(settings, settings->earlier_folder, &restored, true, err);
    if (ok) {
        restored.provenance.restored = true;
        dropped_forget(settings, copy->id);
    }
    ok = ok && archive_write_whole(path, &restored, err) && (copy->number == EARLIER_PART || remove_copy(copy, err));
    history_release(&restored);
    free(path);
    return ok;
}

bool archive_restore(const struct settings *settings, const struct kept_copy *copy, struct error *err)
{
    int lock = archive_lock(settings, err);
    if (lock < 0)
        return false;
    bool ok = restore_locked(settings, copy, err);
    close(lock);
    return ok;
}

/* The earlier part may still have the words of the copy that goes, unseen behind the log's, and so may the file of a
 * session without a log. The session as it reads now has all else that they have. */
static bool renew_file(const char *folder, const struct history *shown, struct error *err)
{
    char *path = archive_path(folder, shown->session.id);
    struct history old, renewed = history_borrow(shown);
    enum file_state state = session_file_read(path, shown->session.id, &old, err);
    bool ok = state != FILE_UNREADABLE;
    if (state == FILE_WHOLE || state == FILE_DAMAGED) {
        history_join(&renewed, &old, JOIN_OURS_STANDS, NULL);
        renewed.provenance =
            (struct provenance){.reader = shown->provenance.reader, .restored = old.provenance.restored};
        renewed.marks.count = 0;
        LIST_EACH (const struct mark, mark, old.marks)
            LIST_ADD(renewed.marks, *mark);
        ok = archive_write_whole(path, &renewed, err);
    }
    history_release(&renewed);
    history_release(&old);
    free(path);
    return ok;
}

static bool drop_locked(const struct settings *settings, const struct kept_copy *copy, const struct history *remaining,
                        struct error *err)
{
    struct history going;
    archive_load_copy(copy, &going, NULL);
    bool ok = !going.session.id || dropped_add(settings, &going, remaining, err);
    if (ok && copy->number != EARLIER_PART)
        ok = renew_file(settings->earlier_folder, remaining, err) &&
             (!remaining->session.archived || renew_file(settings->archive_folder, remaining, err));
    ok = ok && remove_copy(copy, err);
    history_release(&going);
    return ok;
}

bool archive_drop(const struct settings *settings, const struct kept_copy *copy, const struct history *remaining,
                  struct error *err)
{
    int lock = archive_lock(settings, err);
    if (lock < 0)
        return false;
    bool ok = drop_locked(settings, copy, remaining, err);
    close(lock);
    return ok;
}
