/* Writes chosen proposals into a repository's instructions. */
#pragma once

#include "store/report/advice/advice.h"

struct file_change {
    const char *file;
    struct strings lines;

    /* What it does to the file as that is now; set by planning or writing. */
    const char *real_path;
    struct buf before, after;
    size_t start, added; /* the new bytes, in `after` */
    size_t new_lines;    /* of `lines`, those that the file does not have yet */
    bool creates;
};

/* It does not depend on the report that it was chosen from, so any thread may take it. */
struct instructions_change {
    struct arena arena;
    const char *root;
    struct strings commands;
    LIST(struct file_change) files; /* at least one */
    const char *file_names;         /* in words */

    /* Set by planning or writing. */
    size_t new_lines; /* the most that a file gets */
    bool creates;     /* all of the files */
};

/* `chosen` holds numbers of the improve report; any other is ERROR_USAGE. Release `out` even after a failure. */
bool instructions_choose(const struct advice_report *report, const struct numbers *chosen,
                         struct instructions_change *out, struct error *err);
bool instructions_plan(struct instructions_change *change, struct error *err);
/* Plans again under a lock, and replaces each file, or what it links to, atomically. If one cannot be planned, none is
 * written. */
bool instructions_write(struct instructions_change *change, struct error *err);
/* Adds the change with a little context, as lines that start with ' ' or '+'. Of several files, each follows its name.
 */
void instructions_add_diff(struct buf *out, const struct instructions_change *change);
void instructions_change_release(struct instructions_change *change);

/* False for a line with a control or invisible character, an HTML comment or a credential, or that is too long. */
bool instructions_can_hold(const char *line);
/* Adds the text without the sections that daybook writes. */
void instructions_add_foreign(struct buf *out, const char *text);
