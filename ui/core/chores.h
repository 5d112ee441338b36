/* What the browser does by itself after the index moved: telling the news, and sending under `[sync] auto`. */
#pragma once

#include "store/util/arena.h"

struct app;

struct chores {
    uint64_t told_at, sent_at; /* one more than the count of the index's changes then; 0 for never */
    int64_t next_send_us;
    uint64_t last_warning; /* its hash, so that it is said once */
    struct strings news;
};

/* Starts what is due, and asks for a frame when more will be. */
void chores_follow(struct app *app);
/* Once the screen is gone and the jobs are over: sends what is left, and leaves the news to be printed in full. */
void chores_finish(struct app *app);
