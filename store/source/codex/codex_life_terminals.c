/* No file ties a terminal to its thread in the daemon, so they are paired by folder and by time. */
#include "store/source/codex/codex_life.h"

#include "store/util/text.h"

#define SLOWEST_START_MS (20 * SECOND_MS)

struct codex_terminal {
    int pid;
    int64_t started_ms;
    const char *folder;
    const char *resumes; /* the id on its command line */
    bool taken;
};

struct codex_terminals {
    struct codex_terminal *items;
    size_t count, capacity;
};

/* From the surest to the least. */
enum pairing {
    PAIR_BY_ID,
    PAIR_STARTED_BEFORE, /* in its folder, the last terminal to start before the thread was opened */
    PAIR_IN_FOLDER,      /* it was resumed while the daemon still held it */
    PAIR_ELSEWHERE,      /* the terminal was told to work in another folder */
    PAIR_SHARED,         /* after /new, the daemon holds both threads for a minute, and either may be on screen */
    PAIRING_COUNT,
};

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct codex_terminal *)b)->started_ms, ((const struct codex_terminal *)a)->started_ms);
}

static int by_opening(const void *a, const void *b)
{
    return COMPARE(((const struct codex_thread *)b)->opened_ms, ((const struct codex_thread *)a)->opened_ms);
}

static void list_terminals(struct machine *machine, const struct process_table *processes,
                           const struct codex_threads *threads, struct codex_terminals *out)
{
    LIST_EACH (const struct process_facts, process, *processes) {
        bool holds_a_lock = false;
        LIST_EACH (const struct codex_thread, thread, *threads)
            holds_a_lock |= thread->life.pid == process->pid;
        if (!process->terminal || !text_equal(process->name, "codex") || holds_a_lock)
            continue;
        struct codex_terminal terminal = {process->pid, process->started_ms,
                                          .folder = machine->ops->folder(machine, process->pid)};
        struct strings arguments = {0};
        machine->ops->arguments(machine, process->pid, &arguments);
        for (size_t i = 2; i < arguments.count; i++)
            if (text_equal(arguments.items[i - 1], "resume"))
                terminal.resumes = arguments.items[i];
        if (terminal.folder && !strings_contain(&arguments, "app-server"))
            LIST_ADD(*out, terminal);
        LIST_RELEASE(arguments);
    }
    LIST_SORT(*out, by_start);
}

static bool fits(const struct codex_terminal *terminal, const struct codex_thread *thread, enum pairing pairing)
{
    bool in_folder = !thread->life.folder || text_equal(terminal->folder, thread->life.folder);
    bool started_before = terminal->started_ms <= thread->opened_ms + CODEX_CLOCK_SLACK_MS;
    if (pairing == PAIR_SHARED)
        return in_folder && started_before;
    if (terminal->taken)
        return false;
    if (pairing == PAIR_BY_ID)
        return text_equal(terminal->resumes, thread->life.id);
    if (pairing == PAIR_STARTED_BEFORE)
        return in_folder && started_before;
    return pairing == PAIR_IN_FOLDER ? in_folder : started_before;
}

static void pair(struct codex_terminals *terminals, struct codex_thread *thread, enum pairing pairing)
{
    struct life *life = &thread->life;
    LIST_EACH (struct codex_terminal, terminal, *terminals) {
        if (!fits(terminal, thread, pairing))
            continue;
        terminal->taken = true;
        life->detached = false;
        life->pid = terminal->pid;
        bool opened_at_start = thread->opened_ms - terminal->started_ms < SLOWEST_START_MS;
        life->pid_guessed = pairing > PAIR_STARTED_BEFORE ||
                            (pairing == PAIR_STARTED_BEFORE && !opened_at_start && terminals->count > 1);
        life->guessed |= pairing == PAIR_SHARED && life->state == LIFE_IDLE;
        life->folder = text_or(life->folder, terminal->folder);
        return;
    }
}

void codex_find_terminals(struct life_look *look, const struct process_table *processes, struct codex_threads *threads)
{
    struct codex_terminals terminals = {0};
    list_terminals(look->machine, processes, threads, &terminals);
    LIST_EACH (struct codex_terminal, terminal, terminals)
        terminal->folder = arena_strdup(look->arena, terminal->folder);
    LIST_SORT(*threads, by_opening);
    LIST_EACH (struct codex_thread, thread, *threads)
        thread->life.detached = thread->in_daemon;
    for (enum pairing pairing = PAIR_BY_ID; pairing < PAIRING_COUNT; pairing++)
        LIST_EACH (struct codex_thread, thread, *threads)
            if (thread->life.detached && !thread->is_subagent)
                pair(&terminals, thread, pairing);
    LIST_RELEASE(terminals);
}
