/* Building the command that starts a client on one of its sessions. */
#pragma once

#include "store/config/settings.h"
#include "store/source/kit/source.h"

struct client_command {
    struct arena *arena;
    const struct settings *settings;
    const struct session *session; /* under the id that its client knows */
    const struct unit *unit;       /* the session's files */
    const char *last_folder;       /* where the session was last; NULL if it names none */
    const char *folder;            /* where to run: that, or in its place its repository, or NULL */
    bool forks;                    /* go on in a copy, and leave the session as it is */

    struct strings argv;
    struct strings env;   /* "NAME=value" sets and "NAME" removes */
    bool needs_no_folder; /* the command itself says where, so it runs whatever became of `last_folder` */
    const char *note;     /* what the user should know first; without `argv`, what to do instead */
};

/* The word is copied. */
void client_command_add(struct client_command *command, const char *word);
/* Adds `OPTION VALUE`, or `OPTION=VALUE` where the value, which comes from a log, could pass for an option. */
void client_command_add_option(struct client_command *command, const char *option, const char *value);
void client_command_set_variable(struct client_command *command, const char *name, const char *value);

/* The folder in which the session's files lie under one of these names, such as "projects", or NULL. */
const char *client_command_folder_above(const struct client_command *command, const char *const names[]);
/* Has the client look in this home, through its agent's variable, unless it would by itself. NULL does nothing. */
void client_command_use_home(struct client_command *command, const struct agent *agent, const char *home);
/* The same for a variable whose value, when it is not set, is `usual`. */
void client_command_point(struct client_command *command, const char *variable, const char *wanted, const char *usual);
