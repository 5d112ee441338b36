#include "store/util/file.h"

#include "store/util/map.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

int file_open(const char *path, struct error *err)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        error_from_errno(err, "read", path);
    } else if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_set(err, ERROR_FAILED, "cannot read %s: not a regular file", path);
        close(fd);
        fd = -1;
    }
    return fd;
}

bool file_read_all(int fd, const char *name, size_t limit, struct buf *out, struct error *err)
{
    for (size_t start = out->length; out->length - start <= limit;) {
        buf_reserve(out, 4096);
        ssize_t got = read(fd, out->data + out->length, out->capacity - out->length - 1);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return error_from_errno(err, "read", name);
        out->length += (size_t)MAX(got, 0);
        out->data[out->length] = '\0';
    }
    return error_set(err, ERROR_LIMIT, "%s is larger than the limit of %s bytes", name,
                     number_grouped((int64_t)limit).text);
}

bool file_read(const char *path, size_t limit, struct buf *out, struct error *err)
{
    int fd = file_open(path, err);
    if (fd < 0)
        return false;
    struct stat status;
    bool too_large = fstat(fd, &status) == 0 && (uint64_t)status.st_size > limit;
    bool ok = too_large ? error_set(err, ERROR_LIMIT, "%s is larger than the limit of %s bytes", path,
                                    number_grouped((int64_t)limit).text)
                        : file_read_all(fd, path, limit, out, err);
    close(fd);
    return ok;
}

bool file_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t wrote = write(fd, (const char *)bytes + done, length - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(wrote, 0);
    }
    return true;
}

/* On macOS, fsync leaves the bytes in the drive's cache. Some file systems there offer no more than that. */
static bool sync_to_disk(int fd)
{
#ifdef F_FULLFSYNC
    if (fcntl(fd, F_FULLFSYNC) == 0)
        return true;
#endif
    return fsync(fd) == 0;
}

static void sync_folder(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        sync_to_disk(fd);
        close(fd);
    }
}

bool file_replace(const char *path, const void *bytes, size_t length, enum file_durability durability,
                  struct error *err)
{
    char *folder = path_folder(path), *temporary = path_join(folder, ".daybook-tmp-XXXXXX");
    struct stat old;
    int fd = mkstemp(temporary);
    bool ok = fd >= 0 && (stat(path, &old) != 0 || fchmod(fd, old.st_mode & 0777) == 0) &&
              file_write_all(fd, bytes, length) && (durability == FILE_CACHED || sync_to_disk(fd));
    if (fd >= 0)
        ok = close(fd) == 0 && ok && rename(temporary, path) == 0;
    if (!ok)
        error_from_errno(err, "write", path);
    if (!ok && fd >= 0)
        unlink(temporary);
    if (ok && durability == FILE_SYNCED)
        sync_folder(folder);
    free(temporary);
    free(folder);
    return ok;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

uint64_t file_stamp(const struct stat *status)
{
    /* The change time catches a rewrite that put the modification time back, and a change of permissions. */
    int64_t facts[] = {status->st_size,         (int64_t)status->st_ino, status->st_mtim.tv_sec,
                       status->st_mtim.tv_nsec, status->st_ctim.tv_sec,  status->st_ctim.tv_nsec};
    return hash_bytes(facts, sizeof facts, 0);
}

uint64_t file_content_stamp(const struct stat *status)
{
    int64_t facts[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
    return hash_bytes(facts, sizeof facts, 0);
}

int64_t file_modified_ms(const struct stat *status)
{
    return status->st_mtim.tv_sec * SECOND_MS + status->st_mtim.tv_nsec / 1000000;
}

bool folder_make(const char *path, struct error *err)
{
    if (mkdir(path, 0700) == 0 || (errno == EEXIST && file_is_folder(path)))
        return true;
    if (errno != ENOENT || !*path)
        return error_from_errno(err, "create", path);
    char *parent = path_folder(path);
    bool ok = strcmp(parent, path) != 0 ? folder_make(parent, err) : error_from_errno(err, "create", path);
    free(parent);
    return ok && (mkdir(path, 0700) == 0 || errno == EEXIST || error_from_errno(err, "create", path));
}

bool folder_list(const char *path, struct arena *arena, struct strings *names, struct error *err)
{
    DIR *folder = opendir(path);
    if (!folder)
        return error_from_errno(err, "list", path);
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder)); errno = 0)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            LIST_ADD(*names, arena_strdup(arena, entry->d_name));
    bool ok = !errno || error_from_errno(err, "list", path);
    closedir(folder);
    LIST_SORT(*names, compare_strings);
    return ok;
}

char *folder_make_temporary(const char *purpose, struct error *err)
{
    char *path = xformat("%s/daybook-%s-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"), purpose);
    if (mkdtemp(path))
        return path;
    error_from_errno(err, "create", path);
    free(path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
