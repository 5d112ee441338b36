/* A program that stays running and answers one question after another, where starting it for each would cost more than
 * the answers. */
#pragma once

#include "store/util/process.h"

/* Zeroed is not running. */
struct dialogue {
    pid_t pid;
    int socket;
    bool timed_out; /* at the last question */
};

/* Only `argv`, `folder` and `env` apply. */
bool dialogue_start(struct dialogue *dialogue, const struct process *program, struct error *err);

/* Tells from all that has come so far. */
typedef bool answer_test(const struct buf *answer);
/* Sends a short question, and replaces `answer` with what comes back. On failure the program is ended: with ERROR_LIMIT
 * if it took too long. */
bool dialogue_ask(struct dialogue *dialogue, const char *question, answer_test *is_whole, int timeout_ms,
                  struct buf *answer, struct error *err);
void dialogue_end(struct dialogue *dialogue);
