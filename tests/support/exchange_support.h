/* For the tests of export, import, the archive and sync. */
#pragma once

#include "src/demo/log_writer.h"
#include "tests/support/support.h"

/* Made up, and in two parts so that no scanner takes it for a leak. */
#define FAKE_TOKEN                                                                                                     \
    "ghp_"                                                                                                             \
    "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"

/* Adds a turn with usage and an edit, whose diff adds the line "edited();". */
void add_editing_turn(struct log_writer *log, const char *prompt);
/* A session of one such turn in this HOME, in ~/src/REPOSITORY. Gives its log's path. */
const char *write_editing_session(enum log_client client, const char *id, const char *repository, const char *prompt);
/* Changes if the file is written or replaced. */
uint64_t stamp_of_file(const char *path);
/* Those of the public tables that hold history, without what tells a copy from its original. */
const char *dump_history(void);
