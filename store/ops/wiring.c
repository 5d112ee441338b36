#include "store/ops/wiring.h"

#include "store/archive/sync_folder.h"
#include "store/source/kit/discovery.h"
#include "store/source/kit/foreign_db.h"
#include "store/util/json.h"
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

static void add_mcp_server(struct wiring *wiring, const struct agent *agent)
{
    struct wire wire = {"mcp-server", agent->source,
                        arena_printf(&wiring->arena, "Let %s ask your history", agent->name), agent->mcp_settings,
                        NULL};
    if (agent->mcp_command)
        wire.text = shell_line(&wiring->arena, agent->mcp_command);
    else if (agent->mcp_entry)
        wire.text = filled_in(&wiring->arena, agent->mcp_entry);
    if (wire.text)
        LIST_ADD(wiring->wires, wire);
}

static void add_status_line(struct wiring *wiring, const struct agent *agent)
{
    struct buf command = {0};
    json_put_text(&command, NULL, shell_line(&wiring->arena, NAMES("{path}", "statusline")));
    LIST_ADD(
        wiring->wires,
        (struct wire){
            "status-line", agent->source,
            arena_printf(&wiring->arena, "Give %s a status line, and daybook your plan's limits", agent->name),
            agent->status_line_settings,
            arena_printf(&wiring->arena, "\"statusLine\": {\"type\": \"command\", \"command\": %s}", command.data)});
    buf_release(&command);
}

static void add_tmux(struct wiring *wiring)
{
    struct arena *arena = &wiring->arena;
    const char *command = doubled(arena, shell_line(arena, NAMES("{path}", "status", "--line")), "#%");
    LIST_ADD(wiring->wires, (struct wire){"tmux", NULL, "Show who is waiting in tmux's status bar", "~/.tmux.conf",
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
    LIST_ADD(wiring->wires, (struct wire){"timer", NULL, title, "~/.config/systemd/user/daybook.service",
                                          arena_printf(arena, "[Service]\nType=oneshot\nExecStart=%s",
                                                       doubled(arena, command, "%$"))});
    LIST_ADD(wiring->wires,
             (struct wire){"timer", NULL, "Once an hour", "~/.config/systemd/user/daybook.timer",
                           "[Timer]\nOnCalendar=hourly\nPersistent=true\n[Install]\nWantedBy=timers.target"});
    LIST_ADD(wiring->wires,
             (struct wire){"timer", NULL, "Start that timer", NULL, "systemctl --user enable --now daybook.timer"});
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
        add_mcp_server(&wiring, AGENT_TABLE[i]);
        if (AGENT_TABLE[i]->status_line_settings)
            add_status_line(&wiring, AGENT_TABLE[i]);
    }
    discovery_release(&discovery);
    if (is_on_path("tmux"))
        add_tmux(&wiring);
    add_timer(&wiring, settings);
    return wiring;
}

void wiring_release(struct wiring *wiring)
{
    LIST_RELEASE(wiring->wires);
    arena_release(&wiring->arena);
}
