/* session-store.db, whose core tables Copilot CLI and VS Code share. Columns are probed, so any version reads. */
#pragma once

#include "store/source/kit/discovery.h"
#include "store/source/kit/recorder.h"

/* A container_lister with an entry for each session that any table mentions. */
bool copilot_store_list(struct discovery *discovery, struct container *container, struct error *err);
void copilot_store_add(struct discovery *discovery, const struct container *store, const struct entry *entry, int role);

enum store_part {
    STORE_CONVERSATION = 1 << 0, /* turns, files, refs and checkpoints */
    STORE_LEDGER = 1 << 1,       /* usage, in the order written */
};

/* The session's row and the parts asked for. `out` is left empty on failure. */
bool copilot_store_load(const char *path, const char *id, unsigned parts, struct history *out, struct error *err);
/* Fills in the session's folder, repository, branch and host, where it has none. */
void copilot_record_place(struct recorder *recorder, const struct session *place);
/* Records the conversation from the stored turn `first` on, and the files, refs and checkpoints that are news. */
void copilot_store_record(struct recorder *recorder, const struct history *stored, size_t first);
