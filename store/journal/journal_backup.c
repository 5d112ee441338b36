#include "store/journal/journal_backup.h"

#include "store/util/db.h"
#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define VOUCHER_FILE "checked"
#define UNFINISHED_FILE ".unfinished"

enum {
    NEWEST_KEPT = 3,
    DAYS_KEPT = 7,
    SMALL_JOURNAL_BYTES = 1024 * 1024,
    REST_SECONDS = 60
};

static char *path_of(const struct settings *settings, const char *name)
{
    return xformat("%s/" BACKUPS_FOLDER "/%s", settings->data_folder, name);
}

static bool parse_name(const char *name, struct backup *out)
{
    char *rest;
    const char *number = text_after(name, "journal-");
    if (!number)
        return false;
    out->number = strtoll(number, &rest, 10);
    if (*rest != '-' || out->number < 1 || out->number == INT64_MAX)
        return false;
    out->day = strtoll(rest + 1, &rest, 10);
    return text_equal(rest, ".db");
}

static int by_newest(const void *left, const void *right)
{
    const struct backup *a = left, *b = right;
    return a->number != b->number ? COMPARE(b->number, a->number) : COMPARE(b->day, a->day);
}

void backups_list(const struct settings *settings, struct backups *out)
{
    *out = (struct backups){0};
    struct strings names = {0};
    folder_list(arena_adopt(&out->arena, path_of(settings, "")), &out->arena, &names, NULL);
    LIST_EACH (const char *, name, names) {
        struct backup backup;
        if (!parse_name(*name, &backup))
            continue;
        backup.path = arena_adopt(&out->arena, path_of(settings, *name));
        LIST_ADD(*out, backup);
    }
    LIST_SORT(*out, by_newest);
    LIST_RELEASE(names);
}

void backups_release(struct backups *backups)
{
    LIST_RELEASE(*backups);
    arena_release(&backups->arena);
}

int64_t backups_newest_number(const struct settings *settings)
{
    struct backups backups;
    backups_list(settings, &backups);
    int64_t number = backups.count ? backups.items[0].number : 0;
    backups_release(&backups);
    return number;
}

/* The newest few stay, and the last of each of the latest days that have one. */
static void rotate(const struct settings *settings)
{
    struct backups backups;
    backups_list(settings, &backups);
    int days = 0;
    for (size_t i = 0; i < backups.count; i++) {
        bool ends_day = i == 0 || backups.items[i].day != backups.items[i - 1].day;
        days += ends_day;
        if (i >= NEWEST_KEPT && (!ends_day || days > DAYS_KEPT))
            unlink(backups.items[i].path);
    }
    backups_release(&backups);
}

/* The source is a connection of its own, since SQLite does not copy from one that holds the write lock. */
static bool copy_database(const char *from_path, const char *to_path, struct error *err)
{
    sqlite3 *from = db_open(from_path, SQLITE_OPEN_READONLY, err);
    sqlite3 *to = from ? db_open(to_path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err) : NULL;
    bool ok = to && db_exec(to, "PRAGMA journal_mode = OFF; PRAGMA fullfsync = ON", err);
    if (ok) {
        sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
        int step = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(to);
        sqlite3_backup_finish(backup);
        ok = step == SQLITE_DONE || error_set(err, ERROR_FAILED, "cannot write %s: %s", to_path, sqlite3_errstr(step));
    }
    sqlite3_close(to);
    sqlite3_close(from);
    return ok;
}

bool backup_make(const struct settings *settings, int64_t number, struct error *err)
{
    struct arena arena = {0};
    const char *name =
        arena_printf(&arena, "journal-%06" PRId64 "-%s.db", number, time_local(time_now(), "%Y%m%d").text);
    const char *path = arena_adopt(&arena, path_of(settings, name));
    const char *unfinished = arena_adopt(&arena, path_of(settings, UNFINISHED_FILE));
    unlink(unfinished);
    bool ok = folder_make(arena_adopt(&arena, path_of(settings, "")), err) &&
              copy_database(settings->journal_path, unfinished, err) &&
              (rename(unfinished, path) == 0 || error_from_errno(err, "write", path));
    if (ok)
        rotate(settings);
    else
        unlink(unfinished);
    arena_release(&arena);
    return ok;
}

static bool stat_both(const struct settings *settings, struct stat *journal, struct stat *newest)
{
    struct backups backups;
    backups_list(settings, &backups);
    bool found =
        backups.count && stat(backups.items[0].path, newest) == 0 && stat(settings->journal_path, journal) == 0;
    backups_release(&backups);
    return found;
}

bool backup_is_due(const struct settings *settings)
{
    struct stat journal, newest;
    if (!stat_both(settings, &journal, &newest))
        return true;
    return file_modified_ms(&journal) > file_modified_ms(&newest) &&
           (journal.st_size < SMALL_JOURNAL_BYTES || time(NULL) - newest.st_mtime > REST_SECONDS);
}

/* Empty while either file is missing. */
static struct short_text voucher_now(const struct settings *settings)
{
    struct short_text voucher = {0};
    struct stat journal, newest;
    if (stat_both(settings, &journal, &newest))
        snprintf(voucher.text, sizeof voucher.text, "%" PRIx64 "\n",
                 hash_mix(file_stamp(&journal), file_stamp(&newest)));
    return voucher;
}

void backup_vouch(const struct settings *settings)
{
    char *path = path_of(settings, VOUCHER_FILE);
    struct short_text voucher = voucher_now(settings);
    file_replace(path, voucher.text, strlen(voucher.text), FILE_CACHED, NULL);
    free(path);
}

bool backup_is_vouched_for(const struct settings *settings)
{
    char *path = path_of(settings, VOUCHER_FILE);
    struct buf saved = {0};
    bool same = file_read(path, sizeof(struct short_text), &saved, NULL) && saved.length &&
                text_equal(buf_text(&saved), voucher_now(settings).text);
    buf_release(&saved);
    free(path);
    return same;
}
