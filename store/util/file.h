/* Files and folders on this machine. What daybook creates is private: folders 0700, files 0600. */
#pragma once

#include "store/util/arena.h"
#include "store/util/error.h"

#include <sys/stat.h>

/* Opens a regular file for reading, or returns -1. A pipe or device is refused, since reading one may never end. */
int file_open(const char *path, struct error *err);
/* Adds the file's bytes to `out`; ERROR_LIMIT if it holds more than `limit`. */
bool file_read(const char *path, size_t limit, struct buf *out, struct error *err);
bool file_read_all(int fd, const char *name, size_t limit, struct buf *out, struct error *err);
bool file_write_all(int fd, const void *bytes, size_t length); /* leaves errno set */

enum file_durability {
    FILE_CACHED, /* survives a kill */
    FILE_SYNCED, /* survives a power cut too */
};
/* Replaces the file atomically, through a dot-file beside it, and keeps the mode of the one that was there. */
bool file_replace(const char *path, const void *bytes, size_t length, enum file_durability durability,
                  struct error *err);

bool file_exists(const char *path);
bool file_is_folder(const char *path);
/* Changes whenever the file's content may have. */
uint64_t file_stamp(const struct stat *status);
/* By size and modification time alone, so that a link, a new mode or a faithful copy leaves it as it is. */
uint64_t file_content_stamp(const struct stat *status);
int64_t file_modified_ms(const struct stat *status);

bool folder_make(const char *path, struct error *err); /* with its parents */
/* Adds the names in the folder, sorted, without `.` and `..`. The arena owns them. */
bool folder_list(const char *path, struct arena *arena, struct strings *names, struct error *err);
/* A new private folder under $TMPDIR, or NULL. */
char *folder_make_temporary(const char *purpose, struct error *err);
/* Removes a folder of our own with all in it. Links are not followed. */
void folder_remove(const char *path);
