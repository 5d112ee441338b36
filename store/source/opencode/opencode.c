/* OpenCode, and Kilo Code, which is built on it: where their stores are. */
#include "store/source/opencode/opencode.h"

#include "store/source/kit/client_command.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

static const struct client {
    const char *name;
    const char *program; /* also the name of its database, and of its folder: the two lie side by side */
    const char *database_variable;
} CLIENTS[] = {
    {"OpenCode", "opencode", "OPENCODE_DB"},
    {"Kilo Code", "kilo", "KILO_DB"},
};

static const struct client *client_of_path(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(CLIENTS); i++)
        if (text_starts_with(path_name(path), CLIENTS[i].program))
            return &CLIENTS[i];
    return CLIENTS;
}

/* PROGRAM-CHANNEL.db, of a build that is no release. */
static bool is_channel_database(const char *name)
{
    return text_starts_with(text_after(name, client_of_path(name)->program), "-") && text_ends_with(name, ".db");
}

static void discover_databases(struct discovery *discovery, const char *root)
{
    for (size_t i = 0; i < COUNT_OF(CLIENTS); i++)
        opencode_discover_database(discovery, arena_printf(&discovery->arena, "%s/%s.db", root, CLIENTS[i].program),
                                   CLIENTS[i].name);
    struct strings names = {0};
    discovery_list(discovery, root, &names);
    LIST_EACH (const char *const, name, names)
        if (is_channel_database(*name))
            opencode_discover_database(discovery, discovery_path(discovery, root, *name), client_of_path(*name)->name);
    LIST_RELEASE(names);
}

static void discover_named_database(struct discovery *discovery, const char *path, const struct client *client)
{
    discovery_root(discovery, arena_adopt(&discovery->arena, path_folder(path)));
    opencode_discover_database(discovery, path, client->name);
}

/* Each client's own folder, and the database that its variable names: by a whole path, or by a name in that folder. */
static void discover_client(struct discovery *discovery, const struct client *client, struct strings *roots)
{
    char *data_home = path_folder(discovery_below_home(discovery, opencode_agent.home));
    const char *root = discovery_path(discovery, data_home, client->program);
    free(data_home);
    if (discovery_root(discovery, root))
        LIST_ADD(*roots, root);
    const char *chosen = text_or(getenv(client->database_variable), NULL);
    if (chosen && !text_equal(chosen, ":memory:"))
        discover_named_database(discovery, arena_adopt(&discovery->arena, path_resolve(root, chosen)), client);
}

static void discover(struct discovery *discovery)
{
    struct strings roots = {0}, places = {0};
    for (size_t i = 0; i < COUNT_OF(CLIENTS); i++)
        discover_client(discovery, &CLIENTS[i], &roots);
    discovery_places(discovery, &places);
    LIST_EACH (const char *const, place, places) {
        if (file_exists(*place) && !file_is_folder(*place))
            discover_named_database(discovery, *place, client_of_path(*place));
        else if (discovery_root(discovery, *place))
            LIST_ADD(roots, *place);
    }
    /* An upgrade leaves the old store behind to go stale, so every database comes before any files. */
    LIST_EACH (const char *const, root, roots)
        discover_databases(discovery, *root);
    LIST_EACH (const char *const, root, roots)
        opencode_discover_files(discovery, discovery_path(discovery, *root, "storage"), client_of_path(*root)->name);
    LIST_RELEASE(places);
    LIST_RELEASE(roots);
}

/* Rows and files are rewritten as a reply streams, and deleted by an undo, so a session is always read whole. */
static bool read_session(struct reading *reading, struct error *err)
{
    const struct unit_file *file = reading->unit->files.items;
    struct opencode_walk walk = {.reading = reading, .recorder = reading->recorder, .kept_turns = UNKNOWN};
    recorder_set(walk.recorder, &recorder_session(walk.recorder)->agent_name, file->text);
    bool ok = file->role == OPENCODE_DATABASE ? opencode_read_database(&walk, file->path, err)
                                              : opencode_read_files(&walk, file->path, err);
    opencode_finish_walk(&walk);
    return ok;
}

static void point_at_store(struct client_command *command, const struct client *client)
{
    struct arena *arena = command->arena;
    const char *data_home = arena_adopt(arena, path_folder(command->settings->data_folder));
    const struct unit_file *database = unit_file(command->unit, OPENCODE_DATABASE);
    if (database) {
        const char *usual = arena_printf(arena, "%s/%s/%s.db", data_home, client->program, client->program);
        client_command_point(command, client->database_variable, database->path, usual);
        return;
    }
    /* The older files have no variable of their own. */
    const char *their_data_home = client_command_folder_above(command, NAMES(client->program));
    if (their_data_home && !text_equal(their_data_home, data_home))
        client_command_set_variable(command, "XDG_DATA_HOME", their_data_home);
}

static void resume(struct client_command *command)
{
    const struct client *client = CLIENTS;
    for (size_t i = 0; i < COUNT_OF(CLIENTS); i++)
        if (text_equal(command->session->agent_name, CLIENTS[i].name))
            client = &CLIENTS[i];
    point_at_store(command, client);
    client_command_add(command, client->program);
    client_command_add_option(command, "--session", command->session->id);
    if (command->forks)
        client_command_add(command, "--fork");
}

const struct source opencode_source = {
    .agent = &opencode_agent,
    .version = 1,
    .discover = discover,
    .read = read_session,
    .resume = resume,
    .can_fork = true,
};
