/* Which sessions run now, and in what state: the one definition, for `status`, the browser, the standup and search. */
#pragma once

#include "store/live/tmux.h"
#include "store/query/query.h"
#include "store/query/running_ids.h"
#include "store/source/kit/life.h"

/* For so long after its last record, a session whose client gives no sign of life is called active. */
#define ACTIVE_MS (5 * MINUTE_MS)

struct attendee {
    struct life life;       /* its id is daybook's, and its context window is the client's or else the price list's */
    struct session session; /* as the index has it; else only what the client tells, with a `key` of 0 */
    const char *terminal;   /* pts/3, or NULL */
    struct tmux_pane pane;
};

struct attendees {
    struct attendee *items;
    size_t count, capacity;
};

struct roll_call {
    struct arena arena;
    struct attendees running; /* those that need the user first, and then by how long they have been as they are */
    struct attendees cut_off; /* with ROLL_CALL_CUT_OFF; newest first */
    struct strings unseen;    /* ids of sessions whose client is out of sight, as in a container */

    /* What it rests on; see struct life_look. */
    struct strings watched;
    uint64_t watched_stamp;
    struct numbers pids;
    bool restless;
};

enum roll_call_flag {
    ROLL_CALL_CUT_OFF = 1 << 0,
};

/* The states come from the clients themselves, so the index need not be fresh. Hidden and excluded sessions are left
 * out. Release `out` even after a failure. */
bool roll_call_take(struct query *query, unsigned flags, struct roll_call *out, struct error *err);
void roll_call_release(struct roll_call *roll);

/* NULL if the session does not run. `roll` may be NULL. */
const struct attendee *roll_call_find(const struct roll_call *roll, const char *id);
/* Whether the session wrote just now, and nothing tells if it runs. */
bool roll_call_is_active(const struct roll_call *roll, const struct session *session, int64_t now_ms);
/* Whether a session has stirred that the index last saw long ago. The portable watcher does not look at its log. */
bool roll_call_wakes_old_session(const struct roll_call *before, const struct roll_call *now);

struct running_ids roll_call_ids(const struct roll_call *roll, struct arena *arena);

struct head_count {
    int waiting, limited, working, idle;
};

struct head_count roll_call_count(const struct roll_call *roll);
