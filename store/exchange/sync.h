/* Brings this device's files in the sync folder up to date. Other devices' files are a source, read by every refresh.
 */
#pragma once

#include "store/archive/sync_folder.h"
#include "store/exchange/notices.h"
#include "store/query/query.h"

#include <stdatomic.h>

struct sync_request {
    bool dry_run;
    /* Each id may be a unique prefix. */
    struct strings delete_ids; /* withdraws them for good, and sends nothing */
    struct strings resend_ids; /* undoes that */
    bool release;              /* sends sessions that are in doubt: those of `release_ids`, or with none all */
    struct strings release_ids;
    const atomic_bool *cancel; /* may be NULL */
};

struct sync_change {
    const char *session_id; /* NULL for the file of tags and notes */
    const char *title, *repository;
    const char *withdrawn; /* why, or NULL if it was sent */
    int64_t bytes, masked;
};

/* A session that was not sent, or not updated, since it may be one to keep out. */
struct sync_doubt {
    const char *session_id, *title, *folder;
    const char *why;
};

struct sync_peer {
    const char *device;
    int64_t sessions;
};

struct sync_result {
    struct arena arena;
    LIST(struct sync_change) changes;
    int64_t unchanged; /* sessions */
    int64_t orphans;   /* of those, the ones that this machine no longer has */
    int64_t held_back; /* excluded, deleted or in doubt */
    LIST(struct sync_doubt) doubts;
    int64_t restored_marks; /* that the journal had lost and the folder had */
    LIST(struct sync_peer) peers;
    struct strings kept;    /* what was joined or set aside before a file was replaced */
    struct notices notices; /* files that could not be written or removed */
};

/* Release the result even after a failure. */
bool sync_run(struct query *query, const struct sync_request *request, struct sync_result *result, struct error *err);
void sync_result_release(struct sync_result *result);
