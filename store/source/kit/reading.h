/* One read of one session: what an adapter's `read` works with, and how the index or the query layer starts one. */
#pragma once

#include "store/record/bulk.h"
#include "store/source/kit/recorder.h"
#include "store/source/kit/source.h"
#include "store/util/map.h"

#include <stdatomic.h>

/* Raise it when the kit tells the same log otherwise, as a source's `version` is for that source. */
enum {
    RECORDER_VERSION = 3
};

struct reading {
    const struct unit *unit;
    struct recorder *recorder; /* its session has the id, source and agent_name already */
    bool resumed;              /* it carries on from an earlier read */
    bool redoes;               /* from that read's savepoint, so all that came after it is to be recorded again */
    bool follows_edit;         /* it started over by reading_start_over_edited */
    bool had_side_problem;     /* that read reported a side file, and the report lasts only if this one repeats it */
    /* An object for what the adapter must remember to carry on. Empty unless resumed; saved after the read. */
    cJSON *state;
    const char *const *unread; /* set by an adapter: the paths of bulk that it never looks at (json_cut.h) */
    bool marks_only;           /* set by an adapter whose unit is no session, and holds only marks on others */
    bool carries_on;           /* set by an adapter whose state holds good after reading_try_again */
};

typedef void record_handler(void *context, const cJSON *record);

/* Streams the unit's one append-mostly log from where the last read stopped. If what was read then has changed, the
 * whole read starts over by itself, so on false just return false. */
bool reading_log(struct reading *reading, const char *path, record_handler *handler, void *context, struct error *err);
/* For a read that redoes, before reading_log: streams again what the last read had of the log, from the line that
 * starts at `offset`. Its faults were reported then. */
bool reading_log_again(struct reading *reading, const char *path, int64_t offset, record_handler *handler,
                       void *context, struct error *err);
/* Where the log's line that is being streamed starts, or UNKNOWN. */
int64_t reading_offset(const struct reading *reading);
/* At most once, right before a prompt, in a read from the start or one that redoes. If the savepoint holds
 * (savepoint.h), the next read gets the recorder and `state` as they are now. */
void reading_set_savepoint(struct reading *reading);
/* Streams any other JSONL file from its start. */
bool reading_file(struct reading *reading, const char *path, record_handler *handler, void *context, struct error *err);
/* For an adapter that walks records by itself: it then stops, and fails with ERROR_CANCELLED. */
bool reading_is_cancelled(const struct reading *reading);
/* For a resumed read that finds that it cannot carry on: `return reading_start_over(reading);` */
bool reading_start_over(struct reading *reading);
/* The same, where a side file no longer says what it did. The archive then compares its copy, as for an edited log. */
bool reading_start_over_edited(struct reading *reading);

/* Reports what was skipped. With `path` NULL it is about the record being streamed. `line` is 0 where none applies. */
PRINTF_LIKE(4, 5)
void reading_problem(struct reading *reading, const char *path, int64_t line, const char *format, ...);
/* Reports a side file that could not be read now, and has the next refresh read the session again. */
void reading_try_again(struct reading *reading, const char *path, const struct error *cause);
/* Counts an event type that the adapter does not know. */
void reading_unknown_type(struct reading *reading, const char *type);
/* Counts the object's members that are not in `known`, which ends with NULL. */
void reading_unknown_fields(struct reading *reading, const cJSON *object, const char *const known[]);
/* Puts a value in reading->state, in place of the one before. NULL text removes it. */
void reading_keep_text(struct reading *reading, const char *key, const char *text);
void reading_keep_number(struct reading *reading, const char *key, double number);

/* ---- For those who start a read. ---- */

struct problem {
    const char *path, *cause;
    int64_t line;
    int64_t records; /* how many this stands for */
    bool lasting;    /* in a part of the log that will not be read again; the others are found anew by each read */
};

struct unknown_name {
    const char *kind; /* "type" or "field" */
    const char *name;
    int64_t count;
};

struct batch {
    struct history history; /* its arena owns the text below too */
    struct numbers seen;    /* to be given back, all together, with `state` */
    LIST(struct problem) problems;
    LIST(struct unknown_name) unknown;
    bool from_start; /* it replaces all that was known of the session */
    bool last;
    bool marks_only, try_again;
    const char *state; /* in the last batch, if a later read can carry on */
    int64_t offset;    /* how far into the log it reaches */
};

struct read_request {
    const struct unit *unit;
    enum detail detail;
    const struct map *foreign; /* uids of claims that other sessions won */
    const char *state;         /* from the last read, or NULL to start from nothing */
    const struct buf *seen;    /* the bytes of every earlier batch's `seen` */
    /* To look up single calls: reads only the log's lines that start in [from_offset, to_offset]. 0, 0 reads all. */
    int64_t from_offset, to_offset;
    const char *cwd; /* for such a read, which skips where the log says so */
    const atomic_bool *cancel;
    struct bulk_listener bulk; /* may be zeroed */
    bool in_one_batch;
    void (*on_batch)(void *context, struct batch *batch); /* takes it over */
    void *context;
};

bool source_read(const struct read_request *request, struct error *err);
void batch_release(struct batch *batch);
