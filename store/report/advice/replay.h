/* A session as the series of requests that it made, for working out what a change to it would have saved. */
#pragma once

#include "store/price/prices.h"
#include "store/query/filter.h"

enum {
    BYTES_PER_TOKEN = 4
};

struct saving {
    double tokens, usd;
    double unpriced; /* tokens that `usd` leaves out, for want of a price */
};

struct saving saving_plus(struct saving sum, struct saving each, double times);
/* For ranking only: dollars, with a nominal price for tokens that have none. */
double saving_worth(struct saving saving);

/* One request of the main conversation. Outside the window, its costs are all zero. */
struct replay_step {
    int turn;
    int64_t time_ms;
    const char *model;
    int64_t context, cache_read, cache_write; /* tokens */
    int64_t unclaimed;                        /* of what it added to the context; see replay_claim */
    size_t stretch_end;                       /* the first later step that starts from a smaller context */
    bool starts_stretch, follows_compaction;

    struct saving whole;
    /* What one token cost: new to the context, read from the cache, in the reply, … */
    struct saving new_token, cached_token, output_token;
    struct saving old_token;     /* …already in the context, whether or not the cache still had it, … */
    struct saving carried_token; /* …and already there from this step to the end of its stretch. */
};

struct replay {
    LIST(struct replay_step) steps;
    bool estimated; /* no request was recorded, so the steps come from the lengths of text */
};

/* The history needs its turns, calls, checkpoints and usage, and must outlive the replay. */
void replay_init(struct replay *replay, const struct history *history, const struct prices *prices,
                 const struct filter *window);
void replay_release(struct replay *replay);

/* The first step of this turn or a later one, or the number of steps. */
size_t replay_turn_start(const struct replay *replay, int turn);
/* The step that first carried the call's result, or the number of steps. */
size_t replay_step_after(const struct replay *replay, const struct call *call);
/* How many of the tokens the context really grew by at `*step` or the next, to which it may move `*step`. Clients cut
 * what they send, so a log's text can be longer than what was paid for. Growth is given out once, until a reset. */
int64_t replay_claim(struct replay *replay, size_t *step, int64_t tokens);
void replay_reset_claims(struct replay *replay);
/* Had these tokens never entered the context at this step. */
struct saving replay_without(const struct replay *replay, size_t step, int64_t tokens);
