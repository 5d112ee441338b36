/* Processes, from ps and lsof, with only the options that macOS, the BSDs and Linux share. */
#include "store/live/machines.h"

#include "store/live/tmux.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/process.h"
#include "store/util/text.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum {
    TOOL_TIMEOUT_MS = 5000
};

/* What it printed, in the machine's arena. Claude Code spells a process's start as ps does with these settings. */
static char *ask(struct machine *machine, const char *const argv[])
{
    struct process tool = {.argv = argv, .env = NAMES("TZ=UTC", "LC_ALL=C", "COLUMNS"), .timeout_ms = TOOL_TIMEOUT_MS};
    process_run(&tool, NULL);
    char *text = arena_strdup(&machine->arena, buf_text(&tool.out));
    process_release(&tool);
    return text;
}

/* Pid, parent, terminal, state, a start such as "Fri Dec 25 18:01:12 2026", and the name. */
static bool parse_process(struct machine *machine, char *line, struct process_facts *out)
{
    enum {
        PID,
        PARENT,
        TERMINAL,
        STATE,
        WORD_COUNT
    };
    const char *words[WORD_COUNT];
    char *rest = NULL;
    for (int i = 0; i < WORD_COUNT; i++)
        if (!(words[i] = strtok_r(i ? NULL : line, " ", &rest)))
            return false;
    struct tm start = {0};
    const char *mark = text_skip_space(rest), *name = strptime(mark, "%a %b %d %H:%M:%S %Y", &start);
    if (!name || *words[STATE] == 'Z')
        return false;
    *out = (struct process_facts){
        .pid = (int)strtol(words[PID], NULL, 10),
        .parent = (int)strtol(words[PARENT], NULL, 10),
        .name = path_name(text_skip_space(name)), /* macOS gives the whole path */
        .terminal = strchr("?-", *words[TERMINAL]) ? NULL : words[TERMINAL],
        .started_ms = (int64_t)timegm(&start) * 1000,
        .start_mark = arena_strndup(&machine->arena, mark, (size_t)(name - mark)),
    };
    return true;
}

/* One call of ps serves the whole look. */
static const struct process_table *all_processes(struct machine *machine)
{
    if (machine->state)
        return machine->state;
    char *text = ask(machine, NAMES("ps", "-A", "-ww", "-o", "pid=", "-o", "ppid=", "-o", "tty=", "-o", "stat=", "-o",
                                    "lstart=", "-o", "comm="));
    size_t lines = 1;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        lines++;
    struct process_table *table = arena_alloc(&machine->arena, sizeof *table);
    table->items = arena_alloc(&machine->arena, lines * sizeof *table->items);
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        table->count += parse_process(machine, line, &table->items[table->count]);
    machine->state = table;
    return table;
}

static bool read_process(struct machine *machine, int pid, struct process_facts *out)
{
    if (pid <= 0 || (kill(pid, 0) != 0 && errno == ESRCH))
        return false;
    const struct process_table *table = all_processes(machine);
    LIST_EACH (const struct process_facts, process, *table)
        if (process->pid == pid) {
            *out = *process;
            return true;
        }
    return false;
}

static void list_processes(struct machine *machine, struct process_table *out)
{
    const struct process_table *table = all_processes(machine);
    LIST_EACH (const struct process_facts, process, *table)
        LIST_ADD(*out, *process);
}

/* In the C locale, lsof writes each byte past ASCII as \xHH. */
static const char *unescaped(char *name)
{
    char *to = name;
    for (const char *from = name; *from;) {
        if (text_starts_with(from, "\\x") && strspn(from + 2, "0123456789abcdef") >= 2) {
            *to++ = (char)strtol((char[]){from[2], from[3], '\0'}, NULL, 16);
            from += strlen("\\xHH");
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    return name;
}

/* `descriptors` is a list for lsof's -d. */
static void list_names(struct machine *machine, int pid, const char *descriptors, struct strings *out)
{
    char *text = ask(machine, NAMES("lsof", "-nPw", "-a", "-p", number_plain(pid).text, "-d", descriptors, "-Fn"));
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (text_starts_with(line, "n/"))
            LIST_ADD(*out, unescaped(line + 1));
}

static const char *read_folder(struct machine *machine, int pid)
{
    struct strings names = {0};
    list_names(machine, pid, "cwd", &names);
    const char *folder = names.count ? names.items[0] : NULL;
    LIST_RELEASE(names);
    return folder;
}

/* macOS does not tell who has a lock. A client keeps its lock's file open only while it holds the lock. */
static void list_open_files(struct machine *machine, int pid, const char *folder, struct strings *open,
                            struct strings *locked)
{
    struct strings names = {0};
    list_names(machine, pid, "^cwd,^txt", &names);
    LIST_EACH (const char *const, name, names)
        if (path_below(folder, *name)) {
            LIST_ADD(*open, *name);
            LIST_ADD(*locked, *name);
        }
    LIST_RELEASE(names);
}

/* ps joins them with spaces, so one that holds a space comes back as several. */
static void add_words(char *text, struct strings *out)
{
    char *rest = NULL;
    for (char *word = strtok_r(text, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest))
        LIST_ADD(*out, word);
}

static void read_arguments(struct machine *machine, int pid, struct strings *out)
{
    add_words(ask(machine, NAMES("ps", "-ww", "-o", "args=", "-p", number_plain(pid).text)), out);
}

/* The environment follows the arguments, so the last match is the variable. */
static const char *read_variable(struct machine *machine, int pid, const char *name)
{
    struct strings words = {0};
    add_words(ask(machine, NAMES("ps", "eww", "-o", "command=", "-p", number_plain(pid).text)), &words);
    const char *value = NULL;
    LIST_EACH (const char *const, word, words)
        value = text_or(text_after(text_after(*word, name), "="), value);
    LIST_RELEASE(words);
    return value;
}

static const char *no_pid_namespace(struct machine *machine)
{
    (void)machine;
    return NULL;
}

const struct machine_ops PORTABLE_MACHINE_OPS = {
    .process = read_process,
    .processes = list_processes,
    .folder = read_folder,
    .arguments = read_arguments,
    .variable = read_variable,
    .open_files = list_open_files,
    .pid_namespace = no_pid_namespace,
    .pane_title = tmux_pane_title,
};

#if !defined(__linux__) || defined(DAYBOOK_PORTABLE)
const struct machine_ops *native_machine_ops(void)
{
    return &PORTABLE_MACHINE_OPS;
}
#endif
