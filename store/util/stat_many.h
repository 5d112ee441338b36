/* A refresh in which nothing changed is mostly the kernel looking up paths, which several cores do side by side. */
#pragma once

#include <stddef.h>
#include <sys/stat.h>

struct path_status {
    const char *path;
    struct stat status;
    int failure; /* the errno of stat, or 0 */
};

void stat_one(struct path_status *item);
void stat_many(struct path_status *items, size_t count);
