/* Claude Code: projects/FOLDER/ID.jsonl, with subagents and side files in projects/FOLDER/ID/. */
#include "store/source/claude_code/claude_code.h"

#include "store/source/kit/client_command.h"
#include "store/source/kit/discovery.h"
#include "store/source/kit/log_copies.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    DEEPEST_SUBAGENT_FOLDER = 2 /* subagents/workflows/RUN/ */
};

static bool add_subagent(struct discovery *discovery, const char *parent, const char *folder, const char *stem)
{
    struct arena *arena = &discovery->arena;
    const char *id = arena_printf(arena, "%s:%s", parent, stem + strlen("agent-"));
    if (!discovery_add_file(discovery, id, CLAUDE_LOG, arena_printf(arena, "%s/%s.jsonl", folder, stem)))
        return false;
    discovery_add_file(discovery, id, CLAUDE_AGENT_META, arena_printf(arena, "%s/%s.meta.json", folder, stem));
    return true;
}

/* True if there are any. */
static bool discover_subagents(struct discovery *discovery, const char *parent, const char *folder, int depth)
{
    struct strings names = {0};
    bool found = false;
    discovery_list(discovery, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *stem = log_name_stem(&discovery->arena, name, ".jsonl");
        if (text_starts_with(stem, "agent-"))
            found |= add_subagent(discovery, parent, folder, stem);
        else if (text_equal(name, "model-calls") && discovery_find_own(discovery, parent))
            discovery_add_file(discovery, parent, CLAUDE_MODEL_CALLS,
                               discovery_path(discovery, folder, "model-calls/calls.jsonl.record"));
        else if (!strchr(name, '.') && depth < DEEPEST_SUBAGENT_FOLDER)
            found |= discover_subagents(discovery, parent, discovery_path(discovery, folder, name), depth + 1);
    }
    LIST_RELEASE(names);
    return found;
}

static void discover_session_folder(struct discovery *discovery, const char *id, const char *folder)
{
    const char *subagents = discovery_path(discovery, folder, "subagents");
    bool has_subagents = discover_subagents(discovery, id, subagents, 0);
    if (!discovery_find_own(discovery, id))
        return;
    if (has_subagents)
        discovery_add(discovery, id, &(struct unit_file){.path = subagents, .role = CLAUDE_SUBAGENTS, .stamp = 1}, 0);
    discovery_add_file(discovery, id, CLAUDE_TITLE, discovery_path(discovery, folder, "custom-title.json"));
}

static void discover_project(struct discovery *discovery, const char *folder)
{
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *id = log_name_stem(&discovery->arena, names.items[i], ".jsonl");
        if (id)
            discovery_add_file(discovery, id, CLAUDE_LOG, discovery_path(discovery, folder, names.items[i]));
    }
    for (size_t i = 0; i < names.count; i++)
        if (!strchr(names.items[i], '.') && !text_equal(names.items[i], "memory"))
            discover_session_folder(discovery, names.items[i], discovery_path(discovery, folder, names.items[i]));
    LIST_RELEASE(names);
}

static void discover(struct discovery *discovery)
{
    struct strings roots = {0};
    discovery_roots(discovery, &roots);
    /* Where some 1.0 releases wrote. */
    const char *early = discovery_path(discovery, discovery->settings->config_home, "claude");
    if (file_is_folder(discovery_path(discovery, early, "projects")) && discovery_root(discovery, early))
        LIST_ADD(roots, early);
    for (size_t i = 0; i < roots.count; i++) {
        const char *root = roots.items[i];
        const char *projects =
            text_equal(path_name(root), "projects") ? root : discovery_path(discovery, root, "projects");
        struct strings names = {0};
        discovery_list(discovery, projects, &names);
        for (size_t j = 0; j < names.count; j++)
            discover_project(discovery, discovery_path(discovery, projects, names.items[j]));
        LIST_RELEASE(names);
    }
    LIST_RELEASE(roots);
}

static void resume(struct client_command *command)
{
    client_command_use_home(command, &claude_code_agent, client_command_folder_above(command, NAMES("projects")));
    client_command_add(command, "claude");
    client_command_add_option(command, "--resume", command->session->id);
    if (command->forks)
        client_command_add(command, "--fork-session");
}

const struct source claude_code_source = {
    .agent = &claude_code_agent,
    .version = 2,
    .resumable_roles = 1U << CLAUDE_LOG,
    .discover = discover,
    .read = claude_read,
    .resume = resume,
    .can_fork = true,
    .look = claude_look,
    .plan = &claude_plan,
};
