#include "src/report_command.h"

/* X(name) stands for `const struct command name_command`, in commands/. The help lists the reports between the two. */
/* clang-format off */
#define EACH_FIRST_COMMAND(X) \
    X(browse) \
    X(sessions) \
    X(show) \
    X(search) \
    X(resume) \
    X(handoff)

#define EACH_LATER_COMMAND(X) \
    X(prices) \
    X(sql) \
    X(bind) \
    X(unbind) \
    X(hook) \
    X(tag) \
    X(tags) \
    X(note) \
    X(star) \
    X(name) \
    X(hide) \
    X(unhide) \
    X(prune) \
    X(export) \
    X(import) \
    X(archive) \
    X(sync) \
    X(mcp) \
    X(statusline) \
    X(reindex) \
    X(doctor) \
    X(setup) \
    X(sql_child) \
    X(generate) \
    X(complete)
/* clang-format on */

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,

EACH_FIRST_COMMAND(DECLARE)
EACH_LATER_COMMAND(DECLARE)

const struct command *const *command_table(void)
{
    static const struct command *const FIRST[] = {EACH_FIRST_COMMAND(ADDRESS)};
    static const struct command *const LATER[] = {EACH_LATER_COMMAND(ADDRESS)};
    static LIST(const struct command *) table;
    static struct arena arena;
    if (table.count)
        return table.items;
    for (size_t i = 0; i < COUNT_OF(FIRST); i++)
        LIST_ADD(table, FIRST[i]);
    for (const struct report *const *report = REPORTS; *report; report++)
        LIST_ADD(table, report_command(*report, &arena));
    for (size_t i = 0; i < COUNT_OF(LATER); i++)
        LIST_ADD(table, LATER[i]);
    LIST_ADD(table, NULL);
    return table.items;
}
