/* Judgements that the reports share: what a test run showed, and how a session ended. */
#pragma once

#include "store/live/roll_call.h"
#include "store/record/history.h"

/* True if the shell command starts a test runner, and does not only name one, as `grep pytest` does. */
bool command_runs_tests(const char *command);

enum test_result {
    TESTS_NOT_RUN, /* also a run that was refused, never finished or could not start */
    TESTS_UNCLEAR, /* the exit status may be another command's, as in `make test | tail` */
    TESTS_PASSED,
    TESTS_FAILED,
};

enum test_result test_result_of(const struct call *call);
/* The last call that ran tests, or NULL. */
const struct call *last_test_run(const struct history *history);

enum ending_kind {
    ENDING_FINISHED,
    ENDING_RUNNING,    /* its client is at work on it */
    ENDING_PERMISSION, /* its client waits for one */
    ENDING_ACTIVE,     /* the last turn is open and was written to a moment ago, and nothing tells if its client runs */
    ENDING_STOPPED,    /* the user interrupted the last turn, or the client died in it */
    ENDING_ERROR,      /* this and those below leave a loose end */
    ENDING_TESTS_FAILING,
    ENDING_QUESTION,
    ENDING_PLAN_UNFINISHED,
};

extern const char *const ENDING_NAMES[];

struct ending {
    enum ending_kind kind;
    int turn;           /* where to see it; NO_TURN in a session without turns */
    const char *detail; /* the error, the command, the question or the next step, on one line; may be NULL */
    int steps_left;     /* of an unfinished plan */
};

/* Needs PART_TURNS (the last turn is enough) and PART_CALLS. The arena owns the detail. */
struct ending session_ending(const struct history *history, const struct roll_call *roll, int64_t now_ms,
                             struct arena *arena);
/* The same in two steps, for when a subagent or a later session may have run the tests last. */
struct ending conversation_ending(const struct history *history, const struct roll_call *roll, int64_t now_ms,
                                  struct arena *arena);
struct ending ending_after_failed_tests(struct ending ending, const char *command, int turn, struct arena *arena);

static inline bool ending_is_ongoing(enum ending_kind kind)
{
    return kind == ENDING_RUNNING || kind == ENDING_PERMISSION || kind == ENDING_ACTIVE;
}
