/* A machine that a JSON file describes:
 *
 *   {"processes": [{"pid": 26, "parent": 15, "name": "…", "terminal": "pts/0", "started": TIME, "start_mark": "…",
 *                   "folder": "…", "arguments": […], "variables": {"TMUX_PANE": "%0"}, "open": […], "locked": […],
 *                   "pane_title": "…"}],
 *    "pid_namespace": "…"}
 *
 * Relative paths are below the file's own folder. */
#include "store/live/machines.h"

#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/path.h"
#include "store/util/text.h"

static const cJSON *recording(struct machine *machine)
{
    struct buf text = {0};
    if (!machine->state && file_read(machine_recording(), JSON_RECORD_LIMIT, &text, NULL) && text.length)
        machine->state = json_parse_into(&machine->arena, arena_strdup(&machine->arena, text.data), text.length, NULL);
    buf_release(&text);
    return machine->state;
}

static const cJSON *entry_of(struct machine *machine, int pid)
{
    const cJSON *entry, *entries = json_array(recording(machine), "processes");
    cJSON_ArrayForEach (entry, entries)
        if (json_int(entry, "pid", 0) == pid)
            return entry;
    return NULL;
}

static struct process_facts facts_of(const cJSON *entry)
{
    return (struct process_facts){.pid = (int)json_int(entry, "pid", 0),
                                  .parent = (int)json_int(entry, "parent", 0),
                                  .name = text_or(json_text(entry, "name"), ""),
                                  .terminal = json_text(entry, "terminal"),
                                  .started_ms = json_time(entry, "started"),
                                  .start_mark = json_text(entry, "start_mark")};
}

static bool read_process(struct machine *machine, int pid, struct process_facts *out)
{
    const cJSON *entry = entry_of(machine, pid);
    *out = facts_of(entry);
    return entry != NULL;
}

static void list_processes(struct machine *machine, struct process_table *out)
{
    const cJSON *entry, *entries = json_array(recording(machine), "processes");
    cJSON_ArrayForEach (entry, entries)
        LIST_ADD(*out, facts_of(entry));
}

static const char *read_folder(struct machine *machine, int pid)
{
    return json_text(entry_of(machine, pid), "folder");
}

static void read_arguments(struct machine *machine, int pid, struct strings *out)
{
    const cJSON *argument, *arguments = json_array(entry_of(machine, pid), "arguments");
    cJSON_ArrayForEach (argument, arguments)
        LIST_ADD(*out, text_or(json_text(argument, ""), ""));
}

static const char *read_variable(struct machine *machine, int pid, const char *name)
{
    return json_text(json_object(entry_of(machine, pid), "variables"), name);
}

static void add_paths(struct machine *machine, const cJSON *paths, const char *folder, struct strings *out)
{
    struct arena *arena = &machine->arena;
    const char *base = arena_adopt(arena, realpath(arena_adopt(arena, path_folder(machine_recording())), NULL));
    const cJSON *each;
    cJSON_ArrayForEach (each, paths) {
        const char *path = arena_adopt(arena, path_resolve(base, text_or(json_text(each, ""), "")));
        if (path_below(folder, path))
            LIST_ADD(*out, path);
    }
}

static void list_open_files(struct machine *machine, int pid, const char *folder, struct strings *open,
                            struct strings *locked)
{
    add_paths(machine, json_array(entry_of(machine, pid), "open"), folder, open);
    add_paths(machine, json_array(entry_of(machine, pid), "locked"), folder, locked);
}

static const char *read_pid_namespace(struct machine *machine)
{
    return json_text(recording(machine), "pid_namespace");
}

static const char *read_pane_title(struct machine *machine, int pid)
{
    return json_text(entry_of(machine, pid), "pane_title");
}

const struct machine_ops RECORDED_MACHINE_OPS = {
    .process = read_process,
    .processes = list_processes,
    .folder = read_folder,
    .arguments = read_arguments,
    .variable = read_variable,
    .open_files = list_open_files,
    .pid_namespace = read_pid_namespace,
    .pane_title = read_pane_title,
};
