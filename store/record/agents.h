/* What daybook knows of each agent, apart from how to read it. The rows are in agent_table.h. Help, the config's keys,
 * colours, completions, the manual page, advice and the MCP schemas all follow from them. */
#pragma once

#include "store/util/arena.h"

/* All but the first three may be left out. Lists end with NULL. */
struct agent {
    const char *source; /* claude-code: in sessions.source, --agent and the config */
    const char *name;   /* Claude Code */
    const char *badge;  /* claude: at most 8 letters, for lists; also its key in [colors] */
    const char *color;  /* as in [colors]; without one it takes that of `agent` */

    const char *home;                   /* its folder, below the user's home */
    const char *home_variable;          /* names another place for that folder */
    const char *const *other_variables; /* that its discovery heeds, for the manual page */
    bool logs_in_journal;               /* it has no files, so the config has nothing to say of it */
    bool logs_no_results;               /* so a call without one is nothing to remark on */
    bool archived_by_default;           /* the client deletes old sessions */

    /* Opens its client on a first prompt, which is joined to the last word if that ends in =, and else follows it. */
    const char *const *start_command;

    /* What it loads from a repository, relative to the root. Advice proposes the first of a list. */
    const char *const *instruction_files;
    bool loads_first_only; /* of those that exist */
    bool follows_imports;  /* "@AGENTS.md" in one of them loads that too */
    const char *const *skill_folders;
    const char *personal_skill_folder; /* below the user's home */
    const char *custom_agent_folder, *prompt_folder;
    const char *mcp_file, *mcp_key; /* a JSON file, and the key under which it lists servers */

    /* How the paths of its worktrees end. A star is any folder, and @ one named after the repository. Without an @,
     * what comes before is the main checkout. */
    const char *const *worktree_layouts;

    /* For `daybook setup`. {path} stands for our program, and {json} for that as a JSON string. A file starts with
     * ~, with {home} for the agent's folder, or with {config} for $XDG_CONFIG_HOME. */
    const char *const *mcp_command;       /* adds our server for all of the user's projects; or else… */
    const char *mcp_settings, *mcp_entry; /* …the file to add it to, and what to add */
    const char *status_line_settings;     /* the file that takes a statusLine */

    const char *estimate_note; /* for a cost report that estimates its spending */
};

#define AGENT(id, ...) extern const struct agent id##_agent;
#include "store/record/agent_table.h"
#undef AGENT

enum {
#define AGENT(id, ...) ROW_OF_##id,
#include "store/record/agent_table.h"
#undef AGENT
    AGENT_COUNT
};

/* In the table's order. */
extern const struct agent *const AGENT_TABLE[AGENT_COUNT];
/* No agent, and not in AGENT_TABLE: what is found in the archive and the sync folder stands under its `source`. */
extern const struct agent own_copies;

/* Its place in AGENT_TABLE, or -1. Another device may run a daybook that knows more agents. */
int agent_index(const char *source);
/* For a source that is not in the table, the source is also its name and badge. */
struct agent agent_of(const char *source);
/* For `index` from 0 until it returns false. */
bool agent_at(size_t index, struct agent *out);

/* Adds every agent's instruction files, each once, in the table's order. */
void agents_instruction_files(struct strings *out);
/* Adds the badge of each agent that has a start_command. */
void agents_join_startable(struct buf *out, const char *separator);
/* Fills in a help text from the table. {sources} becomes every source, with "or" before the last; {agents} the names
 * of those that keep files, with "and"; {instruction files}, and {clients} that can be started, with "or"; and
 * {variables} with commas alone. */
NEVER_NULL char *agents_fill_in(const char *text);
/* True if the path lies in a folder that is named like some agent's home, with either kind of slash. */
bool agents_own_path(const char *path);
