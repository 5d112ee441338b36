/* The recorder's inside, for the files that make it up and for reading.c, which drives it. */
#pragma once

#include "store/record/bulk.h"
#include "store/source/kit/recorder.h"
#include "store/util/map.h"

enum {
    MOST_OPEN_CALLS = 128,
    RECENT_USAGE = 16
};

struct open_call {
    struct arena arena;
    uint64_t id_hash;
    struct call call;
    LIST(struct touch) touches;
    const char *command, *folder; /* the whole of a shell command that may change files, and where it starts */
    bool stored;                  /* a batch has it as pending */
};

struct turn_start {
    int64_t time_ms;
    uint64_t follows;
};

struct recent_usage {
    uint64_t uid;
    int number, turn;
    int64_t output;
};

struct recorder {
    enum detail detail;
    const struct map *foreign; /* claims that other sessions won */
    int64_t offset;            /* of the log line being read, or UNKNOWN */
    struct bulk_listener bulk;
    /* Called between events when the batch has grown large. */
    void (*on_full)(void *context);
    void *context;

    struct history batch;
    struct numbers newly_seen;
    struct buf reply; /* of the current turn, since the last batch */
    bool turn_changed;
    struct buf lead_in;       /* replies that came before any prompt, for earlier_part.c */
    struct map first_changes; /* for files that this read is the first to see changed: path to the call's number */

    /* What carries over from batch to batch, and from one refresh to the next. */
    struct arena arena;
    struct session session;
    struct map seen;
    const struct buf *seen_earlier; /* packed, and not yet in `seen` */
    int searches;                   /* of that */
    LIST(struct turn_start) turn_starts;
    struct turn turn; /* the current one; its prompt only until a batch has it */
    int64_t reply_length;
    bool turn_is_open; /* not after a rewind */
    int next_call, next_thought, next_usage, next_checkpoint;
    int64_t branch_pr; /* see refs.h */
    LIST(struct open_call) open_calls;
    struct recent_usage recent_usage[RECENT_USAGE];
};

/* Hands over the records since the last batch, and the hashes that recorder_first_sight and its kin took note of. */
void recorder_take_batch(struct recorder *recorder, struct history *batch, struct numbers *seen);
void recorder_save(const struct recorder *recorder, struct buf *out, const char *key);
void recorder_restore(struct recorder *recorder, const cJSON *saved, const struct buf *seen);
void recorder_release(struct recorder *recorder);

/* Shared by the recorder's own files. */
int recorder_current_turn(const struct recorder *recorder);
void recorder_note_activity(struct recorder *recorder, int64_t time_ms);
void recorder_offer_batch(struct recorder *recorder);
void recorder_offer_bulk(struct recorder *recorder, const struct call *call, enum bulk_kind kind, const char *text);
void recorder_store_open_calls(struct recorder *recorder);
void recorder_interrupt_open_calls(struct recorder *recorder);
/* Adds a touch whose text the batch owns. */
void recorder_add_touch(struct recorder *recorder, const struct touch *touch);
void recorder_drop_open_call(struct recorder *recorder, size_t index);
