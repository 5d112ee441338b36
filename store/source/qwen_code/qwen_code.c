/* Qwen Code: projects/FOLDER/chats/ID.jsonl, with subagents in projects/FOLDER/subagents/ID/. */
#include "store/source/qwen_code/qwen_code.h"

#include "store/source/kit/client_command.h"
#include "store/source/kit/discovery.h"
#include "store/source/kit/log_copies.h"
#include "store/util/text.h"

#include <string.h>

static void discover_chats(struct discovery *discovery, const char *folder)
{
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    LIST_EACH (const char *const, name, names) {
        const char *id = log_name_stem(&discovery->arena, *name, ".jsonl");
        if (id && !strchr(id, '.')) /* ID.SOMETHING.jsonl is a side file */
            discovery_add_file(discovery, id, QWEN_LOG, discovery_path(discovery, folder, *name));
        else if (text_equal(*name, "archive"))
            discover_chats(discovery, discovery_path(discovery, folder, *name));
    }
    LIST_RELEASE(names);
}

static void discover_subagents(struct discovery *discovery, const char *parent, const char *folder)
{
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    LIST_EACH (const char *const, name, names) {
        const char *stem = log_name_stem(&discovery->arena, *name, ".jsonl"), *agent = text_after(stem, "agent-");
        if (!agent)
            continue;
        const char *id = arena_printf(&discovery->arena, "%s:%s", parent, agent);
        if (discovery_add_file(discovery, id, QWEN_LOG, discovery_path(discovery, folder, *name)))
            discovery_add_file(discovery, id, QWEN_AGENT_META,
                               arena_printf(&discovery->arena, "%s/%s.meta.json", folder, stem));
    }
    LIST_RELEASE(names);
}

static void discover_project(struct discovery *discovery, const char *project)
{
    discover_chats(discovery, discovery_path(discovery, project, "chats"));
    const char *subagents = discovery_path(discovery, project, "subagents");
    struct strings parents = {0};
    discovery_list(discovery, subagents, &parents);
    LIST_EACH (const char *const, parent, parents)
        discover_subagents(discovery, *parent, discovery_path(discovery, subagents, *parent));
    LIST_RELEASE(parents);
}

static void discover(struct discovery *discovery)
{
    struct strings roots = {0};
    discovery_roots(discovery, &roots);
    const char *runtime = text_or(getenv("QWEN_RUNTIME_DIR"), NULL);
    if (runtime)
        runtime = settings_expand(discovery->settings, runtime, &discovery->arena);
    if (runtime && discovery_root(discovery, runtime))
        LIST_ADD(roots, runtime);
    LIST_EACH (const char *const, root, roots) {
        const char *projects = discovery_path(discovery, *root, "projects");
        struct strings names = {0};
        discovery_list(discovery, projects, &names);
        LIST_EACH (const char *const, name, names)
            discover_project(discovery, discovery_path(discovery, projects, *name));
        LIST_RELEASE(names);
    }
    LIST_RELEASE(roots);
}

static void resume(struct client_command *command)
{
    const char *home = client_command_folder_above(command, NAMES("projects"));
    /* That variable moves the sessions alone, and wins over the home. */
    if (home && text_or(getenv("QWEN_RUNTIME_DIR"), NULL))
        client_command_set_variable(command, "QWEN_RUNTIME_DIR", home);
    else
        client_command_use_home(command, &qwen_code_agent, home);
    client_command_add(command, "qwen");
    client_command_add_option(command, "--resume", command->session->id);
    if (command->forks)
        client_command_add(command, "--fork-session");
}

const struct source qwen_code_source = {
    .agent = &qwen_code_agent,
    .version = 1,
    .resumable_roles = 1U << QWEN_LOG | 1U << QWEN_AGENT_META,
    .discover = discover,
    .read = qwen_read,
    .resume = resume,
    .can_fork = true,
    .resumes_only_in_place = true,
};
