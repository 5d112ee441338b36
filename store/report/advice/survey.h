/* How detectors see history. Each is shown one session at a time and notes findings; the findings that share a key
 * then come back to it as a group, to be put into words. */
#pragma once

#include "store/live/roll_call.h"
#include "store/query/sessions.h"
#include "store/report/advice/advice.h"
#include "store/report/advice/replay.h"
#include "store/report/advice/setup.h"
#include "store/report/advice/words.h"

struct finding {
    uint64_t key;
    int turn;
    const char *quote; /* the turn's prompt if NULL */
    struct saving saving;

    /* The detector's own. */
    const char *subject, *detail, *other;
    int64_t count, total;
    uint64_t tag;

    /* Filled in by survey_note. */
    const struct session *session;
    int64_t time_ms;
};

struct group {
    struct finding *items; /* the largest saving first, then the newest */
    size_t count;
    size_t sessions;
    int64_t count_sum, total_sum;
    struct saving saving;
    uint64_t agents; /* agent_bit of each that had one of the sessions */
    /* A tip may name the command or skill that it is about. Two of one repository that name the same are shown as one.
     */
    const char *problem;
};

struct survey;

struct detector {
    enum advice_topic topic;
    const char *kind;
    void (*find)(struct survey *survey);
    /* Sets the title, finding and action, or returns false if the group is not worth a word. It may narrow the group.
     */
    bool (*advise)(struct survey *survey, struct group *group, struct advice *out);
};

/* Ends with a row of zeros. Tips are shown in this order. */
extern const struct detector DETECTORS[];

/* What one detector keeps from session to session. */
struct notebook {
    LIST(struct finding) findings;
    struct clusters clusters;
    struct map memory;
};

struct candidate {
    struct advice advice;
    struct group group;
};

struct survey {
    struct arena arena;   /* until the survey ends */
    struct arena *output; /* the report's */
    int first_turn;       /* likewise */
    enum advice_topic topic;
    struct filter window;
    int64_t now_ms;
    const struct settings *settings;
    const struct prices *prices;
    struct setups setups;
    struct roll_call roll;
    struct notebook *notebooks;

    /* For the detector that is running. */
    struct notebook *notebook;
    const struct session *session;
    struct history history;
    struct replay replay; /* for cost tips */

    size_t sessions, estimated_sessions;
    uint64_t agents;                   /* agent_bit of each that had a session */
    LIST(struct candidate) candidates; /* in the order of DETECTORS */
};

/* Needs the fields from `output` to `now_ms`. The sessions must outlive the survey. */
bool survey_run(struct survey *survey, struct query *query, const struct session_list *sessions, struct error *err);
/* Adds the first few of the group's turns to the advice, and counts them all. */
void survey_add_evidence(struct survey *survey, const struct group *group, struct advice *advice);
void survey_release(struct survey *survey);

/* Copies its text. A finding whose turn is outside the window is dropped. */
void survey_note(struct survey *survey, struct finding finding);
/* NULL if the session has no such turn. */
const struct turn *survey_turn(const struct survey *survey, int index);
/* The instructions, skills and agents of the session's repository, as they are on disk now. */
struct setup *survey_setup(struct survey *survey, const struct session *session);
/* Works out the counts and sums again, after the items changed. */
void group_tally(struct group *group);

/* Text for the report. */
NEVER_NULL PRINTF_LIKE(2, 3) const char *say(struct survey *survey, const char *format, ...);
/* A piece of history, cut short and in quotation marks. */
NEVER_NULL const char *say_quoted(struct survey *survey, const char *text);
/* turn 12 of “Migrate billing” */
NEVER_NULL const char *say_place(struct survey *survey, const struct finding *finding);
/* about 1.9M tokens, $1.10 */
NEVER_NULL const char *say_saving(struct survey *survey, struct saving saving);
/* once, twice, 3 times */
NEVER_NULL const char *say_times(struct survey *survey, int64_t count);
