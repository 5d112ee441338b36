/* Where VS Code and its kin keep chats. */
#include "store/source/kit/copilot/copilot_store.h"
#include "store/source/kit/roster.h"
#include "store/source/vscode/vscode.h"
#include "store/source/vscode/vscode_editions.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <string.h>
#include <strings.h>

enum {
    UUID_LENGTH = 36
};

struct vscode_finds {
    struct discovery *discovery;
    const char *workspace_file; /* of the workspace being searched, if it has one */
    struct map errands;         /* ids that the store may list, and that are no sessions */
    struct strings stores;
};

/* Spelled in lower case under globalStorage, and in mixed case under workspaceStorage. */
static bool is_extension_folder(const char *name)
{
    return strcasecmp(name, "github.copilot-chat") == 0;
}

static const char *without_suffix(struct vscode_finds *finds, const char *name, const char *suffix)
{
    bool has_it = name[0] != '.' && text_ends_with(name, suffix);
    return has_it ? arena_strndup(&finds->discovery->arena, name, strlen(name) - strlen(suffix)) : NULL;
}

static void add_workspace_file(struct vscode_finds *finds, const char *id)
{
    const struct unit *unit = discovery_find_own(finds->discovery, id);
    if (finds->workspace_file && unit && !unit_file(unit, VSCODE_WORKSPACE))
        discovery_add_file(finds->discovery, id, VSCODE_WORKSPACE, finds->workspace_file);
}

static void add_file(struct vscode_finds *finds, const char *id, enum vscode_role role, const char *folder,
                     const char *name)
{
    if (id && discovery_add_file(finds->discovery, id, (int)role, discovery_path(finds->discovery, folder, name)))
        add_workspace_file(finds, id);
}

typedef void visitor(struct vscode_finds *finds, const char *folder, const char *name);

static void visit(struct vscode_finds *finds, const char *parent, const char *name, visitor *visit_entry)
{
    const char *folder = discovery_path(finds->discovery, parent, name);
    struct strings names = {0};
    discovery_list(finds->discovery, folder, &names);
    for (size_t i = 0; i < names.count; i++)
        visit_entry(finds, folder, names.items[i]);
    LIST_RELEASE(names);
}

static void visit_chat(struct vscode_finds *finds, const char *folder, const char *name)
{
    add_file(finds, without_suffix(finds, name, ".jsonl"), VSCODE_CHAT_CHANGES, folder, name);
    add_file(finds, without_suffix(finds, name, ".json"), VSCODE_CHAT, folder, name);
}

static void visit_transcript(struct vscode_finds *finds, const char *folder, const char *name)
{
    add_file(finds, without_suffix(finds, name, ".jsonl"), VSCODE_TRANSCRIPT, folder, name);
}

/* In `<label>-<id>`, where both may hold dashes. NULL if there is none. */
static const char *dash_before_id(const char *stem, bool *is_uuid)
{
    size_t length = strlen(stem);
    const char *uuid = length > UUID_LENGTH ? stem + length - UUID_LENGTH : NULL;
    *is_uuid = uuid && uuid[-1] == '-' && strspn(uuid, "0123456789abcdef-") == UUID_LENGTH;
    return *is_uuid ? uuid - 1 : strrchr(stem, '-');
}

static void add_subagent(struct vscode_finds *finds, const char *parent, const char *id, const char *label,
                         const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    const char *dash = strchr(label, '-');
    struct unit_file file = {path, VSCODE_SUBAGENT_LOG, file_stamp(&status), status.st_size,
                             discovery_path(finds->discovery, parent, dash ? dash + 1 : label)};
    discovery_add(finds->discovery, id, &file, file_modified_ms(&status));
    add_workspace_file(finds, id);
}

static void visit_session_log(struct vscode_finds *finds, const char *folder, const char *name)
{
    struct arena *arena = &finds->discovery->arena;
    const char *parent = strrchr(folder, '/') + 1, *stem = without_suffix(finds, name, ".jsonl");
    bool is_uuid;
    const char *dash = stem ? dash_before_id(stem, &is_uuid) : NULL;
    if (text_equal(stem, "main"))
        add_file(finds, parent, VSCODE_DEBUG_LOG, folder, name);
    if (!dash)
        return;
    const char *label = arena_strndup(arena, stem, (size_t)(dash - stem));
    if (text_contains_folded(label, "subagent")) {
        add_subagent(finds, parent, is_uuid ? dash + 1 : arena_printf(arena, "%s:%s", parent, dash + 1), label,
                     discovery_path(finds->discovery, folder, name));
    } else {
        add_file(finds, parent, VSCODE_ERRAND_LOG, folder, name);
        map_add(&finds->errands, hash_text(dash + 1));
    }
}

static void visit_debug_log(struct vscode_finds *finds, const char *folder, const char *name)
{
    if (text_ends_with(name, ".jsonl"))
        add_file(finds, without_suffix(finds, name, ".jsonl"), VSCODE_DEBUG_LOG, folder, name);
    else if (name[0] != '.')
        visit(finds, folder, name, visit_session_log);
}

static void visit_extension_file(struct vscode_finds *finds, const char *folder, const char *name)
{
    if (text_equal(name, "debug-logs"))
        visit(finds, folder, name, visit_debug_log);
    else if (text_equal(name, "transcripts"))
        visit(finds, folder, name, visit_transcript);
    else if (text_equal(name, "session-store.db"))
        LIST_ADD(finds->stores, discovery_path(finds->discovery, folder, name));
}

static void visit_storage(struct vscode_finds *finds, const char *folder, const char *name)
{
    if (text_equal(name, "chatSessions") || text_equal(name, "emptyWindowChatSessions"))
        visit(finds, folder, name, visit_chat);
    else if (is_extension_folder(name))
        visit(finds, folder, name, visit_extension_file);
}

static void visit_workspace(struct vscode_finds *finds, const char *folder, const char *name)
{
    finds->workspace_file = arena_printf(&finds->discovery->arena, "%s/%s/workspace.json", folder, name);
    visit(finds, folder, name, visit_storage);
    finds->workspace_file = NULL;
}

static void visit_profile(struct vscode_finds *finds, const char *folder, const char *name)
{
    visit(finds, discovery_path(finds->discovery, folder, name), "globalStorage", visit_storage);
}

static bool read_requests(struct roster *roster, sqlite3 *db, struct error *err)
{
    struct arena arena = {0};
    struct stmt rows = foreign_db_select(db, "location, text", "request_index", "");
    while (stmt_next(&rows)) {
        const char *text = foreign_db_text(&rows, 1, &arena);
        container_add(roster->discovery, roster->container,
                      &(struct entry){foreign_db_text(&rows, 0, &arena), hash_text(text), 0, text});
    }
    arena_release(&arena);
    return stmt_finish(&rows, err);
}

static bool list_requests(struct discovery *discovery, struct container *container, struct error *err)
{
    static const char *const TABLES[] = {"request_index", NULL};
    return roster_of_database(discovery, container, TABLES, read_requests, err);
}

static void add_store(struct vscode_finds *finds, const char *path)
{
    struct discovery *discovery = finds->discovery;
    const struct container *store = discovery_container(discovery, path, "sessions", copilot_store_list);
    for (size_t i = 0; store && i < store->entries.count; i++) {
        const struct entry *entry = &store->entries.items[i];
        /* Such as copilotcli:/<id>, a chat that another agent ran and has its own record of. */
        const char *hosted = strstr(entry->key, ":/");
        if (!map_get(&finds->errands, hash_text(entry->key), NULL) &&
            !(hosted && discovery_find(discovery, hosted + 2)))
            copilot_store_add(discovery, store, entry, VSCODE_STORE);
    }
    discovery_container(discovery, path, "requests", list_requests);
}

static void find_roots(struct discovery *discovery, struct strings *roots)
{
    struct vscode_homes homes = {0};
    vscode_list_homes(discovery->settings, &discovery->arena, &homes);
    bool on_mac = file_exists(discovery_path(discovery, discovery->settings->home, "Library/Application Support"));
    LIST_EACH (const struct vscode_home, home, homes) {
        /* A home that is unmounted for the moment is still a Mac's. */
        bool may_be = home->install != VSCODE_NATIVE_ON_MAC || on_mac ||
                      map_get(&discovery->earlier_roots, hash_text(home->path), NULL);
        if (may_be && discovery_root(discovery, home->path))
            LIST_ADD(*roots, home->path);
    }
    LIST_RELEASE(homes);
    discovery_roots(discovery, roots);
}

void vscode_discover(struct discovery *discovery)
{
    struct vscode_finds finds = {.discovery = discovery};
    struct strings roots = {0};
    find_roots(discovery, &roots);
    for (size_t i = 0; i < roots.count; i++) {
        visit(&finds, roots.items[i], "workspaceStorage", visit_workspace);
        visit(&finds, roots.items[i], "globalStorage", visit_storage);
        visit(&finds, roots.items[i], "profiles", visit_profile);
    }
    for (size_t i = 0; i < finds.stores.count; i++)
        add_store(&finds, finds.stores.items[i]);
    map_release(&finds.errands);
    LIST_RELEASE(finds.stores);
    LIST_RELEASE(roots);
}
