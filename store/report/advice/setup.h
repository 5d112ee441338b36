/* What a repository already gives its agents: instructions, skills, custom agents, prompt files and MCP servers. */
#pragma once

#include "store/record/agents.h"
#include "store/util/arena.h"

enum {
    INSTRUCTIONS_LIMIT = 1024 * 1024 /* bytes */
};

enum asset_kind {
    ASSET_SKILL,
    ASSET_AGENT,
    ASSET_PROMPT,
    ASSET_SERVER,
};
extern const char *const ASSET_KIND_NAMES[];

struct asset {
    enum asset_kind kind;
    const char *name;
    const char *path; /* relative to the root */
    const char *text;
    uint64_t loaders; /* agent_bit of each agent whose use of it would show in a log */
    int chances;      /* sessions that could have used it */
    bool used;
};

struct instructions_file {
    const char *path; /* relative to the root */
    const char *text;
    uint64_t identity; /* the same for a link and its target */
};

struct setup {
    struct setup *older;
    const char *root; /* NULL if it is not on this machine; all else is then empty */
    LIST(struct instructions_file) instructions;
    LIST(struct asset) assets;
    uint64_t users; /* agent_bit of each agent that was seen to work there */
};

/* Zeroed is empty. */
struct setups {
    struct arena arena;
    struct setup *newest;
};

/* Reads each root once. `root` may be NULL. Files that cannot be read count as empty. */
NEVER_NULL struct setup *setups_get(struct setups *setups, const char *root);
void setups_release(struct setups *setups);

/* For a set of agents in a number. A source that is not in the table counts as an MCP client, of which as
 * little is known. */
uint64_t agent_bit(const char *source);
bool asset_is_loaded_by(const struct asset *asset, const char *source);
/* The file that gives this rule, in these or other words, or NULL. `wanted` is what the rule says to use, or NULL. */
const char *setup_file_saying(const struct setup *setup, const char *rule, const char *wanted);
bool text_gives_rule(const char *text, const char *rule, const char *wanted);
/* The skill or prompt file that has most of the prompt's words, or NULL. */
const struct asset *setup_asset_for(const struct setup *setup, const char *prompt);
