/* The inside of Codex's signs of life. */
#pragma once

#include "store/source/kit/life.h"

#define CODEX_CLOCK_SLACK_MS (2 * SECOND_MS)

/* One whose lock is held. */
struct codex_thread {
    struct life life;
    int64_t opened_ms; /* when the lock was made */
    bool in_daemon;    /* the holder is the shared server, and not the terminal's process */
    bool is_subagent;
    int64_t call_ms; /* of the oldest call without a result, or 0 */
    bool call_escalates, call_patches;
};

struct codex_threads {
    struct codex_thread *items;
    size_t count, capacity;
};

/* codex_life.c */
void codex_look(struct life_look *look, const char *root);

/* codex_life_log.c. Fills in what the rollout says. An approval is not logged, so there it says working. */
void codex_read_log_end(struct life_look *look, const char *path, struct codex_thread *thread);

/* codex_life_terminals.c. Gives each thread of the daemon the pid of its terminal, or marks it detached. */
void codex_find_terminals(struct life_look *look, const struct process_table *processes, struct codex_threads *threads);
