/* The journal's backups, in DATA/backups/journal-NUMBER-YYYYMMDD.db. Whoever makes one holds the journal's write lock.
 */
#pragma once

#include "store/config/settings.h"

#define BACKUPS_FOLDER "backups"

struct backup {
    int64_t number; /* rises from 1 */
    int64_t day;    /* YYYYMMDD */
    const char *path;
};

struct backups {
    struct arena arena;
    struct backup *items; /* newest first */
    size_t count, capacity;
};

void backups_list(const struct settings *settings, struct backups *out);
void backups_release(struct backups *backups);
/* 0 if there is none. */
int64_t backups_newest_number(const struct settings *settings);

/* Copies what is committed, and removes the backups that this outdates. */
bool backup_make(const struct settings *settings, int64_t number, struct error *err);
/* For changes that can wait, as an agent's many logged turns can: true if the journal has some that no backup has, and
 * is either small or was not copied a moment ago. */
bool backup_is_due(const struct settings *settings);

/* Notes that the journal's file and the newest backup's are sound as they now are. */
void backup_vouch(const struct settings *settings);
/* False if anything has touched either since. */
bool backup_is_vouched_for(const struct settings *settings);
