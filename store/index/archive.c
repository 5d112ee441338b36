#include "store/index/archive.h"

#include "store/archive/archive_name.h"
#include "store/record/agents.h"
#include "store/record/history_jsonl.h"
#include "store/util/file.h"
#include "store/util/jsonl.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* One name does, since one refresh runs at a time. */
#define UNFINISHED_NAME ".unfinished"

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

int64_t archive_file_size(const struct settings *settings, const char *id)
{
    char *path = archive_path(settings->archive_folder, id);
    struct stat status;
    int64_t size = stat(path, &status) == 0 ? status.st_size : UNKNOWN;
    free(path);
    return size;
}

static bool append(const struct settings *settings, const char *path, int flags, const struct buf *text,
                   struct error *err)
{
    flags |= O_WRONLY | O_APPEND | O_CLOEXEC;
    int fd = open(path, flags, 0600);
    if (fd < 0 && errno == ENOENT && folder_make(settings->archive_folder, NULL))
        fd = open(path, flags, 0600);
    bool ok = fd >= 0 && file_write_all(fd, text->data, text->length);
    ok = (fd < 0 || close(fd) == 0) && ok;
    return ok || error_from_errno(err, "write", path);
}

bool archive_add(const struct settings *settings, const struct archive_write *write, struct error *err)
{
    struct history kept = *write->batch;
    kept.claims.items = NULL;
    kept.claims.count = kept.claims.capacity = 0;
    LIST_EACH (const struct claim, claim, write->batch->claims)
        if (!map_get(write->lost, claim->uid, NULL))
            LIST_ADD(kept.claims, *claim);
    struct buf text = {0};
    history_write_jsonl(&kept, &text);
    char *path = archive_path(settings->archive_folder, kept.session.id);
    char *unfinished = path_join(settings->archive_folder, UNFINISHED_NAME);
    bool ok = append(settings, write->replaces ? unfinished : path,
                     write->replaces && write->first ? O_CREAT | O_TRUNC : 0, &text, err);
    if (ok && write->replaces && write->last && rename(unfinished, path) != 0)
        ok = error_from_errno(err, "write", path);
    free(unfinished);
    free(path);
    buf_release(&text);
    LIST_RELEASE(kept.claims);
    return ok;
}

bool archive_begins_before(const struct settings *settings, const struct session *read)
{
    char *path = archive_path(settings->archive_folder, read->id);
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){0}, NULL);
    struct jsonl_record first;
    int64_t created_ms = file && jsonl_next(file, &first) ? json_time(first.value, "created_at") : 0;
    if (file)
        jsonl_close(file, NULL);
    free(path);
    return created_ms && (!read->created_ms || read->created_ms > created_ms);
}

bool archive_set_aside(const struct settings *settings, const char *id, struct error *err)
{
    char *path = archive_path(settings->archive_folder, id), *earlier = archive_path(settings->earlier_folder, id);
    bool ok = folder_make(settings->earlier_folder, err) &&
              (rename(path, earlier) == 0 || error_from_errno(err, "move", path));
    free(earlier);
    free(path);
    return ok;
}

void archive_remove(const struct settings *settings, const char *id)
{
    char *paths[] = {archive_path(settings->earlier_folder, id), archive_path(settings->archive_folder, id),
                     path_join(settings->archive_folder, UNFINISHED_NAME)};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        unlink(paths[i]);
        free(paths[i]);
    }
}
