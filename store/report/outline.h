/* A history in reading order: each prompt, then the reply's text with the calls and thoughts where they fell in it. */
#pragma once

#include "store/record/history.h"

enum step_kind {
    STEP_PROMPT,
    STEP_THOUGHT,
    STEP_CALL,
    STEP_EDIT,   /* a changed file: after its call, or after the turn's calls if it has none */
    STEP_ANSWER, /* what the user said to the call before it */
    STEP_REPLY,
    STEP_TURN_END,
    STEP_CHECKPOINT,
};

struct step {
    enum step_kind kind;
    union {
        const struct turn *turn; /* of STEP_PROMPT and STEP_TURN_END */
        const struct thought *thought;
        const struct call *call; /* of STEP_CALL and STEP_ANSWER */
        const struct touch *touch;
        const struct checkpoint *checkpoint;
        const char *text; /* of STEP_REPLY: a part of it, not blank */
    };
};

/* It borrows from the history. */
struct outline {
    struct arena arena;
    LIST(struct step) steps;
};

/* For the turns from `first` up to `end`. With `first` 0 or less, records of no turn come before them. */
void outline_init(struct outline *out, const struct history *history, int first, int end);
void outline_release(struct outline *outline);

/* True for a call that only made the diff which follows it, and so need not be shown as well. */
bool outline_diff_says_all(const struct outline *outline, const struct step *step);
/* "failed, exit 2", "denied", "no result", or "" for a call that succeeded or whose agent logs no results. */
const char *outline_call_outcome(const struct session *session, const struct call *call, struct arena *arena);
/* "answered", "refused" or "added": what the user's words to this call were. */
const char *outline_answer_verb(const struct call *call);
/* What to say of the call on one line: its subject, or for a plan how far it has come. */
const char *outline_call_summary(const struct call *call, struct arena *arena);
/* "Failed: why", "Interrupted", or NULL for a turn that ended well or has not ended. */
const char *outline_turn_outcome(const struct turn *turn, struct arena *arena);

struct fact {
    const char *name, *value;
};

struct facts {
    struct fact *items;
    size_t count, capacity;
};

/* What is known of the session, for the top of a document: agent, repository, times, refs, tags, notes. */
void outline_facts(const struct history *history, struct arena *arena, struct facts *out);
/* "Work done" for SECTION_WORK_DONE. */
const char *outline_section_title(enum checkpoint_section section);
