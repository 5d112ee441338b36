/* For the model test: the least of two clients' logs, written and read back by hand. */
#pragma once

#include "tests/src/model/words.h"

struct client_log {
    bool is_codex; /* or Claude Code */
    const char *id, *cwd, *path;
};

/* In the present HOME. Nothing is written yet. */
struct client_log client_log_of(bool is_codex, const char *id, const char *cwd);
/* The reply is the word after the prompt. A turn that `rewinds` takes the last one back first. */
void client_add_turn(const struct client_log *log, int prompt, bool rewinds);
/* Adds the words that the log tells now, and those that it took back. */
void client_replay(const struct client_log *log, struct words *told, struct words *rewound);
/* Adds the replies that the log has before any prompt. */
void client_lead_in(const struct client_log *log, struct words *words);
