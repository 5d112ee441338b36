#include "store/query/own_files.h"

#include "store/archive/sync_folder.h"
#include "store/record/agents.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_LINKS = 8
};

/* Where writing to the path would land, also if nothing is there yet. */
static const char *real_target(const char *path, struct arena *arena)
{
    char link[PATH_MAX];
    for (int links = 0; links < MOST_LINKS; links++) {
        ssize_t length = readlink(path, link, sizeof link);
        if (length <= 0)
            break;
        const char *to = arena_strndup(arena, link, (size_t)length);
        path = *to == '/' ? to : arena_adopt(arena, path_join(arena_adopt(arena, path_folder(path)), to));
    }
    const char *folder = strchr(path, '/') ? arena_adopt(arena, path_folder(path)) : ".";
    const char *real_folder = arena_adopt(arena, realpath(folder, NULL));
    return real_folder ? arena_adopt(arena, path_join(real_folder, path_name(path))) : path;
}

/* A folder that holds the home itself, as one in the config may, is no one's own. */
static const char *part_below(const struct settings *settings, const char *folder, const char *target,
                              struct arena *arena)
{
    const char *real = arena_adopt(arena, realpath(folder, NULL));
    const char *home = arena_adopt(arena, realpath(settings->home, NULL));
    return real && !(home && path_below(real, home)) ? path_below(real, target) : NULL;
}

static bool find_owner_by_folder(struct query *query, const char *target, struct arena *arena, const char **owner,
                                 struct error *err)
{
    const struct settings *settings = query_settings(query);
    if (part_below(settings, settings->archive_folder, target, arena) ||
        (access(target, F_OK) == 0 && (part_below(settings, settings->data_folder, target, arena) ||
                                       part_below(settings, settings->cache_folder, target, arena))))
        *owner = "daybook";
    struct stmt roots = query_prepare(query, "SELECT source, path FROM root");
    while (!*owner && stmt_next(&roots)) {
        const char *source = stmt_copy(&roots, 0, arena), *root = stmt_text(&roots, 1);
        const char *below = part_below(settings, root, target, arena);
        if (below && !text_equal(source, own_copies.source))
            *owner = agent_of(source).name;
        else if (below && sync_is_device(root, arena_strndup(arena, below, strcspn(below, "/"))))
            *owner = "daybook sync";
    }
    return stmt_finish(&roots, err);
}

/* For a hard link, and a log that is a link to somewhere else. */
static bool find_owner_by_file(struct query *query, const char *target, const char **owner, struct arena *arena,
                               struct error *err)
{
    static const char FILES[] =
        "SELECT DISTINCT json_extract(files, '$.source'), json_extract(file.value, '$.path')"
        " FROM unit_detail, json_each(files, '$.files') file";
    struct stat wanted, status;
    if (*owner || stat(target, &wanted) != 0 || !S_ISREG(wanted.st_mode))
        return true;
    struct stmt files = query_prepare(query, FILES);
    while (!*owner && stmt_next(&files)) {
        const char *path = stmt_text(&files, 1);
        if (!path || stat(path, &status) != 0 || status.st_dev != wanted.st_dev || status.st_ino != wanted.st_ino)
            continue;
        const char *source = stmt_copy(&files, 0, arena);
        *owner = text_equal(source, own_copies.source) ? "daybook" : agent_of(source).name;
    }
    return stmt_finish(&files, err);
}

bool query_check_output(struct query *query, const char *path, struct error *err)
{
    struct arena arena = {0};
    const char *target = real_target(path, &arena), *owner = NULL;
    bool ok = find_owner_by_folder(query, target, &arena, &owner, err) &&
              find_owner_by_file(query, target, &owner, &arena, err);
    if (ok && owner)
        ok = error_set(err, ERROR_USAGE, "%s is among %s's own files; write to another place", path, owner);
    arena_release(&arena);
    return ok;
}
