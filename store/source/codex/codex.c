/* Codex: sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl, which it later compresses or moves to archived_sessions/. */
#include "store/source/codex/codex.h"

#include "store/source/codex/codex_life.h"
#include "store/source/kit/client_command.h"
#include "store/source/kit/discovery.h"
#include "store/source/kit/file_batch.h"
#include "store/util/jsonl.h"
#include "store/util/text.h"

#include <string.h>

enum {
    DEEPEST_FOLDER = 3,
    UUID_LENGTH = 36,
    LONGEST_TITLE = 200
};

static const char *rollout_id(struct discovery *discovery, const char *name)
{
    const char *stem = text_after(name, "rollout-");
    if (!stem || !(text_ends_with(stem, ".jsonl") || text_ends_with(stem, ".jsonl.zst")))
        return NULL;
    size_t length = strcspn(stem, "."), date = strlen("2026-12-25T10:05:11-");
    size_t skipped = length > date && stem[strlen("2026-12-25")] == 'T' ? date : length - MIN(length, UUID_LENGTH);
    /* A rewind carries the thread on in a file named THREAD_ROLLOUT. */
    bool is_sequel = length - skipped == 2 * UUID_LENGTH + 1 && stem[skipped + UUID_LENGTH] == '_';
    return arena_strndup(&discovery->arena, stem + skipped, is_sequel ? UUID_LENGTH : length - skipped);
}

static void discover_rollouts(struct file_batch *batch, const char *folder, int depth)
{
    struct discovery *discovery = batch->discovery;
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *id = rollout_id(discovery, name);
        if (id)
            file_batch_add(batch, id, CODEX_ROLLOUT, discovery_path(discovery, folder, name));
        else if (depth < DEEPEST_FOLDER && !name[strspn(name, "0123456789")])
            discover_rollouts(batch, discovery_path(discovery, folder, name), depth + 1);
    }
    LIST_RELEASE(names);
}

/* A thread gets a line each time that it is named, and the last one holds. */
static bool list_titles(struct discovery *discovery, struct container *container, struct error *err)
{
    struct jsonl *file = jsonl_open(container->path, (struct jsonl_place){0}, err);
    if (!file)
        return false;
    struct map places = {0};
    for (struct jsonl_record record; jsonl_next(file, &record);) {
        const char *id = json_text(record.value, "id");
        if (record.fault && !record.unfinished && !container->warning)
            container_warn(discovery, container, "line %lld: %s", (long long)record.line, record.fault);
        if (!id)
            continue;
        const char *title =
            arena_adopt(&discovery->arena, text_line(json_text(record.value, "thread_name"), LONGEST_TITLE));
        size_t place = (size_t)*map_at(&places, hash_text(id), (int64_t)container->entries.count);
        if (place == container->entries.count)
            container_add(discovery, container, &(struct entry){.key = id});
        container->entries.items[place].text = title;
        container->entries.items[place].stamp = hash_text(title);
    }
    map_release(&places);
    return jsonl_close(file, err);
}

static void discover_titles(struct discovery *discovery, const char *root)
{
    const struct container *index =
        discovery_container(discovery, discovery_path(discovery, root, "session_index.jsonl"), "titles", list_titles);
    if (!index)
        return;
    LIST_EACH (const struct entry, entry, index->entries)
        if (discovery_find_own(discovery, entry->key))
            discovery_add(discovery, entry->key,
                          &(struct unit_file){index->path, CODEX_TITLE, entry->stamp, 0, entry->text}, 0);
}

static void discover(struct discovery *discovery)
{
    struct strings roots = {0};
    discovery_roots(discovery, &roots);
    for (size_t i = 0; i < roots.count; i++) {
        struct file_batch batch = {.discovery = discovery};
        discover_rollouts(&batch, discovery_path(discovery, roots.items[i], "sessions"), 0);
        discover_rollouts(&batch, discovery_path(discovery, roots.items[i], "archived_sessions"), 0);
        discover_rollouts(&batch, roots.items[i], 0); /* the config may name one of those two itself */
        file_batch_finish(&batch);
        discover_titles(discovery, roots.items[i]);
    }
    LIST_RELEASE(roots);
}

static void resume(struct client_command *command)
{
    const char *home = client_command_folder_above(command, NAMES("sessions", "archived_sessions"));
    client_command_use_home(command, &codex_agent, home);
    client_command_add(command, "codex");
    client_command_add(command, command->forks ? "fork" : "resume");
    if (*command->session->id == '-')
        client_command_add(command, "--");
    client_command_add(command, command->session->id);
}

const struct source codex_source = {
    .agent = &codex_agent,
    .version = 2,
    .resumable_roles = 1U << CODEX_ROLLOUT | 1U << CODEX_TITLE,
    .discover = discover,
    .read = codex_read,
    .resume = resume,
    .can_fork = true,
    .look = codex_look,
    .plan = &codex_plan,
};
