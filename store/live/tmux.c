#include "store/live/tmux.h"

#include "store/util/process.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_ANCESTORS = 32,
    TMUX_TIMEOUT_MS = 2000
};

/* $TMUX is SOCKET,PID,SESSION. */
static size_t socket_length(const char *variable)
{
    return strcspn(variable, ",");
}

static bool is_pane_id(const char *text)
{
    return text_starts_with(text, "%") && text[1] && !text[1 + strspn(text + 1, "0123456789")];
}

/* The variables alone would mislead: a window that was opened from a pane inherits them. So they are read from the
 * ancestor that the server itself started. */
struct tmux_pane tmux_pane_of(struct machine *machine, int pid)
{
    struct process_facts process, parent;
    if (!machine->ops->process(machine, pid, &process))
        return (struct tmux_pane){0};
    for (int step = 0; step < MOST_ANCESTORS && process.terminal; step++, process = parent) {
        if (!machine->ops->process(machine, process.parent, &parent))
            break;
        if (!text_starts_with(parent.name, "tmux"))
            continue;
        /* macOS does not show the environment of its own shells. */
        int teller = machine->ops->variable(machine, process.pid, "TMUX_PANE") ? process.pid : pid;
        const char *id = machine->ops->variable(machine, teller, "TMUX_PANE");
        const char *server = text_or(machine->ops->variable(machine, teller, "TMUX"), "");
        if (is_pane_id(id))
            return (struct tmux_pane){id, arena_strndup(&machine->arena, server, socket_length(server))};
        break;
    }
    return (struct tmux_pane){0};
}

const char *tmux_pane_title(struct machine *machine, int pid)
{
    struct tmux_pane pane = tmux_pane_of(machine, pid);
    if (!text_or(pane.socket, NULL))
        return NULL;
    struct process tmux = {
        .argv = NAMES("tmux", "-u", "-S", pane.socket, "display-message", "-p", "-t", pane.id, "#{pane_title}"),
        .timeout_ms = TMUX_TIMEOUT_MS};
    const char *title = process_run(&tmux, NULL) && !tmux.status ? arena_strdup(&machine->arena, tmux.out.data) : NULL;
    process_release(&tmux);
    return title;
}

bool tmux_is_ours(struct tmux_pane pane)
{
    const char *ours = text_or(getenv("TMUX"), "");
    return text_or(pane.socket, NULL) && socket_length(ours) == strlen(pane.socket) &&
           text_starts_with(ours, pane.socket);
}

bool tmux_switch_to(struct tmux_pane pane, struct error *err)
{
    struct process tmux = {.argv = NAMES("tmux", "switch-client", "-t", pane.id), .timeout_ms = TMUX_TIMEOUT_MS};
    bool ok = process_run(&tmux, err);
    if (ok && tmux.status) {
        const char *cause = buf_text(&tmux.errors);
        ok = error_set(err, ERROR_FAILED, "tmux cannot switch to pane %s: %.*s", pane.id, (int)strcspn(cause, "\n"),
                       cause);
    }
    process_release(&tmux);
    return ok;
}

void tmux_add_attach_command(struct buf *out, struct tmux_pane pane)
{
    buf_puts(out, "tmux ");
    if (text_or(pane.socket, NULL) && !text_ends_with(pane.socket, "/default")) {
        buf_puts(out, "-S ");
        process_add_quoted(out, pane.socket);
        buf_putc(out, ' ');
    }
    buf_printf(out, "attach -t %s", pane.id);
}
