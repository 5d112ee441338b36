/* Shell commands as things to recommend: which are fit to repeat, and when one is another way to do the same. */
#pragma once

#include "store/util/arena.h"

enum recipe_purpose {
    PURPOSE_OTHER,
    PURPOSE_BUILD,
    PURPOSE_TEST,
};

struct recipe {
    const char *text;    /* as it would be typed at the repository's root */
    const char *program; /* of its last command */
    enum recipe_purpose purpose;
    const char **words; /* of `text`, split at spaces */
    size_t word_count;
};

/* False for a command that is long, only looks around, is risky, or whose exit status may be another's. `root` may be
 * NULL. The arena owns the recipe. */
bool recipe_of(const char *command, const char *root, struct arena *arena, struct recipe *out);

struct substitute {
    const char *wanted, *unwanted;
    bool is_program; /* they name programs, and not whole commands */
};

/* True if `worked` is the same job as `failed`, done another way. */
bool recipe_replaces(const struct recipe *worked, const struct recipe *failed, bool was_not_found, struct arena *arena,
                     struct substitute *out);

/* True for programs that stand in for one another, as npm and pnpm do. */
bool programs_are_kin(const char *a, const char *b);
/* "npm test", "terraform validate", "pytest": what ended the command. NULL if its failing is only an answer, as grep's.
 */
const char *command_name(const char *command, struct arena *arena);
/* True if it runs tests, git or gh. */
bool command_checks_state(const char *command);
