#include "src/command.h"

static bool run(struct invocation *invocation, struct error *err)
{
    return error_set(err, ERROR_FAILED, "%s is not built yet", invocation->command->name);
}

const struct command unhide_command = {.name = "unhide", .summary = "Not built yet", .run = run};
