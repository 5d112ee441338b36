/* The real binary as a child that a test can kill, or run as a user whom permissions bind. One at a time. */
#pragma once

#include "tests/support/support.h"

#include <sys/types.h>

struct child {
    const char *const *args;
    const char *input; /* may be NULL */
    bool unprivileged; /* under root, it runs as another user, who is first given the HOME */
    pid_t pid;
};

void child_start(struct child *child);
/* False if it is still running after so long. With a negative time, waits for good. */
bool child_wait(const struct child *child, int64_t most_us, struct run *out);
