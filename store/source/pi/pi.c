/* Pi: sessions/FOLDER/TIME_ID.jsonl, or those files directly in a folder of the user's choice. */
#include "store/source/pi/pi.h"

#include "store/source/kit/client_command.h"
#include "store/source/kit/discovery.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

static const char SUFFIX[] = ".jsonl";
/* Between an id and the time that tells it from an older session's. */
static const char TIME_MARK = '+';

char *pi_id_of_file(const char *path)
{
    const char *name = path_name(path), *underscore = strchr(name, '_');
    const char *id = underscore && *name >= '0' && *name <= '9' ? underscore + 1 : name;
    return xstrndup(id, strlen(id) - (text_ends_with(id, SUFFIX) ? strlen(SUFFIX) : 0));
}

static void find_logs(struct discovery *discovery, const char *folder, bool look_below, struct strings *paths)
{
    struct strings names = {0};
    discovery_list(discovery, folder, &names);
    LIST_EACH (const char *const, name, names) {
        if (**name == '.')
            continue;
        const char *path = discovery_path(discovery, folder, *name);
        if (text_ends_with(*name, SUFFIX))
            LIST_ADD(*paths, path);
        else if (look_below && text_starts_with(*name, "--"))
            find_logs(discovery, path, false, paths);
    }
    LIST_RELEASE(names);
}

static void find_logs_in_chosen_folder(struct discovery *discovery, const char *folder, struct strings *paths)
{
    if (text_is_blank(folder))
        return;
    folder = settings_expand(discovery->settings, folder, &discovery->arena);
    if (path_is_absolute(folder) && discovery_root(discovery, folder))
        find_logs(discovery, folder, true, paths);
}

static void find_logs_in_home(struct discovery *discovery, const char *home, struct strings *paths)
{
    find_logs(discovery, home, true, paths); /* the config may name the sessions' own folder */
    find_logs(discovery, discovery_path(discovery, home, "sessions"), true, paths);
    cJSON *settings = json_parse_file(discovery_path(discovery, home, "settings.json"), NULL);
    find_logs_in_chosen_folder(discovery, json_text(settings, "sessionDir"), paths);
    cJSON_Delete(settings);
}

static int oldest_first(const void *a, const void *b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    int order = strcmp(path_name(first), path_name(second));
    return order ? order : strcmp(first, second);
}

/* The user may choose any word as an id, and the same one in two projects. Files of one name are copies of a session;
 * otherwise the oldest keeps the bare id. */
static void add_log(struct discovery *discovery, struct map *name_by_id, const char *path)
{
    const char *name = path_name(path), *id = arena_adopt(&discovery->arena, pi_id_of_file(path));
    int64_t name_hash = (int64_t)hash_text(name);
    if (*map_at(name_by_id, hash_text(id), name_hash) != name_hash)
        id = arena_printf(&discovery->arena, "%s%c%.*s", id, TIME_MARK, (int)strcspn(name, "_"), name);
    discovery_add_file(discovery, id, PI_LOG, path);
}

static void discover(struct discovery *discovery)
{
    struct strings homes = {0}, paths = {0};
    discovery_roots(discovery, &homes);
    LIST_EACH (const char *const, home, homes)
        find_logs_in_home(discovery, *home, &paths);
    find_logs_in_chosen_folder(discovery, getenv("PI_CODING_AGENT_SESSION_DIR"), &paths);
    LIST_SORT(paths, oldest_first);
    struct map name_by_id = {0}, added = {0};
    LIST_EACH (const char *const, path, paths)
        if (map_add(&added, hash_text(*path)))
            add_log(discovery, &name_by_id, *path);
    map_release(&name_by_id);
    map_release(&added);
    LIST_RELEASE(paths);
    LIST_RELEASE(homes);
}

/* Pi takes whatever follows --session as its value, a dash included. By its id it finds only a session of the folder
 * that it runs in, and by its file any. */
static void resume(struct client_command *command)
{
    const char *id = command->session->id, *home = client_command_folder_above(command, NAMES("sessions"));
    const struct unit_file *log = unit_file(command->unit, PI_LOG);
    bool is_in_a_home = home && log && text_starts_with(path_below(home, log->path), "sessions/--");
    if (is_in_a_home)
        client_command_use_home(command, &pi_agent, home);
    bool finds_id = is_in_a_home && text_equal(command->folder, command->last_folder);
    const char *mark = strchr(id, TIME_MARK);
    client_command_add(command, "pi");
    client_command_add(command, command->forks ? "--fork" : "--session");
    if (log && !finds_id)
        client_command_add(command, log->path);
    else
        client_command_add(command, arena_strndup(command->arena, id, mark ? (size_t)(mark - id) : strlen(id)));
}

const struct source pi_source = {
    .agent = &pi_agent,
    .version = 1,
    .resumable_roles = 1U << PI_LOG,
    .discover = discover,
    .read = pi_read,
    .resume = resume,
    .can_fork = true,
};
