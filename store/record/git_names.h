/* Commits and repositories as records name them. Nothing here runs git. */
#pragma once

#include <stdbool.h>

/* True for 7 to 64 hexadecimal digits. */
bool git_is_commit_hash(const char *text);
/* `owner/name` from a git remote in any spelling, without credentials. NULL if it names no repository. */
char *git_repository_of_remote(const char *remote);
