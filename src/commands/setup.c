#include "src/command.h"
#include "src/output/output.h"
#include "store/ops/wiring.h"
#include "store/util/text.h"

static void print_rows(enum output_format format, const struct wiring *wiring)
{
    struct row_writer rows = rows_begin(format);
    LIST_EACH (const struct wire, wire, wiring->wires) {
        row_text(&rows, "kind", wire->kind);
        row_text(&rows, "source", wire->source);
        row_text(&rows, "title", wire->title);
        row_text(&rows, "file", wire->file);
        row_text(&rows, "text", wire->text);
        row_end(&rows);
    }
    rows_end(&rows);
}

static void print_wire(const struct wire *wire)
{
    print_styled(STYLE_STRONG, "%s", wire->title);
    if (wire->file)
        print_styled(STYLE_MUTED, ". Add to %s:\n", wire->file);
    else
        print_styled(STYLE_MUTED, ". Run:\n");
    const char *line, *rest = wire->text;
    for (size_t length; text_next_line(&rest, &line, &length);)
        print_styled(STYLE_PLAIN, "  %.*s\n", (int)length, line);
    print_text("\n");
}

static bool run(struct invocation *invocation, struct error *err)
{
    (void)err;
    struct wiring wiring = wiring_of_this_machine(&invocation->settings);
    if (invocation->format == FORMAT_TEXT) {
        LIST_EACH (const struct wire, wire, wiring.wires)
            print_wire(wire);
        print_styled(STYLE_MUTED, "Nothing was changed, and daybook works without any of these.\n");
    } else {
        print_rows(invocation->format, &wiring);
    }
    wiring_release(&wiring);
    return true;
}

const struct command setup_command = {
    .name = "setup",
    .summary = "Show how to connect daybook to your agents, tmux and a timer",
    .details =
        "For what is on this machine, it prints the line to run or to add: the MCP server for each agent, the status "
        "line, tmux's status bar, and a timer that keeps the archive and sync current. It changes nothing.",
    .flags = PRINTS_JSON,
    .run = run,
};
