/* Keeps the roll call fresh from a thread of its own, and sends the alerts. With no agent running it sleeps. */
#pragma once

#include "store/live/roll_call.h"

struct lookout_news {
    struct roll_call *roll; /* NULL if nothing has changed; else hold it, and let go of it in the end */
    int waiting, finished;  /* alerts since the last news */
    struct error error;     /* of sending one */
};

struct lookout;

/* `wake` runs on that thread when there is news. */
struct lookout *lookout_start(const struct settings *settings, void (*wake)(void));
/* Has it look again, for the index may have new titles. Neither this nor lookout_news waits for anything. */
void lookout_notice_index(struct lookout *lookout);
struct lookout_news lookout_news(struct lookout *lookout);
/* For a roll call from the news, which may be NULL. */
void lookout_let_go(struct roll_call *roll);
void lookout_stop(struct lookout *lookout);
