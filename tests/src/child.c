#include "tests/src/child.h"

#include "store/util/file.h"
#include "store/util/process.h"
#include "store/util/timestamp.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    NOBODY = 65534,
    POLL_NS = 100 * 1000
};

static const char *stream_path(int fd)
{
    return format("%s/stream-%d", getenv("TMPDIR"), fd);
}

static int give_away(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return lchown(path, NOBODY, NOBODY);
}

/* Gives a copy of the binary, since the checkout may be in a folder that only root can enter. */
static const char *prepare_for_nobody(void)
{
    const char *copy = format("%s/daybook", getenv("TMPDIR"));
    if (!file_exists(copy))
        succeed(run_program(NULL, NULL, ARGS("cp", process_self(), copy)));
    assert_int_equal(nftw(home_path(".."), give_away, 16, FTW_PHYS), 0);
    return copy;
}

void child_start(struct child *child)
{
    bool as_nobody = child->unprivileged && geteuid() == 0;
    struct strings argv = {0};
    LIST_ADD(argv, as_nobody ? prepare_for_nobody() : process_self());
    for (const char *const *arg = child->args; *arg; arg++)
        LIST_ADD(argv, *arg);
    LIST_ADD(argv, NULL);
    const char *streams[] = {stream_path(0), stream_path(1), stream_path(2)};
    for (int fd = 0; fd < 3; fd++)
        write_file(streams[fd], fd == STDIN_FILENO && child->input ? child->input : "");
    child->pid = fork();
    if (child->pid == 0) {
        bool ready = true;
        for (int fd = 0; fd < 3; fd++)
            ready = ready && dup2(open(streams[fd], O_RDWR | O_CLOEXEC), fd) == fd;
        if (ready && (!as_nobody || (setgid(NOBODY) == 0 && setuid(NOBODY) == 0)))
            execv(argv.items[0], (char *const *)argv.items);
        _exit(127);
    }
    LIST_RELEASE(argv);
    assert_true(child->pid > 0);
}

bool child_wait(const struct child *child, int64_t most_us, struct run *out)
{
    int status = 0;
    for (int64_t start_us = time_monotonic_us(); waitpid(child->pid, &status, most_us < 0 ? 0 : WNOHANG) == 0;) {
        if (time_monotonic_us() - start_us >= most_us)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    }
    *out = (struct run){WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                        read_file(stream_path(STDOUT_FILENO)), read_file(stream_path(STDERR_FILENO))};
    assert_lacks(out->errors, "ERROR: AddressSanitizer");
    assert_lacks(out->errors, "ERROR: LeakSanitizer");
    assert_lacks(out->errors, "runtime error:");
    return true;
}
