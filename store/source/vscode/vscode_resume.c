/* VS Code keeps chats by edition and workspace, so a chat shows only if the same edition opens the same thing. */
#include "store/source/vscode/vscode.h"
#include "store/source/vscode/vscode_editions.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

#define WORKSPACE_SUFFIX ".code-workspace"
#define REMOTE_SCHEME "vscode-remote://"

struct way_back {
    struct client_command *command;
    struct vscode_home home;
    bool is_from_config; /* so VS Code would not look there by itself */
    const char *remote;  /* the URI of a folder or workspace file on another host… */
    const char *path;    /* …or the path of one on the host of the window. Without either, the window is empty */
};

/* Of a chat that was copied to another workspace, the copy that went on. */
static const struct unit_file *main_file(const struct unit *unit)
{
    const struct unit_file *file = NULL;
    for (int role = VSCODE_CHAT_CHANGES; !file && role < VSCODE_WORKSPACE; role++)
        file = vscode_newest_file(unit, (enum vscode_role)role);
    return file;
}

static void find_home(struct way_back *way, const char *file)
{
    struct client_command *command = way->command;
    struct vscode_homes homes = {0};
    vscode_list_homes(command->settings, command->arena, &homes);
    LIST_EACH (const struct vscode_home, home, homes)
        if (path_below(home->path, file))
            way->home = *home;
    LIST_RELEASE(homes);
    if (way->home.path)
        return;
    way->home.path = client_command_folder_above(command, NAMES("User"));
    way->home.edition = VSCODE_EDITIONS;
    way->is_from_config = way->home.path != NULL;
    for (const struct vscode_edition *edition = VSCODE_EDITIONS; way->home.path && edition->folder; edition++)
        if (text_equal(path_name(way->home.path), edition->folder))
            way->home.edition = edition;
    if (text_contains_folded(way->home.path, "/AppData/Roaming/") && getenv("WSL_DISTRO_NAME"))
        way->home.install = VSCODE_ON_WINDOWS;
}

/* What workspaceStorage/HASH/workspace.json says was open, or NULL. */
static const char *opened_uri(const char *file, struct arena *arena)
{
    const char *storage = text_after(strstr(file, "/workspaceStorage/"), "/workspaceStorage/");
    if (!storage)
        return NULL;
    int length = (int)(storage + strcspn(storage, "/") - file);
    cJSON *workspace = json_parse_file(arena_printf(arena, "%.*s/workspace.json", length, file), NULL);
    const char *several = json_text(workspace, "workspace");
    const char *uri =
        arena_strdup(arena, text_ends_with(several, WORKSPACE_SUFFIX) ? several : json_text(workspace, "folder"));
    cJSON_Delete(workspace);
    return uri;
}

static void find_target(struct way_back *way, const char *file)
{
    struct client_command *command = way->command;
    const char *uri = opened_uri(file, command->arena);
    const char *path = text_starts_with(uri, "file://") ? arena_adopt(command->arena, path_resolve(NULL, uri)) : NULL;
    if (text_starts_with(uri, REMOTE_SCHEME))
        way->remote = uri;
    else if (way->home.install == VSCODE_ON_WINDOWS)
        way->path = text_or(path, command->last_folder);
    else if (text_starts_with(path, "/") && file_exists(path))
        way->path = path;
    command->needs_no_folder = way->remote || way->path;
    if (command->needs_no_folder) {
        command->folder = NULL;
        return;
    }
    way->path = command->folder;
    if (way->path && (path || !text_equal(way->path, command->last_folder)))
        command->note = "VS Code lists a chat only in the workspace that it was held in, and that is gone";
}

/* Builds from before mid-2026 open only the folder. */
static const char *chat_link(const struct way_back *way)
{
    struct buf link = {0}, path = {0};
    if (way->remote)
        path_add_decoded(&path, way->remote + strlen(REMOTE_SCHEME), strlen(way->remote + strlen(REMOTE_SCHEME)));
    else
        buf_puts(&path, way->path);
    for (char *c = path.data; !way->remote && path_is_windows(way->path) && (c = strchr(c, '\\'));)
        *c = '/';
    buf_printf(&link, "%s://%s%s", way->home.edition->scheme, way->remote ? "vscode-remote" : "file",
               text_starts_with(path.data, "/") ? "" : "/");
    path_add_encoded(&link, buf_text(&path), way->remote ? "/+" : "/");
    buf_puts(&link, "?session=");
    path_add_encoded(&link, "vscode-chat-session://local/", "");
    text_add_base64(&link, way->command->session->id, BASE64_URL);
    buf_release(&path);
    return arena_take(way->command->arena, &link);
}

static void add_program(const struct way_back *way)
{
    struct client_command *command = way->command;
    if (way->home.install == VSCODE_FLATPAK) {
        client_command_add(command, "flatpak");
        client_command_add_option(command, "run", way->home.edition->flatpak);
        return;
    }
    client_command_add(command, way->home.edition->program);
    if (way->home.install == VSCODE_PORTABLE)
        client_command_set_variable(command, "VSCODE_PORTABLE", getenv("VSCODE_PORTABLE"));
    if (way->is_from_config && way->home.install != VSCODE_ON_WINDOWS)
        client_command_add_option(command, "--user-data-dir", way->home.path);
}

void vscode_resume(struct client_command *command)
{
    const struct unit_file *file = main_file(command->unit);
    struct way_back way = {.command = command};
    find_home(&way, file ? file->path : "");
    find_target(&way, file ? file->path : "");
    if (way.home.install == VSCODE_ON_WINDOWS && way.path) {
        command->note =
            arena_printf(command->arena, "this chat is on the Windows side; open there: %s", chat_link(&way));
        return;
    }
    if (!way.remote && !way.path && command->last_folder) {
        command->note = arena_printf(
            command->arena, "the folder %s does not exist, and VS Code lists a chat only there: make it again first",
            command->last_folder);
        return;
    }
    add_program(&way);
    if (!way.remote && !way.path) {
        client_command_add(command, "--new-window");
        command->note = "this chat names no workspace; look for it in the Chat view";
        return;
    }
    if (way.home.install != VSCODE_SERVER && way.home.install != VSCODE_ON_WINDOWS) {
        client_command_add_option(command, "--open-url", chat_link(&way));
        return;
    }
    /* Where the window is another system's, the command takes no links. */
    if (way.remote)
        client_command_add_option(command, text_ends_with(way.remote, WORKSPACE_SUFFIX) ? "--file-uri" : "--folder-uri",
                                  way.remote);
    else
        client_command_add(command, way.path);
    command->note = text_or(command->note, "this opens the workspace; choose the chat in its Chat view");
}
