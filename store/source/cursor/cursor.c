/* Cursor: projects/FOLDER/agent-transcripts/ID/ID.jsonl, with the CLI's metadata in chats/HASH/ID/. The editor's
 * state.vscdb is never opened, since it holds sign-in tokens. */
#include "store/source/cursor/cursor.h"

#include "store/source/kit/client_command.h"
#include "store/source/kit/discovery.h"
#include "store/source/kit/log_copies.h"
#include "store/util/text.h"

#include <string.h>

/* `parent` is NULL for a chat of its own. */
static void add_transcript(struct discovery *discovery, const char *parent, const char *folder, const char *name)
{
    const char *log = log_name_stem(&discovery->arena, name, ".jsonl");
    const char *id = log ? log : log_name_stem(&discovery->arena, name, ".txt");
    if (!id)
        return;
    if (parent)
        id = arena_printf(&discovery->arena, "%s:%s", parent, id);
    discovery_add_file(discovery, id, log ? CURSOR_TRANSCRIPT : CURSOR_TEXT_TRANSCRIPT,
                       discovery_path(discovery, folder, name));
}

static void discover_chat_folder(struct discovery *discovery, const char *id, const char *folder)
{
    struct strings names = {0}, subagent_names = {0};
    const char *subagents = discovery_path(discovery, folder, "subagents");
    discovery_list(discovery, folder, &names);
    LIST_EACH (const char *const, name, names)
        if (text_starts_with(text_after(*name, id), "."))
            add_transcript(discovery, NULL, folder, *name);
    if (strings_contain(&names, "subagents"))
        discovery_list(discovery, subagents, &subagent_names);
    LIST_EACH (const char *const, name, subagent_names)
        add_transcript(discovery, id, subagents, *name);
    LIST_RELEASE(names);
    LIST_RELEASE(subagent_names);
}

static void discover_project(struct discovery *discovery, const char *project)
{
    const char *folder = discovery_path(discovery, project, "agent-transcripts");
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    LIST_EACH (const char *const, name, names) {
        if (strchr(*name, '.'))
            add_transcript(discovery, NULL, folder, *name);
        else
            discover_chat_folder(discovery, *name, discovery_path(discovery, folder, *name));
    }
    LIST_RELEASE(names);
}

static void attach_metadata(struct discovery *discovery, const char *workspace)
{
    struct strings ids = {0};
    discovery_list(discovery, workspace, &ids);
    LIST_EACH (const char *const, id, ids) {
        if (!discovery_find_own(discovery, *id))
            continue;
        const char *folder = discovery_path(discovery, workspace, *id);
        discovery_add_file(discovery, *id, CURSOR_CHAT_META, discovery_path(discovery, folder, "meta.json"));
        discovery_add_file(discovery, *id, CURSOR_CHAT_STORE, discovery_path(discovery, folder, "store.db"));
    }
    LIST_RELEASE(ids);
}

static void visit_each(struct discovery *discovery, const char *folder, void (*visit)(struct discovery *, const char *))
{
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    LIST_EACH (const char *const, name, names)
        visit(discovery, discovery_path(discovery, folder, *name));
    LIST_RELEASE(names);
}

static void discover(struct discovery *discovery)
{
    struct strings roots = {0};
    discovery_roots(discovery, &roots);
    LIST_EACH (const char *const, root, roots)
        visit_each(discovery, discovery_path(discovery, *root, "projects"), discover_project);
    LIST_EACH (const char *const, root, roots)
        visit_each(discovery, discovery_path(discovery, *root, "chats"), attach_metadata);
    LIST_RELEASE(roots);
}

static void resume(struct client_command *command)
{
    client_command_use_home(command, &cursor_agent, client_command_folder_above(command, NAMES("projects", "chats")));
    client_command_add(command, "cursor-agent");
    client_command_add_option(command, "--resume", command->session->id);
}

const struct source cursor_source = {
    .agent = &cursor_agent,
    .version = 1,
    .discover = discover,
    .read = cursor_read,
    .resume = resume,
    .resumes_only_in_place = true,
};
