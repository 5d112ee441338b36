#include "store/util/process.h"

#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): only some libcs declare it */

enum {
    CANCEL_CHECK_MS = 20
};

static char self_path[PATH_MAX];
/* Held from making a descriptor until it is close-on-exec, and while spawning, so that no other child inherits it. */
static pthread_mutex_t descriptor_lock = PTHREAD_MUTEX_INITIALIZER;

char *process_find(const char *program)
{
    if (strchr(program, '/'))
        return access(program, X_OK) == 0 ? xstrdup(program) : NULL;
    for (const char *at = text_or(getenv("PATH"), "/usr/bin:/bin"); *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        char *path = xformat("%.*s/%s", length, at, program);
        /* A relative entry would run whatever a session's folder holds under that name. */
        if (*at == '/' && access(path, X_OK) == 0 && !file_is_folder(path))
            return path;
        free(path);
        at += length;
    }
    return NULL;
}

void process_set_self(const char *argv0)
{
    char *found = process_find(argv0);
    if (!found || !realpath(found, self_path))
        self_path[0] = '\0';
    free(found);
}

const char *process_self(void)
{
    return text_or(self_path, "daybook");
}

void process_add_quoted(struct buf *out, const char *word)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    bool plain = *word && !word[strspn(word, PLAIN)];
    buf_puts(out, plain ? "" : "'");
    for (; *word; word++) {
        if (*word == '\'')
            buf_puts(out, "'\\''");
        else
            buf_putc(out, *word);
    }
    buf_puts(out, plain ? "" : "'");
}

static bool make_channel(int ends[2], bool as_socket)
{
    pthread_mutex_lock(&descriptor_lock);
    bool ok = (as_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) == 0;
    for (int i = 0; ok && i < 2; i++)
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    pthread_mutex_unlock(&descriptor_lock);
    return ok;
}

bool process_pipe(int ends[2])
{
    return make_channel(ends, false);
}

static struct strings changed_environment(const char *const *changes)
{
    struct strings variables = {0};
    for (char **variable = environ; *variable; variable++) {
        size_t length = strcspn(*variable, "=");
        bool changed = false;
        for (const char *const *change = changes; change && *change; change++)
            changed |= strcspn(*change, "=") == length && strncmp(*change, *variable, length) == 0;
        if (!changed)
            LIST_ADD(variables, *variable);
    }
    for (; changes && *changes; changes++)
        if (strchr(*changes, '='))
            LIST_ADD(variables, *changes);
    LIST_ADD(variables, NULL);
    return variables;
}

static void reset_signals(posix_spawnattr_t *attributes, bool own_group)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGQUIT);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(
        attributes, (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (own_group ? POSIX_SPAWN_SETPGROUP : 0)));
}

/* `streams` are the child's first three descriptors; -1 leaves it ours. */
static bool spawn(const struct process *process, const int streams[3], pid_t *pid, struct error *err)
{
    if (process->folder && !file_is_folder(process->folder))
        return error_set(err, ERROR_MISSING, "the folder %s does not exist", process->folder);
    char *program = process_find(process->argv[0]);
    if (!program)
        return error_set(err, ERROR_MISSING, "%s is not installed, or not on PATH", process->argv[0]);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    for (int fd = 0; fd < 3; fd++)
        if (streams[fd] >= 0)
            posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    if (process->folder)
        posix_spawn_file_actions_addchdir_np(&actions, process->folder);
    reset_signals(&attributes, streams[STDOUT_FILENO] >= 0);
    struct strings variables = changed_environment(process->env);
    pthread_mutex_lock(&descriptor_lock);
    int failure =
        posix_spawn(pid, program, &actions, &attributes, (char *const *)process->argv, (char *const *)variables.items);
    pthread_mutex_unlock(&descriptor_lock);
    LIST_RELEASE(variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(program);
    errno = failure;
    return !failure || error_from_errno(err, "run", process->argv[0]);
}

static void close_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Input goes through a socket, where a reader that has left is an error and not a SIGPIPE. */
static void feed(const struct process *process, int *fd, size_t *sent, int flags)
{
    size_t left = process->input_length - *sent;
    ssize_t wrote = left ? send(*fd, process->input + *sent, left, MSG_NOSIGNAL | flags) : 0;
    *sent += (size_t)MAX(wrote, 0);
    if (*sent == process->input_length || (wrote < 0 && errno != EAGAIN && errno != EINTR))
        close_end(fd);
}

static bool drain(struct process *process, int *fd, struct buf *into)
{
    char bytes[32768];
    ssize_t got = read(*fd, bytes, sizeof bytes);
    if (got == 0 || (got < 0 && errno != EINTR))
        close_end(fd);
    if (got > 0 && into == &process->out && process->on_output)
        return process->on_output(process->context, bytes, (size_t)got);
    buf_add(into, bytes, (size_t)MAX(got, 0));
    return true;
}

/* True if the program closed its output by itself. */
static bool exchange(struct process *process, struct pollfd ends[3], struct error *stop)
{
    int64_t started_us = time_monotonic_us();
    size_t sent = 0;
    while (ends[1].fd >= 0 || ends[2].fd >= 0) {
        if (process->cancel && atomic_load(process->cancel))
            return error_set(stop, ERROR_CANCELLED, "cancelled");
        if (process->timeout_ms && time_monotonic_us() > started_us + (int64_t)process->timeout_ms * 1000)
            return error_set(stop, ERROR_LIMIT, "%s did not finish within %g s", path_name(process->argv[0]),
                             process->timeout_ms / 1000.0);
        if (poll(ends, 3, process->cancel || process->timeout_ms ? CANCEL_CHECK_MS : -1) <= 0)
            continue;
        if (ends[0].revents)
            feed(process, &ends[0].fd, &sent, MSG_DONTWAIT);
        if (ends[2].revents)
            drain(process, &ends[2].fd, &process->errors);
        if (ends[1].revents && !drain(process, &ends[1].fd, &process->out))
            return false;
    }
    return true;
}

static int wait_for(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

bool process_run(struct process *process, struct error *err)
{
    int in[2] = {-1, -1}, out[2] = {-1, -1}, errors[2] = {-1, -1};
    pid_t pid = 0;
    bool started = make_channel(in, true) && process_pipe(out) && process_pipe(errors)
                       ? spawn(process, (int[]){in[0], out[1], errors[1]}, &pid, err)
                       : error_from_errno(err, "run", process->argv[0]);
    close_end(&in[0]);
    close_end(&out[1]);
    close_end(&errors[1]);
    struct pollfd ends[] = {{in[1], POLLOUT, 0}, {out[0], POLLIN, 0}, {errors[0], POLLIN, 0}};
    struct error stop = {0};
    if (started && !exchange(process, ends, &stop) && pid > 0)
        kill(-pid, SIGKILL);
    for (int i = 0; i < 3; i++)
        close_end(&ends[i].fd);
    if (started)
        process->status = wait_for(pid);
    return started && (!stop.kind || error_set(err, stop.kind, "%s", stop.message));
}

bool process_run_attached(struct process *process, struct error *err)
{
    int in[2] = {-1, -1};
    if (process->input && !make_channel(in, true))
        return error_from_errno(err, "run", process->argv[0]);
    /* Ctrl-C at the terminal is meant for the program, as under system(). */
    struct sigaction ignore = {.sa_handler = SIG_IGN}, on_interrupt, on_quit;
    sigaction(SIGINT, &ignore, &on_interrupt);
    sigaction(SIGQUIT, &ignore, &on_quit);
    pid_t pid = 0;
    bool started = spawn(process, (int[]){in[0], -1, -1}, &pid, err);
    close_end(&in[0]);
    for (size_t sent = 0; started && in[1] >= 0;)
        feed(process, &in[1], &sent, 0);
    close_end(&in[1]);
    if (started)
        process->status = wait_for(pid);
    sigaction(SIGINT, &on_interrupt, NULL);
    sigaction(SIGQUIT, &on_quit, NULL);
    return started;
}

bool process_start(const struct process *process, pid_t *pid, int *socket, struct error *err)
{
    int ends[2] = {-1, -1}, nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    pid_t child = 0;
    bool started = nowhere >= 0 && make_channel(ends, true)
                       ? spawn(process, (int[]){ends[0], ends[0], nowhere}, &child, err)
                       : error_from_errno(err, "run", process->argv[0]);
    close_end(&nowhere);
    close_end(&ends[0]);
    if (!started) {
        close_end(&ends[1]);
        return false;
    }
    *pid = child;
    *socket = ends[1];
    return true;
}

void process_kill(pid_t pid)
{
    kill(-pid, SIGKILL);
    wait_for(pid);
}

void process_release(struct process *process)
{
    buf_release(&process->out);
    buf_release(&process->errors);
}
