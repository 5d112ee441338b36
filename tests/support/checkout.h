/* A git repository in which sessions and a person take turns. Minutes count from three hours before TEST_NOW. */
#pragma once

#include "src/demo/log_writer.h"
#include "tests/support/support.h"

/* Makes $HOME/shop, whose remote is acme/shop, with `file` committed at minute 0. */
void shop_begin(const char *file, const char *text);
/* Commits all that changed in the folder, and gives the hash. */
const char *shop_commit(const char *folder, int minute);
/* The same repository with one commit on main, weeks ago. */
void shop_create(void);
/* Commits a change to the file on the branch, which starts from main if it is new, and gives the hash. */
const char *shop_commit_on(const char *branch, const char *path, const char *time);
/* A session in the folder whose first prompt is at that minute. */
struct log_writer *shop_session(enum log_client client, const char *id, const char *folder, int minute,
                                const char *prompt);
void shop_session_end(struct log_writer *log);
/* A whole session of one edit, which is a new file where `before` is NULL. It leaves the file itself alone. */
void shop_edit(const char *id, int minute, const char *file, const char *before, const char *after);

#define in_shop(...) run_daybook(home_path("shop"), NULL, ARGS(__VA_ARGS__))
/* The fields, which end with NULL, of each row of a run's JSON: joined by "|", and the rows by " ". */
const char *json_rows(struct run run, const char *const fields[]);
