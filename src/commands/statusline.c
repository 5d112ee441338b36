#include "src/command.h"
#include "src/output/output.h"
#include "store/report/limits/limits.h"
#include "store/util/file.h"

#include <unistd.h>

enum {
    MOST_INPUT_BYTES = 1024 * 1024
};

/* The client shows the line only after exit 0, so a failure is just a warning. */
static bool run(struct invocation *invocation, struct error *err)
{
    struct buf input = {0}, line = {0};
    if (!isatty(STDIN_FILENO) && !file_read_all(STDIN_FILENO, "the input", MOST_INPUT_BYTES, &input, NULL))
        buf_release(&input);
    if (!status_line_build(&invocation->settings, buf_text(&input), &line, err))
        print_warning("%s", err->message);
    print_styled(STYLE_PLAIN, "%s\n", buf_text(&line));
    buf_release(&input);
    buf_release(&line);
    return true;
}

const struct command statusline_command = {
    .name = "statusline",
    .summary = "Be Claude Code's status line, and keep the limits that it hands over",
    .details =
        "It reads the client's JSON from standard input, and prints the model, the context, the cost and the "
        "plan's shares. It opens no index, and exits with 0 whatever its input and the config are like. "
        "`daybook setup` gives the line for Claude Code's settings.",
    .flags = SERVES_A_CLIENT,
    .run = run,
};
