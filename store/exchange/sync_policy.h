/* Which sessions must not be in the sync folder, and which must wait because that cannot be told. */
#pragma once

#include "store/journal/folder_memory.h"
#include "store/journal/journal.h"

/* Ids that the journal remembers. */
struct id_list {
    const char *key;
    struct strings ids;
    struct map places; /* by id; UNKNOWN once it was taken off */
    bool changed;
};

struct sync_policy {
    const struct settings *settings;
    struct arena arena;
    struct history marks;    /* the journal's */
    struct id_list deleted;  /* by `sync --delete` */
    struct id_list released; /* by `sync --release` */
    struct folder_memory folders;
    bool needs_repository, needs_folder; /* some glob could match one */
    int64_t journal_lost_ms;
    struct map reasons;        /* by id */
    struct map barred_parents; /* ids */
    uint64_t stamp;            /* changes when the rules do */
};

enum doubt {
    DOUBT_NONE,
    DOUBT_REPOSITORY,
    DOUBT_GUESS,
    DOUBT_FOLDER,
    DOUBT_VISIT,
    DOUBT_JOURNAL,
    DOUBT_PARENT,
};

/* Release it even after a failure. */
bool sync_policy_load(const struct settings *settings, struct journal *journal, struct sync_policy *out,
                      struct error *err);
void sync_policy_release(struct sync_policy *policy);

/* These hold for this run. sync_policy_save makes them last. */
void sync_policy_set_deleted(struct sync_policy *policy, const char *id, bool deleted);
/* For a subagent that is hidden with a session some levels above it. */
void sync_policy_set_hidden(struct sync_policy *policy, const char *id);
/* For a session that the index leaves out, whose file in the folder may be from before it matched. */
void sync_policy_set_excluded(struct sync_policy *policy, const char *id);
/* For a session that is kept out, so that its subagents are too, even those that only the folder still has. */
void sync_policy_bar_subagents(struct sync_policy *policy, const char *parent_id);
void sync_policy_set_released(struct sync_policy *policy, const char *id);
bool sync_policy_save(const struct sync_policy *policy, struct journal *journal, struct error *err);

/* "hidden", "excluded" or "deleted", or NULL if it may go. A subagent stays with its parent, if that was asked about
 * before. */
const char *sync_policy_reason(struct sync_policy *policy, const struct session *session);
/* Why a session that has no such reason might yet be one to keep out. Whether it was released is asked apart. */
enum doubt sync_policy_doubt(const struct sync_policy *policy, const struct session *session, bool is_sent);
bool sync_policy_is_released(const struct sync_policy *policy, const char *id);
