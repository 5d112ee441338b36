#include "store/index/watch.h"

#if !defined(__linux__) || defined(DAYBOOK_PORTABLE)

#include <poll.h>

struct watch *watch_new(void)
{
    return NULL;
}

bool watch_add(struct watch *watch, const struct strings *paths)
{
    (void)watch, (void)paths;
    return false;
}

void watch_wait(struct watch *watch, int wake_fd)
{
    (void)watch;
    poll(&(struct pollfd){wake_fd, POLLIN, 0}, 1, WATCH_POLL_MS);
}

void watch_free(struct watch *watch)
{
    (void)watch;
}

#endif
