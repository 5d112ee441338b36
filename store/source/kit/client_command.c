#include "store/source/kit/client_command.h"

void client_command_add_option(struct strings *argv, struct arena *arena, const char *option, const char *value)
{
    if (*value == '-') {
        LIST_ADD(*argv, arena_printf(arena, "%s=%s", option, value));
        return;
    }
    LIST_ADD(*argv, option);
    LIST_ADD(*argv, arena_strdup(arena, value));
}
