/* The hash is put in as a page goes into the database file, and checked as it comes out. Pages in the write-ahead log
 * go unchecked: they lie there only until the writer closes it, or SQLite next moves them over. */
#include "store/schema/checked_pages.h"

#include "store/util/map.h"

#include <pthread.h>
#include <sqlite3.h>
#include <string.h>

#define VFS_NAME "daybook-checked"

enum {
    HASHED_BYTES = INDEX_PAGE_BYTES - PAGE_HASH_BYTES
};

/* It follows the platform's own file in the room that SQLite gives, so the methods that are not replaced work on that
 * as they always do. */
struct checked_file {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *plain;
};

static sqlite3_vfs *plain_vfs;

static const sqlite3_io_methods *plain_methods(const sqlite3_file *file)
{
    return ((const struct checked_file *)file->pMethods)->plain;
}

/* With its place, so that a page which was written over another does not pass for that. */
static uint64_t hash_of_page(const void *page, sqlite3_int64 offset)
{
    return hash_mix(hash_bytes(page, HASHED_BYTES, 0), (uint64_t)offset);
}

static int read_checked(sqlite3_file *file, void *into, int length, sqlite3_int64 offset)
{
    int code = plain_methods(file)->xRead(file, into, length, offset);
    if (length != INDEX_PAGE_BYTES)
        return code; /* the header, looked at ahead of its page */
    if (code == SQLITE_IOERR_SHORT_READ && offset)
        return SQLITE_CORRUPT;
    if (code != SQLITE_OK)
        return code;
    uint64_t hash = hash_of_page(into, offset);
    return memcmp((char *)into + HASHED_BYTES, &hash, sizeof hash) == 0 ? SQLITE_OK : SQLITE_CORRUPT;
}

static int write_checked(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset)
{
    if (length != INDEX_PAGE_BYTES)
        return plain_methods(file)->xWrite(file, bytes, length, offset);
    char page[INDEX_PAGE_BYTES];
    uint64_t hash = hash_of_page(bytes, offset);
    memcpy(page, bytes, HASHED_BYTES);
    memcpy(page + HASHED_BYTES, &hash, sizeof hash);
    return plain_methods(file)->xWrite(file, page, length, offset);
}

static int open_checked(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *out_flags)
{
    int code = plain_vfs->xOpen(plain_vfs, name, file, flags, out_flags);
    if (code != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB))
        return code;
    struct checked_file *checked = (void *)((char *)file + vfs->szOsFile - sizeof *checked);
    *checked = (struct checked_file){*file->pMethods, file->pMethods};
    checked->methods.iVersion = MIN(checked->methods.iVersion, 2); /* version 3 maps pages, past the check */
    checked->methods.xRead = read_checked;
    checked->methods.xWrite = write_checked;
    file->pMethods = &checked->methods;
    return SQLITE_OK;
}

static void register_vfs(void)
{
    static sqlite3_vfs vfs;
    plain_vfs = sqlite3_vfs_find(NULL);
    vfs = *plain_vfs;
    vfs.zName = VFS_NAME;
    vfs.szOsFile = (plain_vfs->szOsFile + 7) / 8 * 8 + (int)sizeof(struct checked_file);
    vfs.xOpen = open_checked;
    sqlite3_vfs_register(&vfs, 0);
}

const char *checked_pages_vfs(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
    return VFS_NAME;
}
