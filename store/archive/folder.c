#include "store/archive/folder.h"

#include "store/archive/archive_name.h"
#include "store/record/agents.h"
#include "store/record/history_jsonl.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

bool archive_wants(const struct settings *settings, const char *source)
{
    if (!config_find(settings, "history", "archive"))
        return agent_of(source).archived_by_default;
    struct arena arena = {0};
    struct strings agents = {0};
    config_list(settings, "history", "archive", &arena, &agents);
    bool wanted = strings_contain(&agents, source);
    LIST_RELEASE(agents);
    arena_release(&arena);
    return wanted;
}

int64_t archive_stamp(const struct settings *settings, const char *id)
{
    char *path = archive_path(settings->archive_folder, id);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    free(path);
    return exists ? (int64_t)(file_content_stamp(&status) >> 2 | 2) : 0;
}

char *archive_aside_root(const struct settings *settings)
{
    return path_join(settings->archive_folder, "set-aside");
}

char *archive_aside_folder(const struct settings *settings, const char *id)
{
    char *root = archive_aside_root(settings), *folder = archive_path(root, id);
    *strrchr(folder, '.') = '\0';
    free(root);
    return folder;
}

char *archive_dropped_path(const struct settings *settings, const char *id)
{
    char *folder = path_join(settings->archive_folder, "dropped"), *path = archive_path(folder, id);
    free(folder);
    return path;
}

bool archive_has_other_copies(const struct settings *settings, const char *id)
{
    char *earlier = archive_path(settings->earlier_folder, id), *aside = archive_aside_folder(settings, id);
    bool has = file_exists(earlier) || file_exists(aside);
    free(earlier);
    free(aside);
    return has;
}

void archive_remove(const struct settings *settings, const char *id)
{
    char *aside = archive_aside_folder(settings, id);
    folder_remove(aside);
    free(aside);
    char *paths[] = {archive_path(settings->earlier_folder, id), archive_path(settings->archive_folder, id),
                     archive_dropped_path(settings, id)};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        unlink(paths[i]);
        free(paths[i]);
    }
}

static void remove_leftovers(const char *folder)
{
    struct arena arena = {0};
    struct strings names = {0};
    folder_list(folder, &arena, &names, NULL);
    LIST_EACH (const char *const, name, names)
        if (text_starts_with(*name, UNFINISHED_PREFIX) || text_starts_with(*name, ".daybook-tmp-"))
            unlink(arena_adopt(&arena, path_join(folder, *name)));
    LIST_RELEASE(names);
    arena_release(&arena);
}

void archive_tidy(const struct settings *settings)
{
    int lock = file_is_folder(settings->archive_folder) ? archive_lock(settings, NULL) : -1;
    if (lock < 0)
        return;
    remove_leftovers(settings->archive_folder);
    remove_leftovers(settings->earlier_folder);
    close(lock);
}

int archive_lock(const struct settings *settings, struct error *err)
{
    if (!folder_make(settings->archive_folder, err))
        return -1;
    int folder = open(settings->archive_folder, O_RDONLY | O_CLOEXEC);
    if (folder < 0)
        error_from_errno(err, "open", settings->archive_folder);
    while (folder >= 0 && flock(folder, LOCK_EX) != 0 && errno == EINTR) {
    }
    return folder;
}

bool archive_write_whole(const char *path, const struct history *history, struct error *err)
{
    struct history here = *history;
    here.session.device = NULL;
    struct buf lines = {0};
    history_write_whole_jsonl(&here, &lines);
    char *folder = path_folder(path);
    bool ok = folder_make(folder, err) && file_replace(path, lines.data, lines.length, FILE_SYNCED, err);
    free(folder);
    buf_release(&lines);
    return ok;
}
