#include "src/command.h"

#include "store/query/search/pattern.h"
#include "ui/browser.h"

#include <unistd.h>

static bool run(struct invocation *invocation, struct error *err)
{
    struct browser_options options = {invocation_option(invocation, "query"), invocation->filter,
                                      invocation_option(invocation, "no-refresh"),
                                      invocation_option(invocation, "demo")};
    struct pattern pattern;
    bool acceptable = pattern_parse(options.query, 0, &pattern, err);
    pattern_release(&pattern);
    if (acceptable && (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)))
        return error_set(err, ERROR_USAGE,
                         "the browser needs a terminal. For a pipe or a script there are commands such "
                         "as `daybook sessions` and `daybook search`; see `daybook --help`");
    return acceptable && browser_run(&invocation->settings, &options, err);
}

const struct command browse_command = {
    .name = "browse",
    .summary = "Browse and search what your coding agents did",
    .details =
        "Without a command, daybook opens the full-screen browser, where ? lists the keys. It reads the history of "
        "{agents}, and never changes it.",
    .options = (const struct option_info[]){{"query", "TEXT", "Start with this in the search box"}, {0}},
    .flags = TAKES_FILTERS,
    .run = run,
};
