/* Copilot CLI. The log is the record, workspace.yaml has the title, and the store has the exact usage. */
#include "store/source/copilot_cli/copilot_fork.h"
#include "store/source/copilot_cli/copilot_life.h"
#include "store/source/copilot_cli/copilot_spend.h"
#include "store/source/copilot_cli/copilot_workspace.h"
#include "store/source/kit/client_command.h"
#include "store/source/kit/copilot/copilot_events.h"
#include "store/source/kit/copilot/copilot_store.h"
#include "store/source/kit/file_batch.h"
#include "store/source/kit/plan_limits.h"
#include "store/util/file.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum role {
    ROLE_LOG,
    ROLE_WORKSPACE,
    ROLE_STORE,
};

enum {
    OPENING_CHARACTERS = 200
};

/* What is kept from one read to the next. */
static const char OPENING[] = "opening"; /* how the first prompt starts */
static const char WAITING[] = "waiting"; /* the store could not be read */
static const char PLACE[] = "place";     /* a hash of the folder and repository that the side files gave */

/* Adds `<id>/`, or the `<id>.jsonl` of older clients, and returns the id. */
static const char *add_session(struct file_batch *batch, const char *state_folder, const char *name)
{
    struct discovery *discovery = batch->discovery;
    const char *path = discovery_path(discovery, state_folder, name);
    if (text_ends_with(name, ".jsonl")) {
        const char *id = arena_strndup(&discovery->arena, name, strlen(name) - strlen(".jsonl"));
        file_batch_add(batch, id, ROLE_LOG, path);
        return id;
    }
    file_batch_add(batch, name, ROLE_LOG, discovery_path(discovery, path, "events.jsonl"));
    file_batch_add(batch, name, ROLE_WORKSPACE, discovery_path(discovery, path, "workspace.yaml"));
    return name;
}

static void discover_root(struct discovery *discovery, const char *root)
{
    const char *state_folder = discovery_path(discovery, root, "session-state");
    struct strings names = {0};
    struct map present = {0};
    struct file_batch batch = {.discovery = discovery};
    bool listed = discovery_list(discovery, state_folder, &names), has_folders = listed || file_exists(state_folder);
    for (size_t i = 0; i < names.count; i++)
        if (names.items[i][0] != '.')
            map_add(&present, hash_text(add_session(&batch, state_folder, names.items[i])));
    file_batch_finish(&batch);
    const struct container *store = discovery_container(discovery, discovery_path(discovery, root, "session-store.db"),
                                                        "sessions", copilot_store_list);
    int64_t leftovers = 0;
    for (size_t i = 0; store && i < store->entries.count; i++) {
        const struct entry *entry = &store->entries.items[i];
        if (!has_folders || map_get(&present, hash_text(entry->key), NULL))
            copilot_store_add(discovery, store, entry, ROLE_STORE);
        else
            leftovers++;
    }
    if (listed && leftovers)
        discovery_problem(discovery, store->path, "left out %s whose folder in session-state was deleted",
                          number_of(leftovers, "session").text);
    map_release(&present);
    LIST_RELEASE(names);
}

static void discover(struct discovery *discovery)
{
    struct strings roots = {0};
    discovery_roots(discovery, &roots);
    for (size_t i = 0; i < roots.count; i++)
        discover_root(discovery, roots.items[i]);
    LIST_RELEASE(roots);
}

static void keep_opening(struct reading *reading, const char *prompt)
{
    char *opening = text_line(prompt, OPENING_CHARACTERS);
    reading_keep_text(reading, OPENING, opening);
    free(opening);
}

/* Until a model has written a title, the client puts the first prompt in its place, whole or cut. */
static bool repeats_opening(const struct reading *reading, const char *title)
{
    char *line = text_line(title, OPENING_CHARACTERS);
    const char *opening = json_text(reading->state, OPENING);
    bool repeats = text_equal(line, opening);
    if (!repeats && text_ends_with(line, "...")) {
        line[strlen(line) - strlen("...")] = '\0';
        repeats = text_starts_with(opening, line);
    }
    free(line);
    return repeats;
}

static void record_titles(struct reading *reading, const struct session *workspace, const struct session *stored,
                          bool has_log)
{
    struct recorder *recorder = reading->recorder;
    struct session *session = recorder_session(recorder);
    const char *generated = text_or(workspace->generated_title, has_log ? NULL : stored->summary);
    session->name = session->generated_title = session->summary = NULL;
    recorder_set(recorder, &session->name, workspace->name);
    recorder_set(recorder, &session->summary, text_or(stored->summary, workspace->summary));
    if (!repeats_opening(reading, generated))
        recorder_set(recorder, &session->generated_title, generated);
}

/* The side files' word counts until the log says better. False if it is not what an earlier read built on. */
static bool record_place(struct reading *reading, const struct session *workspace, const struct session *stored)
{
    struct session place = {
        .cwd = text_or(workspace->cwd, stored->cwd),
        .git_root = workspace->git_root,
        .repository = text_or(workspace->repository, stored->repository),
        .branch = text_or(workspace->branch, stored->branch),
        .host_type = text_or(workspace->host_type, stored->host_type),
    };
    const char *parts[] = {place.cwd, place.git_root, place.repository, place.branch, place.host_type};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_mix(hash, hash_text(parts[i]));
    if (reading->resumed)
        return json_int(reading->state, PLACE, 0) == (uint32_t)hash;
    copilot_record_place(reading->recorder, &place);
    reading_keep_number(reading, PLACE, (uint32_t)hash);
    return true;
}

struct log_read {
    struct reading *reading;
    const char *path;
    struct spend spend;
    bool counting;
};

static void take_event(void *context, const cJSON *event)
{
    struct log_read *log = context;
    struct reading *reading = log->reading;
    if (!recorder_first_sight(reading->recorder, json_text(event, "id")))
        return;
    int64_t time_ms = json_time(event, "timestamp");
    bool inherited = copilot_is_inherited(reading, log->path, event, time_ms);
    if (log->counting)
        spend_take_event(&log->spend, event, time_ms, inherited);
    if (!json_text(reading->state, OPENING) && copilot_is_prompt(event))
        keep_opening(reading, json_text(event, "data.content"));
    if (!inherited)
        copilot_take_event(reading, log->path, event);
}

static bool read_log(struct log_read *log, const struct history *stored, struct error *err)
{
    static const char *const UNREAD[] = {"data.transformedContent", "data.toolTelemetry", "data.reasoningOpaque", NULL};
    log->reading->unread = UNREAD;
    bool ok = (!log->counting || spend_begin(&log->spend, log->reading, stored) || reading_start_over(log->reading)) &&
              reading_log(log->reading, log->path, take_event, log, err);
    if (ok && log->counting)
        spend_finish(&log->spend);
    spend_release(&log->spend);
    return ok;
}

static void read_without_log(struct reading *reading, const struct session *workspace, const struct history *stored)
{
    const int64_t times[] = {workspace->created_ms, workspace->updated_ms, stored->session.created_ms,
                             stored->session.updated_ms};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        recorder_time(reading->recorder, times[i]);
    copilot_store_record(reading->recorder, stored, 0);
    LIST_EACH (const struct usage, usage, stored->usage)
        recorder_usage(reading->recorder, NULL, usage);
    if (stored->turns.count)
        keep_opening(reading, stored->turns.items[0].prompt);
}

/* While the store cannot be read, what its ledger gave before stands, and the log's newer spend waits for it. */
static void wait_for_store(struct reading *reading, const char *path, const struct error *cause)
{
    reading_try_again(reading, path, cause);
    reading->carries_on = reading->resumed;
    reading_keep_text(reading, WAITING, "yes");
}

static bool read_session(struct reading *reading, struct error *err)
{
    const struct unit *unit = reading->unit;
    const struct unit_file *log = unit_file(unit, ROLE_LOG), *yaml = unit_file(unit, ROLE_WORKSPACE);
    const struct unit_file *store = unit_file(unit, ROLE_STORE);
    if (reading->resumed && !log)
        return reading_start_over(reading);
    struct history workspace = {0}, stored = {0};
    struct error cause;
    unsigned parts = STORE_LEDGER | (log ? 0 : STORE_CONVERSATION);
    bool store_failed = store && !copilot_store_load(store->path, unit->id, parts, &stored, log ? &cause : err);
    if (store_failed && !log)
        return false;
    if (store_failed)
        wait_for_store(reading, store->path, &cause);
    if (yaml)
        copilot_workspace_load(reading, yaml->path, &workspace);
    bool waiting = reading->carries_on, has_waited = !store_failed && json_text(reading->state, WAITING);
    bool ok = waiting || (!has_waited && record_place(reading, &workspace.session, &stored.session)) ||
              reading_start_over(reading);
    if (ok && log)
        ok = read_log(&(struct log_read){reading, log->path, .counting = !waiting}, &stored, err);
    else if (ok)
        read_without_log(reading, &workspace.session, &stored);
    record_titles(reading, &workspace.session, &stored.session, log);
    history_release(&workspace);
    history_release(&stored);
    return ok;
}

static void resume(struct client_command *command)
{
    const char *home = client_command_folder_above(command, NAMES("session-state", "session-store.db"));
    client_command_use_home(command, &copilot_cli_agent, home);
    client_command_add(command, "copilot");
    client_command_add(command, arena_printf(command->arena, "--resume=%s", command->session->id));
    if (command->forks)
        client_command_add(command, "--interactive=/fork");
}

const struct source copilot_cli_source = {
    .agent = &copilot_cli_agent,
    .version = 2,
    .resumable_roles = 1 << ROLE_LOG | 1 << ROLE_WORKSPACE | 1 << ROLE_STORE,
    .discover = discover,
    .read = read_session,
    .resume = resume,
    .can_fork = true,
    .forks_from_inside = true,
    .look = copilot_look,
    .plan = &(const struct plan_signs){.counts_credits = true},
};
