/* A thread runs while thread-writer-locks/ID.lock is held: by its terminal's process, or by a daemon that all share. */
#include "store/source/codex/codex_life.h"

#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

#define LOCKS "thread-writer-locks"
/* A call that needs no approval has begun or ended by then. */
#define APPROVAL_WAIT_MS 1500

static const char *id_of_lock(struct life_look *look, const char *name)
{
    if (!text_ends_with(name, ".lock") || *name == '.' || !text_is_valid(name, strlen(name)))
        return NULL;
    return arena_strndup(look->arena, name, strlen(name) - strlen(".lock"));
}

static int64_t modified_ms(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? file_modified_ms(&status) : 0;
}

/* The holder keeps it open, once there is one. After a rewind, the file with the latest name goes on. */
static const char *rollout_among(const struct strings *open, const char *id)
{
    const char *latest = NULL;
    LIST_EACH (const char *const, path, *open)
        if (text_starts_with(path_name(*path), "rollout-") && strstr(path_name(*path), id) &&
            (!latest || strcmp(*path, latest) > 0))
            latest = *path;
    return latest;
}

/* The first prompt makes the file, in the folder of the day on which the thread was opened. */
static void watch_for_rollout(struct life_look *look, const char *root, int64_t opened_ms)
{
    look_watch(look, look_format(look, "%s/sessions/%s", root, time_local(opened_ms, "%Y/%m/%d").text));
    look_watch(look, look_format(look, "%s/history.jsonl", root));
}

static void list_threads(struct life_look *look, const char *root, const struct process_facts *holder,
                         struct codex_threads *threads)
{
    struct machine *machine = look->machine;
    struct strings open = {0}, locked = {0}, arguments = {0};
    machine->ops->open_files(machine, holder->pid, root, &open, &locked);
    LIST_EACH (const char *const, path, locked) {
        const char *id = id_of_lock(look, text_or(text_after(path_below(root, *path), LOCKS "/"), ""));
        if (!id)
            continue;
        if (!arguments.count)
            machine->ops->arguments(machine, holder->pid, &arguments);
        struct codex_thread thread = {.life = {.id = id, .pid = holder->pid, .state = LIFE_IDLE},
                                      .opened_ms = MAX(modified_ms(*path), holder->started_ms)};
        /* An editor runs a server of its own, for as long as its window is open. */
        thread.in_daemon = strings_contain(&arguments, "app-server") && strings_contain(&arguments, "--listen");
        thread.life.since_ms = thread.opened_ms;
        const char *rollout = rollout_among(&open, id);
        if (rollout && look_watch(look, rollout))
            codex_read_log_end(look, rollout, &thread);
        else
            watch_for_rollout(look, root, thread.opened_ms);
        if (!thread.life.folder && !thread.in_daemon)
            thread.life.folder = arena_strdup(look->arena, machine->ops->folder(machine, holder->pid));
        LIST_ADD(look->pids, holder->pid);
        LIST_ADD(*threads, thread);
    }
    LIST_RELEASE(open);
    LIST_RELEASE(locked);
    LIST_RELEASE(arguments);
}

/* Whether a command began for the open call: a process that has the thread's id, and a parent that has not. */
static bool command_has_begun(struct machine *machine, const struct process_table *processes,
                              const struct codex_thread *thread)
{
    const char *id = thread->life.id;
    LIST_EACH (const struct process_facts, process, *processes)
        if (process->started_ms > thread->call_ms - SECOND_MS &&
            text_equal(machine->ops->variable(machine, process->pid, "CODEX_THREAD_ID"), id) &&
            !text_equal(machine->ops->variable(machine, process->parent, "CODEX_THREAD_ID"), id))
            return true;
    return false;
}

static bool has_spinner(const char *title)
{
    int32_t first = 0;
    if (text_or(title, NULL))
        text_decode(title, strlen(title), &first);
    return first >= 0x2800 && first <= 0x28ff; /* braille */
}

/* The rollout is the same before and after the yes. The pane's title tells, and without one it is a guess. */
static void look_for_approval(struct life_look *look, const struct process_table *processes,
                              struct codex_thread *thread)
{
    struct machine *machine = look->machine;
    struct life *life = &thread->life;
    look->restless = true;
    const char *title = life->detached ? NULL : machine->ops->pane_title(machine, life->pid);
    bool is_shown = title && strstr(title, "Action Required");
    if (!is_shown) {
        bool may_ask = thread->call_patches || thread->call_escalates;
        if (!may_ask || (has_spinner(title) && !life->pid_guessed) ||
            look->now_ms < thread->call_ms + APPROVAL_WAIT_MS ||
            (thread->call_escalates && command_has_begun(machine, processes, thread)))
            return;
    }
    life->state = LIFE_PERMISSION;
    life->guessed = !is_shown || life->pid_guessed;
    life->since_ms = thread->call_ms;
}

/* A lock that nobody holds was left by a client that was killed. */
static void look_for_cut_off(struct life_look *look, const char *folder, const struct strings *names,
                             const struct codex_threads *threads)
{
    LIST_EACH (const char *const, name, *names) {
        const char *id = id_of_lock(look, *name);
        bool is_held = false;
        LIST_EACH (const struct codex_thread, thread, *threads)
            is_held |= text_equal(thread->life.id, id);
        if (id && !is_held)
            look_add(look, (struct life){.id = id,
                                         .state = LIFE_CUT_OFF,
                                         .since_ms = modified_ms(look_format(look, "%s/%s", folder, *name))});
    }
}

void codex_look(struct life_look *look, const char *root)
{
    const char *folder = look_format(look, "%s/" LOCKS, root);
    struct strings names = {0};
    if (look_watch(look, folder))
        folder_list(folder, look->arena, &names, NULL);
    bool has_locks = false;
    LIST_EACH (const char *const, name, names)
        has_locks |= id_of_lock(look, *name) != NULL;

    struct process_table processes = {0};
    struct codex_threads threads = {0};
    if (has_locks)
        look->machine->ops->processes(look->machine, &processes);
    LIST_EACH (const struct process_facts, process, processes)
        if (text_starts_with(process->name, "codex"))
            list_threads(look, root, process, &threads);
    codex_find_terminals(look, &processes, &threads);

    LIST_EACH (struct codex_thread, thread, threads) {
        /* The daemon finishes a turn whose terminal has gone, and lets go of the thread a minute later. */
        bool is_closed = thread->life.detached && thread->life.state != LIFE_WORKING && !thread->call_ms;
        if (is_closed || thread->is_subagent)
            continue;
        if (thread->life.state == LIFE_WORKING && thread->call_ms)
            look_for_approval(look, &processes, thread);
        look_add(look, thread->life);
    }
    if (look->wants_cut_off)
        look_for_cut_off(look, folder, &names, &threads);
    LIST_RELEASE(names);
    LIST_RELEASE(processes);
    LIST_RELEASE(threads);
}
