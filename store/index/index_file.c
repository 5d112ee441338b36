/* Creating the index's file, and replacing one that is damaged or of another version. */
#include "store/index/refresh.h"

#include "store/journal/folder_memory.h"
#include "store/schema/checked_pages.h"
#include "store/schema/index_db.h"
#include "store/schema/sql_names.h"
#include "store/util/db.h"
#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

extern const char SCHEMA_SQL[];

/* Raise it when the same schema is filled differently: the tokenizer, a read's saved state. For what is made
 * of a log, raise RECORDER_VERSION, which the archive goes by too. */
enum {
    CONTENT_VERSION = 1
};

static int64_t expected_version(void)
{
    char *schema = sql_with_names(SCHEMA_SQL);
    uint64_t hash = hash_mix(hash_text(schema), CONTENT_VERSION);
    free(schema);
    return (int64_t)(hash >> 33) | 1; /* user_version has 31 bits, and 0 means none */
}

/* Only a new file has a rollback journal, for a moment. A connection that merely reads cannot get past one. */
static bool was_killed_in_creation(const struct settings *settings)
{
    char *path = xformat("%s-journal", settings->index_path);
    bool was = file_exists(path);
    free(path);
    return was;
}

/* False with no error if there is no usable index. */
static bool is_current(const struct settings *settings, struct error *failure)
{
    *failure = (struct error){0};
    struct stat status;
    if (stat(settings->index_path, &status) != 0 || S_ISFIFO(status.st_mode))
        return false;
    int64_t version = 0;
    sqlite3 *db = index_db_open(settings->index_path, SQLITE_OPEN_READONLY, failure);
    if (db)
        db_read_int(db, "PRAGMA user_version", &version, failure);
    sqlite3_close(db);
    if (failure->kind == ERROR_INDEX_CORRUPT || (failure->kind && was_killed_in_creation(settings)))
        failure->kind = ERROR_NONE;
    return version == expected_version();
}

void index_discard(const struct settings *settings)
{
    static const char *const SUFFIXES[] = {"-wal", "-shm", "-journal", ""};
    for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++) {
        char *path = xformat("%s%s", settings->index_path, SUFFIXES[i]);
        unlink(path);
        free(path);
    }
}

/* Release 1.0 kept what git said of folders in its index, and some of those folders may be gone by now. */
static void rescue_folders(const struct settings *settings)
{
    struct stat status;
    bool is_file = stat(settings->index_path, &status) == 0 && S_ISREG(status.st_mode);
    sqlite3 *db = is_file ? db_open(settings->index_path, SQLITE_OPEN_READONLY, NULL) : NULL;
    if (!db)
        return;
    struct folder_memory memory;
    folder_memory_load(settings, &memory);
    struct stmt rows = stmt_prepare(db, "SELECT path, git_root, repository FROM folder WHERE repository NOT NULL");
    while (stmt_next(&rows))
        if (stmt_text(&rows, 0) && !folder_memory_recall(&memory, stmt_text(&rows, 0)))
            folder_memory_add(
                settings, &memory,
                (struct folder_fact){stmt_text(&rows, 0), stmt_text(&rows, 1), .repository = stmt_text(&rows, 2)},
                NULL);
    stmt_finish(&rows, NULL);
    sqlite3_close(db);
    folder_memory_release(&memory);
}

static bool create(const struct settings *settings, struct error *err)
{
    rescue_folders(settings);
    index_discard(settings);
    sqlite3 *db = index_db_open(settings->index_path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err);
    if (!db)
        return false;
    char *size = xformat("PRAGMA page_size = %d", INDEX_PAGE_BYTES);
    char *finish = xformat("PRAGMA user_version = %" PRId64 "; COMMIT", expected_version());
    bool ok = db_exec(db, size, err);
    sqlite3_file_control(db, "main", SQLITE_FCNTL_RESERVE_BYTES, &(int){PAGE_HASH_BYTES});
    ok = ok && db_exec(db, "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; BEGIN", err) &&
         db_exec_named(db, SCHEMA_SQL, err) && db_exec(db, finish, err);
    free(size);
    free(finish);
    sqlite3_close(db);
    return ok;
}

bool index_verify(const struct settings *settings, struct error *err)
{
    sqlite3 *db = index_db_open(settings->index_path, SQLITE_OPEN_READONLY, err);
    if (!db)
        return false;
    /* This reads every page that is in use, and so has each one's hash checked. */
    struct stmt check = stmt_prepare(db, "PRAGMA quick_check(1)");
    bool is_sound = stmt_next(&check) && text_equal(stmt_text(&check, 0), "ok");
    bool ok = stmt_finish(&check, err);
    sqlite3_close(db);
    return ok && (is_sound || error_set(err, ERROR_INDEX_CORRUPT, "%s is damaged", settings->index_path));
}

bool index_provide(const struct settings *settings, bool *created, struct error *err)
{
    if (!folder_make(settings->cache_folder, err))
        return false;
    /* Also for looking: a file that another daybook is still creating has no version yet. */
    int folder = open(settings->cache_folder, O_RDONLY | O_CLOEXEC);
    if (folder < 0)
        return error_from_errno(err, "open", settings->cache_folder);
    flock(folder, LOCK_EX);
    struct error failure;
    bool current = is_current(settings, &failure);
    *created = !current && !failure.kind && create(settings, &failure);
    bool ok = current || *created;
    close(folder);
    return ok || error_set(err, failure.kind, "%s (XDG_CACHE_HOME moves the index)", failure.message);
}

bool index_prepare(const struct settings *settings, struct error *err)
{
    bool created;
    return index_provide(settings, &created, err);
}
