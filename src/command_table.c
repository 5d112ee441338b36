#include "src/command.h"

extern const struct command browse_command;
extern const struct command sessions_command;
extern const struct command show_command;
extern const struct command search_command;
extern const struct command resume_command;
extern const struct command standup_command;
extern const struct command cost_command;
extern const struct command cost_tips_command;
extern const struct command tips_command;
extern const struct command improve_command;
extern const struct command sql_command;
extern const struct command blame_command;
extern const struct command commit_command;
extern const struct command bind_command;
extern const struct command unbind_command;
extern const struct command hook_command;
extern const struct command tag_command;
extern const struct command tags_command;
extern const struct command note_command;
extern const struct command star_command;
extern const struct command name_command;
extern const struct command hide_command;
extern const struct command unhide_command;
extern const struct command prune_command;
extern const struct command export_command;
extern const struct command import_command;
extern const struct command sync_command;
extern const struct command mcp_command;
extern const struct command reindex_command;
extern const struct command doctor_command;
extern const struct command sql_child_command;
extern const struct command generate_command;
extern const struct command complete_command;

const struct command *const COMMANDS[] = {
    &browse_command,    &sessions_command,
    &show_command,      &search_command,
    &resume_command,    &standup_command,
    &cost_command,      &cost_tips_command,
    &tips_command,      &improve_command,
    &sql_command,       &blame_command,
    &commit_command,    &bind_command,
    &unbind_command,    &hook_command,
    &tag_command,       &tags_command,
    &note_command,      &star_command,
    &name_command,      &hide_command,
    &unhide_command,    &prune_command,
    &export_command,    &import_command,
    &sync_command,      &mcp_command,
    &reindex_command,   &doctor_command,
    &sql_child_command, &generate_command,
    &complete_command,  NULL,
};
