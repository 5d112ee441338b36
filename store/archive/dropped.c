#include "store/archive/dropped.h"

#include "store/archive/folder.h"
#include "store/record/record_match.h"
#include "store/util/file.h"
#include "store/util/jsonl.h"
#include "store/util/path.h"

#include <unistd.h>

enum {
    LARGEST_FILE = 64 * 1024 * 1024
};

/* Its time; for a turn without one, its number below zero. */
static int64_t name_of_turn(const struct history *copy, int64_t turn)
{
    int64_t time_ms = turn >= 0 && (size_t)turn < copy->turns.count ? copy->turns.items[turn].time_ms : 0;
    return time_ms ? time_ms : -1 - turn;
}

void dropped_load(const struct settings *settings, const char *id, struct dropped *out)
{
    *out = (struct dropped){0};
    char *path = archive_dropped_path(settings, id);
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){0}, NULL);
    free(path);
    if (!file)
        return;
    for (struct jsonl_record record; jsonl_next(file, &record);) {
        if (json_get(record.value, "missing"))
            map_add(&out->missing, (uint64_t)json_int(record.value, "missing", 0));
        if (json_get(record.value, "shortened"))
            map_add(&out->shortened, (uint64_t)json_int(record.value, "shortened", 0));
        if (json_get(record.value, "changed"))
            map_add(&out->changed, (uint64_t)json_int(record.value, "changed", 0));
    }
    jsonl_close(file, NULL);
}

static void add_lines(struct buf *out, const char *key, const struct history *copy, const struct numbers *turns)
{
    struct map added = {0};
    LIST_EACH (const int64_t, turn, *turns) {
        if (!map_add(&added, (uint64_t)*turn))
            continue;
        json_begin_object(out, NULL);
        json_put_int(out, key, name_of_turn(copy, *turn));
        json_end_object(out);
        buf_putc(out, '\n');
    }
    map_release(&added);
}

/* Moves to `shortened` those of the copy's turns that `next` has, and so lacks only a part of. */
static void split_missing(const struct history *copy, const struct history *next, struct numbers *missing,
                          struct numbers *shortened)
{
    size_t *matches = turns_match(next, copy), staying = 0;
    LIST_EACH (const int64_t, turn, *missing)
        if (*turn >= 0 && (size_t)*turn < copy->turns.count && matches[*turn] == NO_MATCH)
            missing->items[staying++] = *turn;
        else
            LIST_ADD(*shortened, *turn);
    missing->count = staying;
    free(matches);
}

bool dropped_add(const struct settings *settings, const struct history *copy, const struct history *remaining,
                 struct error *err)
{
    struct difference difference;
    struct numbers shortened = {0};
    history_compare(remaining, copy, &difference);
    split_missing(copy, remaining, &difference.missing, &shortened);
    char *path = archive_dropped_path(settings, copy->session.id), *folder = path_folder(path);
    struct buf lines = {0};
    file_read(path, LARGEST_FILE, &lines, NULL);
    add_lines(&lines, "missing", copy, &difference.missing);
    add_lines(&lines, "shortened", copy, &shortened);
    add_lines(&lines, "changed", copy, &difference.changed);
    bool ok =
        !lines.length || (folder_make(folder, err) && file_replace(path, lines.data, lines.length, FILE_SYNCED, err));
    buf_release(&lines);
    LIST_RELEASE(shortened);
    difference_release(&difference);
    free(folder);
    free(path);
    return ok;
}

static void leave_out(const struct map *dropped, const struct history *copy, struct numbers *turns)
{
    size_t staying = 0;
    LIST_EACH (const int64_t, turn, *turns)
        if (!map_get(dropped, (uint64_t)name_of_turn(copy, *turn), NULL))
            turns->items[staying++] = *turn;
    turns->count = staying;
}

void dropped_forgive(const struct dropped *dropped, const struct history *copy, const struct history *next,
                     struct difference *difference)
{
    struct numbers shortened = {0};
    leave_out(&dropped->missing, copy, &difference->missing);
    split_missing(copy, next, &difference->missing, &shortened);
    leave_out(&dropped->shortened, copy, &shortened);
    LIST_EACH (const int64_t, turn, shortened)
        LIST_ADD(difference->missing, *turn);
    LIST_RELEASE(shortened);
    leave_out(&dropped->changed, copy, &difference->changed);
}

void dropped_rewind(const struct dropped *dropped, const struct history *copy, struct history *history)
{
    LIST_EACH (const struct turn, turn, copy->turns)
        if (turn->time_ms && map_get(&dropped->missing, (uint64_t)turn->time_ms, NULL))
            LIST_ADD(history->rewinds, (struct rewind){turn->time_ms, turn->time_ms});
}

void dropped_forget(const struct settings *settings, const char *id)
{
    char *path = archive_dropped_path(settings, id);
    unlink(path);
    free(path);
}

void dropped_release(struct dropped *dropped)
{
    map_release(&dropped->missing);
    map_release(&dropped->shortened);
    map_release(&dropped->changed);
}
