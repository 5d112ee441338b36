/* Processes, from /proc. */
#include "store/live/machines.h"

#if defined(__linux__) && !defined(DAYBOOK_PORTABLE)

#include "store/live/tmux.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

enum {
    PROC_PATH_SIZE = 320,
    LARGEST_ENVIRONMENT = 4 * 1024 * 1024,
    /* Of the fields of `stat`, counted as proc(5) does. */
    STATE_FIELD = 3,
    PARENT_FIELD = 4,
    TERMINAL_FIELD = 7,
    START_FIELD = 22,
    PTS_MAJOR = 136
};

struct proc_path {
    char text[PROC_PATH_SIZE];
};

static struct proc_path proc_path(int pid, const char *name, const char *entry)
{
    struct proc_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/%s%s", pid, name, entry);
    return path;
}

/* For files that come in one piece. It leaves "" where there is none. */
static void read_short(struct proc_path path, char *text, size_t size)
{
    int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    text[MAX(length, 0)] = '\0';
    if (fd >= 0)
        close(fd);
}

static const char *link_target(struct machine *machine, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? arena_strndup(&machine->arena, target, (size_t)length) : NULL;
}

static int64_t clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static const char *terminal_name(struct machine *machine, dev_t device)
{
    if (!device)
        return NULL;
    return arena_printf(&machine->arena, major(device) == PTS_MAJOR ? "pts/%u" : "tty%u", minor(device));
}

static bool read_process(struct machine *machine, int pid, struct process_facts *out)
{
    char line[1024];
    read_short(proc_path(pid, "stat", ""), line, sizeof line);
    /* The name may hold spaces and brackets. */
    char *name = strchr(line, '('), *name_end = strrchr(line, ')'), *rest = NULL;
    if (!name || !name_end)
        return false;
    const char *fields[START_FIELD + 1] = {0};
    for (int field = STATE_FIELD; field <= START_FIELD; field++)
        if (!(fields[field] = strtok_r(field == STATE_FIELD ? name_end + 1 : NULL, " ", &rest)))
            return false;
    if (strchr("ZX", *fields[STATE_FIELD]))
        return false;

    int64_t since_boot_ms = strtoll(fields[START_FIELD], NULL, 10) * 1000 / sysconf(_SC_CLK_TCK);
    *out = (struct process_facts){
        .pid = pid,
        .parent = (int)strtol(fields[PARENT_FIELD], NULL, 10),
        .name = arena_strndup(&machine->arena, name + 1, (size_t)(name_end - name - 1)),
        .terminal = terminal_name(machine, (dev_t)strtoul(fields[TERMINAL_FIELD], NULL, 10)),
        .started_ms = clock_ms(CLOCK_REALTIME) - clock_ms(CLOCK_BOOTTIME) + since_boot_ms,
        .start_mark = arena_strdup(&machine->arena, fields[START_FIELD]),
    };
    return true;
}

/* Most are the kernel's or another user's, and their owner is quicker to ask for than their `stat`. */
static void list_processes(struct machine *machine, struct process_table *out)
{
    DIR *folder = opendir("/proc/");
    uid_t user = geteuid();
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        int64_t pid;
        struct stat status;
        struct process_facts process;
        if (text_to_int(entry->d_name, &pid) && fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 &&
            status.st_uid == user && read_process(machine, (int)pid, &process))
            LIST_ADD(*out, process);
    }
    if (folder)
        closedir(folder);
}

static const char *read_folder(struct machine *machine, int pid)
{
    return link_target(machine, proc_path(pid, "cwd", "").text);
}

static void read_arguments(struct machine *machine, int pid, struct strings *out)
{
    struct buf bytes = {0};
    file_read(proc_path(pid, "cmdline", "").text, LARGEST_ENVIRONMENT, &bytes, NULL);
    for (size_t at = 0; at < bytes.length; at += strlen(bytes.data + at) + 1)
        LIST_ADD(*out, arena_strdup(&machine->arena, bytes.data + at));
    buf_release(&bytes);
}

static const char *read_variable(struct machine *machine, int pid, const char *name)
{
    struct buf bytes = {0};
    const char *value = NULL;
    file_read(proc_path(pid, "environ", "").text, LARGEST_ENVIRONMENT, &bytes, NULL);
    for (size_t at = 0; at < bytes.length && !value; at += strlen(bytes.data + at) + 1)
        value = arena_strdup(&machine->arena, text_after(text_after(bytes.data + at, name), "="));
    buf_release(&bytes);
    return value;
}

/* /proc/locks would tell too, but reading it stalls every lock on the machine for some milliseconds. */
static bool holds_lock(int pid, const char *descriptor)
{
    char info[1024];
    read_short(proc_path(pid, "fdinfo/", descriptor), info, sizeof info);
    return strstr(info, "\nlock:") != NULL;
}

static void list_open_files(struct machine *machine, int pid, const char *folder, struct strings *open,
                            struct strings *locked)
{
    DIR *descriptors = opendir(proc_path(pid, "fd", "").text);
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        char path[PATH_MAX];
        ssize_t length = readlinkat(dirfd(descriptors), entry->d_name, path, sizeof path - 1);
        path[MAX(length, 0)] = '\0';
        if (!path_below(folder, path))
            continue;
        LIST_ADD(*open, arena_strdup(&machine->arena, path));
        if (holds_lock(pid, entry->d_name))
            LIST_ADD(*locked, *LIST_LAST(*open));
    }
    if (descriptors)
        closedir(descriptors);
}

static const char *read_pid_namespace(struct machine *machine)
{
    if (!machine->state)
        machine->state = (void *)link_target(machine, "/proc/self/ns/pid");
    return machine->state;
}

const struct machine_ops *native_machine_ops(void)
{
    static const struct machine_ops OPS = {
        .process = read_process,
        .processes = list_processes,
        .folder = read_folder,
        .arguments = read_arguments,
        .variable = read_variable,
        .open_files = list_open_files,
        .pid_namespace = read_pid_namespace,
        .pane_title = tmux_pane_title,
    };
    return &OPS;
}

#endif
