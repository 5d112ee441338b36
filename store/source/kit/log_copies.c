#include "store/source/kit/log_copies.h"

#include <sys/stat.h>

static int64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

const char *log_fullest_copy(const struct unit *unit, int role, struct error *err)
{
    const char *fullest = NULL;
    LIST_EACH (const struct unit_file, file, unit->files)
        if (file->role == role && (!fullest || size_of(file->path) > size_of(fullest)))
            fullest = file->path;
    if (!fullest)
        error_set(err, ERROR_MISSING, "session %s has no log", unit->id);
    return fullest;
}
