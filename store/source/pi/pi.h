/* The inside of the Pi adapter, for the files that make it up. */
#pragma once

#include "store/source/kit/reading.h"

enum pi_role {
    PI_LOG
};

/* Which entries of a file lie on branches that the user left. Both are sets of hashed ids. */
struct pi_tree {
    struct map known, abandoned;
};

struct pi_log {
    struct reading *reading;
    struct recorder *recorder;
    struct pi_tree tree;
    struct buf scratch;
    int64_t time_ms; /* of the line being read */
};

/* pi.c */
/* The id in TIME_ID.jsonl, to be freed. */
NEVER_NULL char *pi_id_of_file(const char *path);

/* pi_log.c */
bool pi_read(struct reading *reading, struct error *err);

/* pi_tree.c */
void pi_tree_load(struct pi_tree *tree, const char *path);
void pi_tree_release(struct pi_tree *tree);

/* pi_tools.c */
void pi_read_call(struct pi_log *log, const cJSON *block);
void pi_read_result(struct pi_log *log, const cJSON *message);
void pi_read_user_command(struct pi_log *log, const char *id, const cJSON *message);
