/* Gemini CLI: tmp/PROJECT/chats/session-….jsonl or .json, with subagents in chats/PARENT/ID.jsonl. */
#include "store/source/gemini_cli/gemini_cli.h"

#include "store/source/kit/client_command.h"
#include "store/source/kit/discovery.h"
#include "store/util/file.h"
#include "store/util/jsonl.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    ID_IN_NAME = 8 /* characters */
};

static void add_id(struct discovery *discovery, struct container *container, const char *id)
{
    container_add(discovery, container, &(struct entry){.key = text_or(id, NULL)});
}

static bool find_id_in_document(struct discovery *discovery, struct container *container, struct error *err)
{
    cJSON *document = json_parse_file(container->path, err);
    bool parsed = document != NULL;
    add_id(discovery, container, json_text(document, "sessionId"));
    cJSON_Delete(document);
    return parsed;
}

/* It is on the first line, and again wherever the session was resumed. */
static bool find_id_in_log(struct discovery *discovery, struct container *container, struct error *err)
{
    struct jsonl *file = jsonl_open(container->path, (struct jsonl_place){0}, err);
    if (!file)
        return false;
    bool has_messages = false;
    for (struct jsonl_record record; !container->entries.count && jsonl_next(file, &record);) {
        add_id(discovery, container,
               text_or(json_text(record.value, "sessionId"), json_text(record.value, "$set.sessionId")));
        has_messages |= json_get(record.value, "type") || (record.fault && !record.unfinished);
    }
    /* A damaged first line must not cost the session. It goes by as much of its id as the name has. */
    const char *name = path_name(container->path), *dot = strrchr(name, '.');
    if (!container->entries.count && has_messages && dot - name > ID_IN_NAME)
        add_id(discovery, container, arena_strndup(&discovery->arena, dot - ID_IN_NAME, ID_IN_NAME));
    return jsonl_close(file, err);
}

static void add_session(struct discovery *discovery, const char *project, const char *path)
{
    bool is_log = text_ends_with(path, ".jsonl");
    const struct container *found =
        discovery_container(discovery, path, "id", is_log ? find_id_in_log : find_id_in_document);
    if (!found || !found->entries.count)
        return;
    const char *id = found->entries.items[0].key;
    if (discovery_add_file(discovery, id, is_log ? GEMINI_LOG : GEMINI_DOCUMENT, path))
        discovery_add_file(discovery, id, GEMINI_PROJECT_ROOT, discovery_path(discovery, project, ".project_root"));
}

static void discover_chats(struct discovery *discovery, const char *project, const char *folder, bool look_below)
{
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    LIST_EACH (const char *const, name, names) {
        const char *path = discovery_path(discovery, folder, *name);
        if (**name != '.' && (text_ends_with(*name, ".jsonl") || text_ends_with(*name, ".json")))
            add_session(discovery, project, path);
        else if (look_below && !strchr(*name, '.'))
            discover_chats(discovery, project, path, false);
    }
    LIST_RELEASE(names);
}

static void discover_home(struct discovery *discovery, const char *home)
{
    const char *projects = discovery_path(discovery, home, "tmp");
    struct strings names = {0};
    discovery_list(discovery, projects, &names);
    LIST_EACH (const char *const, name, names) {
        const char *project = discovery_path(discovery, projects, *name);
        discover_chats(discovery, project, discovery_path(discovery, project, "chats"), true);
    }
    LIST_RELEASE(names);
}

static void discover(struct discovery *discovery)
{
    struct strings roots = {0};
    discovery_roots(discovery, &roots);
    LIST_EACH (const char *const, root, roots) {
        /* GEMINI_CLI_HOME stands for the user's home, and not for the client's folder in it. */
        const char *inner = discovery_path(discovery, *root, gemini_cli_agent.home);
        discover_home(discovery, file_is_folder(inner) ? inner : *root);
    }
    /* Where it writes from inside the macOS sandbox. */
    const char *sandboxed = discovery_path(discovery, discovery->settings->home, ".cache/.gemini");
    if (file_is_folder(sandboxed) && discovery_root(discovery, sandboxed))
        discover_home(discovery, sandboxed);
    LIST_RELEASE(roots);
}

static void resume(struct client_command *command)
{
    const char *home = client_command_folder_above(command, NAMES(gemini_cli_agent.home));
    if (!home) {
        command->note = "Gemini CLI reads only a folder named .gemini: rename this session's home, or link to it";
        return;
    }
    /* The macOS sandbox has that place by itself. */
    if (!text_equal(path_below(command->settings->home, home), ".cache"))
        client_command_point(command, gemini_cli_agent.home_variable, home, command->settings->home);
    client_command_add(command, "gemini");
    client_command_add_option(command, "--resume", command->session->id);
}

const struct source gemini_cli_source = {
    .agent = &gemini_cli_agent,
    .version = 1,
    .resumable_roles = 1U << GEMINI_LOG,
    .discover = discover,
    .read = gemini_read,
    .resume = resume,
    .resumes_only_in_place = true,
};
