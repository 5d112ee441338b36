/* For the model test: two devices that share a sync folder, what their copies hold, and what must be true of them. */
#pragma once

#include "tests/src/model/clients.h"

#define ARCHIVE_FOLDER ".local/share/daybook/archive"
#define JOURNAL_FILE ".local/share/daybook/journal.db"
#define INDEX_FILE ".cache/daybook/index.db"

enum {
    DEVICE_COUNT = 2,
    SESSIONS_PER_DEVICE = 4,
    SESSION_COUNT = DEVICE_COUNT * SESSIONS_PER_DEVICE
};

struct modelled_session {
    struct client_log log;
    bool is_archived;  /* by its device's config */
    bool is_excluded;  /* from sync */
    struct buf backup; /* of its log, as it once was */
};

struct device {
    const char *name, *folder; /* its part of the sync folder */
    bool archives_codex;
    bool index_is_damaged;
    bool hides[SESSION_COUNT], restored[SESSION_COUNT];
    struct words dropped;
};

struct world {
    uint64_t random;
    struct device devices[DEVICE_COUNT];
    struct device *here; /* whose HOME is in use */
    struct modelled_session sessions[SESSION_COUNT];
    int word_count;
    struct word_facts {
        int session;
        int prompt; /* of its turn; itself for a prompt or a mark */
        bool is_mark;
    } words[MOST_WORDS];
    struct words rewound;
    struct buf story; /* the steps so far */
};

/* What the present device's copies have. */
struct holdings {
    struct words here; /* in its logs, archive, index and journal */
    struct words sent; /* in its part of the sync folder */
};

void world_begin(struct world *world, uint64_t seed);
void world_switch(struct world *world, size_t device);
int world_new_word(struct world *world, int session, int prompt, bool is_mark);
PRINTF_LIKE(2, 3) void world_tell(struct world *world, const char *template, ...);

struct holdings world_holdings(struct world *world);
/* After any command, finished or killed: every word is still in some copy. */
void world_check_held(struct world *world, const struct holdings *before);
/* Refreshes. Every word must then be shown, in a copy that was set aside, or else where it was in the sync folder. */
void world_check_reached(struct world *world, const struct holdings *before);
/* After a sync that finished: nothing hidden or excluded is in the device's part of the folder. */
void world_check_private(struct world *world);
