/* Signs of life: which of an agent's sessions run, and what each is doing. An adapter's `look` tells it from processes,
 * locks and the ends of logs. It runs for every `daybook status`, so its cost must not grow with the history. */
#pragma once

#include "store/config/settings.h"
#include "store/record/history.h"
#include "store/source/kit/machine.h"
#include "store/util/timestamp.h"

/* For so long, a session that was cut off is offered for resuming. */
#define CUT_OFF_MS (3 * DAY_MS)

/* In the order in which they need the user. */
enum life_state {
    LIFE_PERMISSION,
    LIFE_QUESTION, /* also a plan that waits for a yes */
    LIFE_LIMITED,
    LIFE_WORKING,
    LIFE_IDLE,
    LIFE_UNSEEN,  /* its process, if it has one, is out of sight */
    LIFE_CUT_OFF, /* its client ended without tidying up, as in a crash or a reboot */
};

struct life {
    const char *id;
    const char *source; /* look_add fills it in */
    enum life_state state;
    bool guessed;
    const char *detail; /* the command or file, the question or plan, the call in progress, or what went wrong */
    int64_t since_ms;
    int64_t until_ms; /* when a limit ends */

    int pid;          /* of what the user types into; if `detached`, of what works on without that */
    bool pid_guessed; /* several terminals fit */
    bool detached;

    const char *folder, *title; /* for a session that the index does not have yet */
    const char *model;
    int64_t context_tokens, context_window; /* 0 where unknown */
};

struct life_look {
    const struct settings *settings;
    struct machine *machine;
    int64_t now_ms;
    bool wants_cut_off;  /* else an adapter may spare itself the work */
    struct arena *arena; /* for the text of the lives */
    const char *source;  /* the one at work */
    LIST(struct life) lives;

    /* The answer holds while these files stay as they are and these processes live, unless it is `restless`. */
    struct strings watched;
    uint64_t watched_stamp;
    struct numbers pids;
    bool restless;
};

void look_add(struct life_look *look, struct life life);
/* Call it before reading a file or listing a folder. False if it is not there. */
bool look_watch(struct life_look *look, const char *path);
/* What `watched_stamp` would be now. */
uint64_t look_stamp(const struct strings *watched);
PRINTF_LIKE(2, 3) NEVER_NULL const char *look_format(struct life_look *look, const char *format, ...);
/* A copy on one line and of bounded length, for a detail or a title. NULL if it is blank. */
const char *look_line(struct life_look *look, const char *text);

static inline bool life_is_running(enum life_state state)
{
    return state <= LIFE_IDLE;
}

static inline bool life_is_waiting(enum life_state state)
{
    return state == LIFE_PERMISSION || state == LIFE_QUESTION;
}
