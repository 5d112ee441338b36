/* Reads a log from its end, the newest line first, so that what a session is doing costs the same at any length. */
#pragma once

#include "store/util/arena.h"
#include "store/util/json.h"

struct log_tail {
    int fd;
    int64_t start;    /* in the file, of `window` */
    int64_t earliest; /* it reads nothing before this */
    struct buf window;
    struct arena arena;
};

/* A file that cannot be read has no lines. */
struct log_tail log_tail_open(const char *path);
/* The next line that holds `word`, which may be NULL for any. NULL at the start of the file or at the limit.
 * It is borrowed until the next step. */
char *log_tail_line(struct log_tail *tail, const char *word);
/* The same for JSON objects. Other lines are passed over. */
const cJSON *log_tail_record(struct log_tail *tail, const char *word);
/* For what is only nice to know: from here on it gives up soon. */
void log_tail_hurry(struct log_tail *tail);
void log_tail_close(struct log_tail *tail);
