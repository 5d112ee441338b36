#include "tests/store/live/recorded_states.h"

#include "store/live/machines.h"
#include "store/util/file.h"
#include "store/util/jsonl.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <fcntl.h>
#include <string.h>

#define MACHINE "machine.json"

static void delete_json(void *value)
{
    cJSON_Delete(value);
}

const cJSON *recorded_states(void)
{
    struct error err;
    struct jsonl *file = jsonl_open(source_path("tests/fixtures/live-states.jsonl.zst"), (struct jsonl_place){0}, &err);
    require(file != NULL, &err);
    cJSON *states = cJSON_CreateArray();
    at_test_end(delete_json, states);
    for (struct jsonl_record record; jsonl_next(file, &record);)
        cJSON_AddItemToArray(states, cJSON_Duplicate(record.value, true));
    require(jsonl_close(file, &err), &err);
    return states;
}

const cJSON *recorded_state(const char *name)
{
    const cJSON *state, *states = recorded_states();
    cJSON_ArrayForEach (state, states)
        if (json_is(state, "name", name))
            return state;
    fail_msg("no recorded state is called %s", name);
    return NULL;
}

/* Codex makes a thread's lock as it makes its id, which starts with the time. */
static void date_lock(const char *path)
{
    const char *id = path_name(path);
    int64_t made_ms = strtoll(format("%.8s%.4s", id, id + strlen("01234567-")), NULL, 16);
    struct timespec made = {.tv_sec = made_ms / 1000};
    assert_int_equal(utimensat(AT_FDCWD, home_path(path), (struct timespec[]){made, made}, 0), 0);
}

static void write_machine(const cJSON *machine)
{
    struct buf text = {0};
    struct error err;
    json_put_value(&text, NULL, machine, SIZE_MAX);
    require(file_replace(home_path(MACHINE), text.data, text.length, FILE_CACHED, &err), &err);
    buf_release(&text);
    setenv(RECORDED_MACHINE_VARIABLE, home_path(MACHINE), 1);
}

static void write_files(const cJSON *state)
{
    const cJSON *file, *files = json_object(state, "files");
    cJSON_ArrayForEach (file, files) {
        write_file(file->string, file->valuestring);
        if (strstr(file->string, "thread-writer-locks/"))
            date_lock(file->string);
    }
    setenv("DAYBOOK_NOW", time_iso(json_int(state, "time", 0)).text, 1);
}

void enter_state(const cJSON *state)
{
    for (const char *const *folder = ARGS(".claude", ".copilot", ".codex"); *folder; folder++)
        if (file_exists(home_path(*folder)))
            remove_path(*folder);
    write_files(state);
    write_machine(json_object(state, "machine"));
}

/* The recordings of the three clients share pids. One that is taken is only ever a shell's, a launcher's or tmux's. */
void add_state(const cJSON *state)
{
    cJSON *machine = json_parse_file(home_path(MACHINE), NULL);
    if (!machine)
        machine = json_parse("{\"processes\": []}", NULL);
    const cJSON *process, *processes = json_array(state, "machine.processes");
    cJSON_ArrayForEach (process, processes)
        cJSON_AddItemToArray(json_array(machine, "processes"), cJSON_Duplicate(process, true));
    write_files(state);
    write_machine(machine);
    cJSON_Delete(machine);
}

void reboot_machine(void)
{
    write_machine(parse_json("{\"processes\": []}"));
}
