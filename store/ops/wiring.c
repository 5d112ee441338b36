#include "store/ops/wiring.h"

#include "store/archive/sync_folder.h"
#include "store/source/kit/discovery.h"
#include "store/source/kit/foreign_db.h"
#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/path.h"
#include "store/util/process.h"
#include "store/util/text.h"

#include <string.h>

static bool is_on_path(const char *program)
{
    char *path = process_find(program);
    bool found = path != NULL;
    free(path);
    return found;
}

static bool is_found(const struct discovery *discovery, const struct agent *agent)
{
    LIST_EACH (const struct root, root, discovery->roots)
        if (text_equal(root->source, agent->source) && text_equal(root->state, "found"))
            return true;
    return agent->mcp_command && is_on_path(agent->mcp_command[0]);
}

/* In a row's text, {path} is this program, and {json} the same as a JSON string. */
static const char *filled_in(struct arena *arena, const char *text)
{
    struct buf out = {0};
    while (*text) {
        const char *after_path = text_after(text, "{path}"), *after_json = text_after(text, "{json}");
        if (after_path) {
            buf_puts(&out, process_self());
            text = after_path;
        } else if (after_json) {
            struct buf json = {0};
            json_put_text(&json, NULL, process_self());
            buf_puts(&out, json.data);
            buf_release(&json);
            text = after_json;
        } else {
            buf_putc(&out, *text++);
        }
    }
    return arena_take(arena, &out);
}

static const char *shell_line(struct arena *arena, const char *const words[])
{
    struct buf line = {0};
    for (; *words; words++) {
        buf_puts(&line, line.length ? " " : "");
        process_add_quoted(&line, filled_in(arena, *words));
    }
    return arena_take(arena, &line);
}

/* The text with a backslash before each of these characters. */
static const char *escaped(struct arena *arena, const char *text, const char *characters)
{
    struct buf out = {0};
    for (; *text; text++) {
        if (strchr(characters, *text))
            buf_putc(&out, '\\');
        buf_putc(&out, *text);
    }
    return arena_take(arena, &out);
}

/* The text with each of these characters twice, as tmux and systemd want their own. */
static const char *doubled(struct arena *arena, const char *text, const char *characters)
{
    struct buf out = {0};
    for (; *text; text++)
        buf_repeat(&out, (char[]){*text, '\0'}, strchr(characters, *text) ? 2 : 1);
    return arena_take(arena, &out);
}

static const char *below(struct arena *arena, const char *folder, const char *name)
{
    return arena_adopt(arena, path_resolve(folder, name));
}

static const char *with_tilde(struct arena *arena, const struct settings *settings, const char *path)
{
    const char *rest = path_below(settings->home, path);
    return rest ? arena_printf(arena, "~/%s", rest) : path;
}

/* Where the client reads a file that its row names, which may be NULL. */
static const char *file_of(struct arena *arena, const struct settings *settings, const struct agent *agent,
                           const char *file)
{
    const char *in_home = file ? text_after(file, "{home}/") : NULL;
    const char *in_config = file ? text_after(file, "{config}/") : NULL;
    if (in_config)
        return with_tilde(arena, settings, below(arena, settings->config_home, in_config));
    if (!in_home)
        return file;
    const char *moved = agent->home_variable ? text_or(getenv(agent->home_variable), NULL) : NULL;
    const char *home = moved ? settings_expand(settings, moved, arena) : below(arena, settings->home, agent->home);
    return with_tilde(arena, settings, below(arena, home, in_home));
}

static void add_mcp_server(struct wiring *wiring, const struct settings *settings, const struct agent *agent)
{
    struct wire wire = {"mcp-server", agent->source,
                        arena_printf(&wiring->arena, "Let %s ask your history", agent->name),
                        file_of(&wiring->arena, settings, agent, agent->mcp_settings), NULL};
    if (agent->mcp_command)
        wire.text = shell_line(&wiring->arena, agent->mcp_command);
    else if (agent->mcp_entry)
        wire.text = filled_in(&wiring->arena, agent->mcp_entry);
    if (wire.text)
        LIST_ADD(wiring->wires, wire);
}

static void add_status_line(struct wiring *wiring, const struct settings *settings, const struct agent *agent)
{
    struct buf command = {0};
    json_put_text(&command, NULL, shell_line(&wiring->arena, NAMES("{path}", "statusline")));
    LIST_ADD(
        wiring->wires,
        (struct wire){
            "status-line", agent->source,
            arena_printf(&wiring->arena, "Give %s a status line, and daybook your plan's limits", agent->name),
            file_of(&wiring->arena, settings, agent, agent->status_line_settings),
            arena_printf(&wiring->arena, "\"statusLine\": {\"type\": \"command\", \"command\": %s}", command.data)});
    buf_release(&command);
}

/* The first that exists of those that tmux reads, or else the one that its every version does. */
static const char *tmux_config(struct arena *arena, const struct settings *settings)
{
    const char *const files[] = {below(arena, settings->home, ".tmux.conf"),
                                 below(arena, settings->config_home, "tmux/tmux.conf"),
                                 below(arena, settings->home, ".config/tmux/tmux.conf")};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (file_exists(files[i]))
            return with_tilde(arena, settings, files[i]);
    return with_tilde(arena, settings, files[0]);
}

static void add_tmux(struct wiring *wiring, const struct settings *settings)
{
    struct arena *arena = &wiring->arena;
    const char *command = doubled(arena, shell_line(arena, NAMES("{path}", "status", "--line")), "#%");
    LIST_ADD(wiring->wires,
             (struct wire){"tmux", NULL, "Show who is waiting in tmux's status bar", tmux_config(arena, settings),
                           arena_printf(arena,
                                        "set -g status-interval 5\nset -g status-right-length 100\n"
                                        "set -g status-right \"#(%s) %%H:%%M\"",
                                        escaped(arena, command, "\"$\\"))});
}

static void pass_on(struct wiring *wiring, struct strings *words, const char *variable)
{
    const char *value = variable ? text_or(getenv(variable), NULL) : NULL;
    if (!value)
        return;
    if (!words->count)
        LIST_ADD(*words, "/usr/bin/env");
    const char *setting = arena_printf(&wiring->arena, "%s=%s", variable, value);
    if (!strings_contain(words, setting))
        LIST_ADD(*words, setting);
}

/* A timer does not read the shell's profile, so the variables that move any history go with the command. */
static const char *timed_command(struct wiring *wiring, bool syncs)
{
    struct strings words = {0};
    for (const char *const *variable = NAMES("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"); *variable;
         variable++)
        pass_on(wiring, &words, *variable);
    for (int i = 0; i < AGENT_COUNT; i++) {
        pass_on(wiring, &words, AGENT_TABLE[i]->home_variable);
        for (const char *const *variable = AGENT_TABLE[i]->other_variables; variable && *variable; variable++)
            pass_on(wiring, &words, *variable);
    }
    LIST_ADD(words, "{path}");
    LIST_ADD(words, syncs ? "sync" : "reindex");
    LIST_ADD(words, NULL);
    const char *line = shell_line(&wiring->arena, words.items);
    LIST_RELEASE(words);
    return line;
}

static void add_timer(struct wiring *wiring, const struct settings *settings)
{
    struct arena *arena = &wiring->arena;
    struct sync_setup sync = {0};
    bool syncs = sync_setup_load(settings, arena, &sync, NULL) && sync.target;
    const char *title = syncs ? "Keep the archive and the sync folder current" : "Keep the archive current";
    const char *command = timed_command(wiring, syncs);
    if (is_on_path("crontab") || !is_on_path("systemctl")) {
        LIST_ADD(wiring->wires,
                 (struct wire){"timer", NULL, title, "your crontab (crontab -e)",
                               arena_printf(arena, "17 * * * * %s >/dev/null", escaped(arena, command, "%"))});
        return;
    }
    const char *service = below(arena, settings->config_home, "systemd/user/daybook.service");
    const char *timer = below(arena, settings->config_home, "systemd/user/daybook.timer");
    const char *start = "systemctl --user enable --now daybook.timer";
    /* systemd knows nothing of an XDG_CONFIG_HOME that only the shell's profile sets. */
    if (!path_below(below(arena, settings->home, ".config/systemd"), timer))
        start = arena_printf(arena, "%s\n%s", shell_line(arena, NAMES("systemctl", "--user", "link", service)),
                             shell_line(arena, NAMES("systemctl", "--user", "enable", "--now", timer)));
    LIST_ADD(wiring->wires, (struct wire){"timer", NULL, title, with_tilde(arena, settings, service),
                                          arena_printf(arena, "[Service]\nType=oneshot\nExecStart=%s",
                                                       doubled(arena, command, "%$"))});
    LIST_ADD(wiring->wires,
             (struct wire){"timer", NULL, "Once an hour", with_tilde(arena, settings, timer),
                           "[Timer]\nOnCalendar=hourly\nPersistent=true\n[Install]\nWantedBy=timers.target"});
    LIST_ADD(wiring->wires, (struct wire){"timer", NULL, "Start that timer", NULL, start});
}

struct wiring wiring_of_this_machine(const struct settings *settings)
{
    struct wiring wiring = {0};
    struct discovery discovery = {.settings = settings};
    discovery_run(&discovery);
    foreign_db_close();
    for (int i = 0; i < AGENT_COUNT; i++) {
        if (!is_found(&discovery, AGENT_TABLE[i]))
            continue;
        add_mcp_server(&wiring, settings, AGENT_TABLE[i]);
        if (AGENT_TABLE[i]->status_line_settings)
            add_status_line(&wiring, settings, AGENT_TABLE[i]);
    }
    discovery_release(&discovery);
    if (is_on_path("tmux"))
        add_tmux(&wiring, settings);
    add_timer(&wiring, settings);
    return wiring;
}

void wiring_release(struct wiring *wiring)
{
    LIST_RELEASE(wiring->wires);
    arena_release(&wiring->arena);
}
