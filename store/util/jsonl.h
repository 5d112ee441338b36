/* Streams the records of a JSONL file of any size, plain or `.zst`. A bad line costs only itself. */
#pragma once

#include "store/util/json.h"

/* A point between two lines, from which a later read can carry on. */
struct jsonl_place {
    int64_t offset;
    int64_t line; /* line ends passed */
    /* How many of those lines had text, and one hash of them all. */
    int64_t filled_lines;
    uint64_t hash;
};

struct jsonl_record {
    const cJSON *value; /* an object, borrowed until the next step; NULL if nothing on the line could be read */
    const char *fault;  /* why all or part of the line was skipped, else NULL */
    bool unfinished;    /* the fault is a last line without its end: it was not passed, and may yet be completed */
    int64_t offset;     /* where the line starts */
    int64_t line;       /* from 1 */
};

struct jsonl;

struct jsonl *jsonl_open(const char *path, struct jsonl_place from, struct error *err);
/* Reads an open descriptor, such as standard input, and leaves it open. */
struct jsonl *jsonl_from_descriptor(int fd, const char *name);
/* Its records may then have null at these paths (json_cut.h). */
void jsonl_leave_unread(struct jsonl *file, const char *const paths[]);
bool jsonl_next(struct jsonl *file, struct jsonl_record *out);
struct jsonl_place jsonl_place(const struct jsonl *file);
/* False if reading stopped on an I/O error. */
bool jsonl_close(struct jsonl *file, struct error *err);
/* The hash that a place has after so many lines with text, without parsing them. 0 if the file has fewer. */
uint64_t jsonl_hash_start(const char *path, int64_t filled_lines);
bool jsonl_is_compressed(const char *path);
