/* Which agents load which of a repository's instruction files. A set of agents is a number of agent_bit()s. */
#pragma once

#include "store/report/advice/setup.h"

/* Adds the fewest files, which may not exist yet, that reach the agents. Returns those that no file can reach, because
 * making theirs would hide another from an agent that works there. */
uint64_t readers_choose_files(const struct setup *setup, uint64_t agents, struct strings *out);
/* Those of the agents that load no file with this rule, as for text_gives_rule. Unless `counts_ours`, what daybook
 * wrote is passed over. */
uint64_t readers_without_rule(const struct setup *setup, uint64_t agents, const char *rule, const char *wanted,
                              bool counts_ours);

/* "AGENTS.md and CLAUDE.md" */
NEVER_NULL const char *names_in_words(const struct strings *names, struct arena *arena);
/* The same for readers_choose_files, or "the instructions" where it knows none. */
NEVER_NULL const char *readers_files_in_words(const struct setup *setup, uint64_t agents, struct arena *arena);
