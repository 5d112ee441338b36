#include "store/source/kit/log_copies.h"

#include "store/util/text.h"

#include <string.h>

#include <sys/stat.h>

int64_t log_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

const char *log_fullest_copy(const struct unit *unit, int role, struct error *err)
{
    const char *fullest = NULL;
    LIST_EACH (const struct unit_file, file, unit->files)
        if (file->role == role && (!fullest || log_size(file->path) > log_size(fullest)))
            fullest = file->path;
    if (!fullest)
        error_set(err, ERROR_MISSING, "session %s has no log", unit->id);
    return fullest;
}

const char *log_name_stem(struct arena *arena, const char *name, const char *suffix)
{
    if (*name == '.' || !text_ends_with(name, suffix))
        return NULL;
    return arena_strndup(arena, name, strlen(name) - strlen(suffix));
}
