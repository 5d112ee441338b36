#include "store/source/kit/client_command.h"

#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

void client_command_add(struct client_command *command, const char *word)
{
    LIST_ADD(command->argv, arena_strdup(command->arena, word));
}

void client_command_add_option(struct client_command *command, const char *option, const char *value)
{
    if (*value == '-') {
        LIST_ADD(command->argv, arena_printf(command->arena, "%s=%s", option, value));
        return;
    }
    client_command_add(command, option);
    client_command_add(command, value);
}

void client_command_set_variable(struct client_command *command, const char *name, const char *value)
{
    LIST_ADD(command->env, arena_printf(command->arena, "%s=%s", name, value));
}

/* From the file upwards, since the home itself may lie in a folder of such a name. */
const char *client_command_folder_above(const struct client_command *command, const char *const names[])
{
    LIST_EACH (const struct unit_file, file, command->unit->files) {
        char *path = arena_strdup(command->arena, file->path);
        for (char *slash; file->role < ROLE_ARCHIVED_SUBAGENT && (slash = strrchr(path, '/')) && slash > path;) {
            *slash = '\0';
            if (text_is_one_of(slash + 1, names))
                return path;
        }
    }
    return NULL;
}

static bool is_same_place(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The variable is set even where our own environment has it, since a printed command may go to another shell. For the
 * usual place it is removed: Claude Code looks elsewhere for its sign-in as soon as it is set at all. */
void client_command_point(struct client_command *command, const char *variable, const char *wanted, const char *usual)
{
    const char *now = text_or(getenv(variable), NULL);
    if (!is_same_place(wanted, usual))
        client_command_set_variable(command, variable, wanted);
    else if (now && !is_same_place(now, usual))
        LIST_ADD(command->env, variable);
}

void client_command_use_home(struct client_command *command, const struct agent *agent, const char *home)
{
    if (home)
        client_command_point(command, agent->home_variable, home,
                             arena_adopt(command->arena, path_join(command->settings->home, agent->home)));
}
