/* Infers from a shell command's text which files it changed. It knows the plain ways: a redirection, tee, sed -i,
 * perl -i, mv, cp, rm and touch. What a script or a pattern did, it cannot know. */
#pragma once

#include "store/record/history.h"

struct shell_change {
    const char *path; /* absolute, where the folder is known */
    enum touch_kind kind;
    const char *content; /* that a here-document gave it, or NULL */
};

struct shell_changes {
    struct arena arena;
    LIST(struct shell_change) files;
    const char *git_folder; /* where its last git command ran, if it has one and the folder is known */
};

/* A quick look: false if shell_changes_of would find nothing. */
bool shell_may_change_files(const char *command);
/* `folder` is where the command began, and may be NULL. `failure` is what it printed if it failed, else NULL. */
struct shell_changes shell_changes_of(const char *command, const char *folder, const char *failure);
void shell_changes_release(struct shell_changes *changes);
