/* The one door to other programs: argument vectors, never a shell. */
#pragma once

#include "store/util/buf.h"
#include "store/util/error.h"

#include <stdatomic.h>
#include <sys/types.h>

struct process {
    const char *const *argv; /* ends with NULL; argv[0] is looked up on PATH */
    const char *folder;      /* NULL: ours */
    const char *const *env;  /* changes, ending with NULL: "NAME=value" sets, "NAME" removes */
    const char *input;       /* for standard input; NULL gives none */
    size_t input_length;
    int timeout_ms;            /* 0: none. Past it the program is killed, with ERROR_LIMIT. `on_output` may raise it */
    const atomic_bool *cancel; /* kills it when set, with ERROR_CANCELLED */
    /* Takes standard output as it comes, in place of `out`. Returning false ends the program, which is no error. */
    bool (*on_output)(void *context, const char *bytes, size_t length);
    void *context;

    struct buf out, errors; /* what it wrote */
    int status;             /* its exit code, or 128 + the signal */
};

/* True if the program ran, whatever its status. ERROR_MISSING if there is no such program or folder. */
bool process_run(struct process *process, struct error *err);
/* Runs it on our terminal and waits. Only `argv`, `folder`, `env` and `input` apply. */
bool process_run_attached(struct process *process, struct error *err);
void process_release(struct process *process);
/* Leaves it running, with its input and output on one socket and its errors unread. For dialogue.h. */
bool process_start(const struct process *process, pid_t *pid, int *socket, struct error *err);
/* Ends a program that was started so, with its own children, and waits for it. */
void process_kill(pid_t pid);

/* The path at which PATH has the program, or NULL. */
char *process_find(const char *program);
/* Remembers where our own executable is, for process_self(). */
void process_set_self(const char *argv0);
const char *process_self(void);
/* Adds one word, quoted for a POSIX shell where it needs that. For commands that we print or put in a script. */
void process_add_quoted(struct buf *out, const char *word);
/* A pipe whose ends other programs do not inherit. */
bool process_pipe(int ends[2]);
