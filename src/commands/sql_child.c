#include "src/command.h"
#include "store/query/sql/sql.h"

static bool run(struct invocation *invocation, struct error *err)
{
    return sql_serve(&invocation->settings, err);
}

const struct command sql_child_command = {
    .name = "sql-child",
    .summary = "Run one query for the daybook that started this one",
    .flags = UNLISTED,
    .run = run,
};
