/* daybook's lines in a repository's post-commit hook. */
#pragma once

#include "store/util/arena.h"
#include "store/util/error.h"

/* Where git looks for it from this folder, core.hooksPath considered. NULL, with `err` set, outside git. */
const char *hook_path(const char *folder, struct arena *arena, struct error *err);
bool hook_is_installed(const char *path);
/* A shell script gets the lines after its first. Any other hook moves to PATH.before-daybook and is run from there.
 * `program` is the daybook to run. Installing again only updates that. */
bool hook_install(const char *path, const char *program, struct error *err);
/* Leaves things as they were before hook_install. */
bool hook_uninstall(const char *path, struct error *err);
