/* Tells a prompt that corrects the agent, in English or Chinese, and the standing rule in it if there is one. */
#pragma once

#include "store/util/arena.h"

struct correction {
    bool is_correction;
    const char *rule;              /* as a sentence; NULL if it only says that something was wrong */
    const char *wanted, *unwanted; /* of a rule of the form "use this, not that"; either may be NULL */
};

/* The arena owns the text. */
struct correction correction_of(const char *prompt, struct arena *arena);
/* "Use pnpm, not npm." */
NEVER_NULL const char *preference_line(const char *wanted, const char *unwanted, struct arena *arena);
