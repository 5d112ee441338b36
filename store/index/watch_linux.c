#include "store/index/watch.h"

#if defined(__linux__) && !defined(DAYBOOK_PORTABLE)

#include "store/util/map.h"
#include "store/util/path.h"

#include <errno.h>
#include <poll.h>
#include <stdalign.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Watches are a quota that the user's editor needs too. Past ours, we poll. */
enum {
    MOST_WATCHES = 16384
};

#define CHANGES (IN_MODIFY | IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO | IN_DELETE_SELF | IN_MOVE_SELF)
#define ARRIVALS (IN_CREATE | IN_MOVED_TO | IN_DELETE_SELF | IN_MOVE_SELF)

struct watch {
    int fd;
    bool incomplete;
    struct map paths;   /* that have a watch of their own */
    struct map in_full; /* watch descriptor to 1, or to 0 where only the names in `awaited` matter */
    struct map awaited;
};

struct watch *watch_new(void)
{
    struct watch *watch = xcalloc(1, sizeof *watch);
    watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    return watch;
}

/* `awaited` is the name that must appear in this folder for a missing path to come nearer, else NULL. */
static bool add_path(struct watch *watch, const char *path, const char *awaited)
{
    int descriptor = inotify_add_watch(watch->fd, path, IN_MASK_ADD | (awaited ? ARRIVALS : CHANGES));
    if (descriptor >= 0) {
        bool is_new = !map_get(&watch->in_full, (uint64_t)descriptor, NULL);
        *map_at(&watch->in_full, (uint64_t)descriptor, 0) |= !awaited;
        map_add(awaited ? &watch->awaited : &watch->paths, hash_text(awaited ? awaited : path));
        return is_new;
    }
    watch->incomplete |= errno == ENOSPC || errno == ENOMEM;
    if (errno != ENOENT)
        return false;
    char *folder = path_folder(path);
    bool added = strcmp(folder, path) != 0 && add_path(watch, folder, path_name(path));
    free(folder);
    return added;
}

bool watch_add(struct watch *watch, const struct watch_list *list)
{
    const struct strings *paths = &list->folders;
    bool added = false;
    watch->incomplete = watch->fd < 0 || paths->count > MOST_WATCHES;
    for (size_t i = 0; i < paths->count && !watch->incomplete; i++)
        if (!map_get(&watch->paths, hash_text(paths->items[i]), NULL))
            added |= add_path(watch, paths->items[i], NULL);
    return added;
}

static bool any_event_matters(struct watch *watch)
{
    alignas(struct inotify_event) char events[16384];
    bool matters = false;
    for (ssize_t size; (size = read(watch->fd, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            int64_t in_full = 1;
            map_get(&watch->in_full, (uint64_t)event->wd, &in_full);
            matters |= in_full || !event->len || map_get(&watch->awaited, hash_text(event->name), NULL);
            /* A path may now lead to another folder, so each is tried again. */
            if (event->mask & (IN_IGNORED | IN_MOVE_SELF | IN_Q_OVERFLOW))
                map_release(&watch->paths);
            at += sizeof *event + event->len;
        }
    }
    return matters;
}

void watch_wait(struct watch *watch, int wake_fd)
{
    struct pollfd sources[] = {{wake_fd, POLLIN, 0}, {watch->fd, POLLIN, 0}};
    while (poll(sources, 2, watch->incomplete ? WATCH_POLL_MS : WATCH_SAFETY_MS) > 0 && !sources[0].revents &&
           !any_event_matters(watch)) {
    }
}

void watch_free(struct watch *watch)
{
    if (watch->fd >= 0)
        close(watch->fd);
    map_release(&watch->paths);
    map_release(&watch->in_full);
    map_release(&watch->awaited);
    free(watch);
}

#endif
