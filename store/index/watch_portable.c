/* Watching with nothing but stat. To look at every file each second would take several per cent of a core, so it looks
 * often only where change is likely: at the newest sessions' files, and at the folders that changed last, which is
 * where new sessions appear. The other folders are gone round a slice at a time. What that still misses, an old log
 * that grows again, waits for the refresh that comes once a minute. */
#include "store/index/watch.h"

#if !defined(__linux__) || defined(DAYBOOK_PORTABLE)

#include "store/util/file.h"
#include "store/util/map.h"

#include <poll.h>

enum {
    BUSY_FOLDERS = 200,
    QUIET_FOLDERS_AT_A_TIME = 300
};

struct watched {
    const char *path;
    uint64_t stamp; /* 0 while it is missing */
    int64_t modified_ms;
};

struct watch {
    struct arena arena;
    LIST(struct watched) places; /* the busy ones first */
    size_t busy_count, next_quiet;
};

struct watch *watch_new(void)
{
    return xcalloc(1, sizeof(struct watch));
}

/* True if it changed. Not by its change time: run as root, SQLite moves that of a log whenever it is opened. */
static bool look_again(struct watched *place)
{
    struct stat status;
    uint64_t before = place->stamp;
    place->stamp = 0;
    place->modified_ms = INT64_MAX; /* a missing folder is one of a few, and may be about to appear */
    if (stat(place->path, &status) == 0) {
        place->modified_ms = file_modified_ms(&status);
        place->stamp = hash_mix(hash_mix((uint64_t)place->modified_ms, (uint64_t)status.st_size), status.st_ino) | 1;
    }
    return place->stamp != before;
}

static int latest_first(const void *a, const void *b)
{
    return COMPARE(((const struct watched *)b)->modified_ms, ((const struct watched *)a)->modified_ms);
}

struct handover {
    const struct watch *from;
    struct map place_by_path, added;
    bool any_new;
};

/* A path that was watched keeps its stamp, which is from before the refresh, so a change during it is still seen. */
static void add_paths(struct watch *watch, struct handover *handover, const struct strings *paths)
{
    LIST_EACH (const char *const, path, *paths) {
        if (!map_add(&handover->added, hash_text(*path)))
            continue;
        struct watched place = {.path = *path};
        int64_t known;
        if (map_get(&handover->place_by_path, hash_text(*path), &known)) {
            place = handover->from->places.items[known];
        } else {
            look_again(&place);
            handover->any_new = true;
        }
        place.path = arena_strdup(&watch->arena, *path);
        LIST_ADD(watch->places, place);
    }
}

static void release(struct watch *watch)
{
    arena_release(&watch->arena);
    LIST_RELEASE(watch->places);
}

bool watch_add(struct watch *watch, const struct watch_list *list)
{
    struct watch old = *watch;
    struct handover handover = {.from = &old};
    for (size_t i = 0; i < old.places.count; i++)
        map_put(&handover.place_by_path, hash_text(old.places.items[i].path), (int64_t)i);
    *watch = (struct watch){.next_quiet = old.next_quiet};
    add_paths(watch, &handover, &list->busy_files);
    size_t files = watch->places.count;
    add_paths(watch, &handover, &list->folders);
    if (watch->places.count > files)
        list_sort(watch->places.items + files, watch->places.count - files, sizeof(struct watched), latest_first);
    watch->busy_count = MIN(watch->places.count, files + BUSY_FOLDERS);
    map_release(&handover.place_by_path);
    map_release(&handover.added);
    release(&old);
    return handover.any_new;
}

static bool anything_changed(struct watch *watch)
{
    bool changed = false;
    for (size_t i = 0; i < watch->busy_count; i++)
        changed |= look_again(&watch->places.items[i]);
    size_t quiet_count = watch->places.count - watch->busy_count;
    for (size_t looked = 0; looked < MIN(quiet_count, QUIET_FOLDERS_AT_A_TIME); looked++) {
        watch->next_quiet = (watch->next_quiet + 1) % quiet_count;
        changed |= look_again(&watch->places.items[watch->busy_count + watch->next_quiet]);
    }
    return changed;
}

void watch_wait(struct watch *watch, int wake_fd)
{
    for (int waited_ms = 0; waited_ms < WATCH_SAFETY_MS; waited_ms += WATCH_POLL_MS) {
        if (anything_changed(watch) || poll(&(struct pollfd){wake_fd, POLLIN, 0}, 1, WATCH_POLL_MS) != 0)
            return;
    }
}

void watch_free(struct watch *watch)
{
    release(watch);
    free(watch);
}

#endif
