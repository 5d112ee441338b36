/* The common records: what every adapter produces, the index stores, the query layer returns and export writes.
 * Text is valid UTF-8 but untrusted, and NULL where unknown. Times are 0 where unknown. */
#pragma once

#include "store/record/ref_finder.h"
#include "store/util/arena.h"

enum {
    NO_TURN = -1,
    NO_CALL = -1,
    UNKNOWN = -1
};
/* Records of one kind that a session can hold. */
enum {
    RECORD_NUMBER_LIMIT = 1 << 24,
    CHECKPOINT_LIMIT = RECORD_NUMBER_LIMIT / 8
};

struct session {
    const char *id;
    const char *source; /* the agent that wrote it, also when it comes from the archive or another device */
    const char *agent_name, *agent_description, *provider;
    const char *client, *model; /* as a tool that records other agents names them; usage has the models that ran */
    const char *device;         /* NULL for this one */
    const char *parent_id, *forked_from;
    const char *handed_off_from; /* the session whose brief it began on (handoff_mark.h) */
    const char *cwd, *git_root, *repository, *branch, *host_type;
    const char *last_cwd;        /* where it moved to since, as by /cd; NULL if it is still in `cwd` */
    const char *visited_folders; /* see visited_folders.h */
    const char *name;            /* the user's name for it */
    const char *generated_title; /* the client's */
    const char *summary;
    const char *logged_costs; /* see logged_cost.h */
    int64_t created_ms, updated_ms;
    bool unlisted;           /* a client's internal errand: in the tables, but in no list without --all */
    bool archived;           /* its log is gone */
    bool repository_guessed; /* neither its client nor git said so; to an exclusion it is unknown */

    /* Worked out by the index. */
    int64_t key; /* its row there; another after a rebuild */
    const char *title;
    int turn_count;
    bool starred;
};

enum turn_outcome {
    TURN_OPEN, /* no reply closed it: still running, or killed */
    TURN_DONE,
    TURN_FAILED,
    TURN_ABORTED,
};

struct turn {
    int index;
    int64_t time_ms, end_ms;
    const char *prompt; /* NULL in a batch that continues a turn: `reply` is then what to append */
    const char *reply;
    int outcome; /* enum turn_outcome */
    const char *error;
};

enum call_kind {
    CALL_OTHER,
    CALL_SHELL,
    CALL_READ,
    CALL_EDIT,
    CALL_SEARCH,
    CALL_WEB,
    CALL_AGENT,
    CALL_PLAN, /* its subject is a checklist, one "[ ] item" or "[x] item" a line */
    CALL_ASK,  /* a question to the user */
    CALL_SKILL,
};

enum call_status {
    CALL_PENDING, /* no result was recorded */
    CALL_OK,
    CALL_FAILED,      /* also a non-zero exit */
    CALL_DENIED,      /* the user or a rule refused it */
    CALL_INTERRUPTED, /* it was stopped, and may have run in part */
};

struct call {
    int number; /* rises through the session */
    int turn;
    int64_t time_ms, end_ms;
    const char *id, *name;
    int kind;              /* enum call_kind */
    const char *subject;   /* the command, path, pattern, URL, task, question or skill */
    const char *arguments; /* JSON; long strings are cut, except at DETAIL_WHOLE */
    const char *agent;     /* the subagent that made the call, where that shares this log */
    bool by_user;          /* a !command */
    int status;            /* enum call_status */
    int exit_code;         /* 0 also where unknown */
    const char *output;    /* head and tail where it failed; all of it at DETAIL_WHOLE */
    int64_t output_size;
    const char *answer;         /* the user's words: in answer to its question, or on refusing it */
    int64_t reply_offset;       /* bytes of the turn's reply that came before it */
    int64_t offset, end_offset; /* of its first and last line in the log, or UNKNOWN */
};

/* The model's reasoning. */
struct thought {
    int number, turn;
    int next_call; /* it came before the call of this number */
    int64_t reply_offset;
    const char *text;
};

enum touch_kind {
    TOUCH_READ,
    TOUCH_EDIT,
    TOUCH_CREATE,
    TOUCH_DELETE,
};

/* One successful read or change of a file. */
struct touch {
    int turn, call;
    int64_t time_ms;
    const char *path, *tool;
    int kind;         /* enum touch_kind */
    const char *diff; /* lines that start with ' ', '-', '+' or "@@"; from DETAIL_EDITS up, never in the index */
    bool inferred;    /* from the text of a shell command, or from a commit that the call made */
};

/* The `tool` of a change that is known only from a commit. */
#define COMMIT_TOOL "git commit"

enum ref_type {
    REF_COMMIT,
    REF_PR,
    REF_ISSUE,
};

struct ref {
    int type; /* enum ref_type */
    const char *value, *url;
    int turn;
    int64_t time_ms;
    bool made;          /* the session created or merged it, and did not only look at it */
    const char *title;  /* a commit's subject, or the title of a pull request or issue, where the log has it */
    const char *branch; /* that git said a commit was made on */
    bool merged;        /* the log shows that this pull request is */
    int64_t merged_ms;  /* when, or else when the log first shows it */
};

enum checkpoint_section {
    SECTION_OVERVIEW,
    SECTION_HISTORY,
    SECTION_WORK_DONE,
    SECTION_TECHNICAL_DETAILS,
    SECTION_IMPORTANT_FILES,
    SECTION_NEXT_STEPS,
    SECTION_COUNT,
};

/* A compaction. A summary without sections is its overview. */
struct checkpoint {
    int number; /* from 1 */
    int turn;
    int64_t time_ms;
    const char *title;
    const char *sections[SECTION_COUNT];
};

enum usage_flag {
    USAGE_BILLED = 1 << 0,  /* nano_aiu is what the client was charged; zero is then a real zero */
    USAGE_PREMIUM = 1 << 1, /* premium_requests was recorded */
    USAGE_FAST = 1 << 2,
    USAGE_SUMMED = 1 << 3,   /* a total over requests, so it says nothing of the context's size */
    USAGE_PARTIAL = 1 << 4,  /* a floor: the client did not record all of it */
    USAGE_REPORTED = 1 << 5, /* the agent's own claim, not a measurement */
    USAGE_SUBAGENT = 1 << 6, /* spent by a subagent that shares this log */
    USAGE_COMPACTION = 1 << 7,
    USAGE_SIDE = 1 << 8, /* titles and other errands outside the conversation */
};

/* One request, or a total. A count is UNKNOWN where the client does not record it. */
struct usage {
    int number, turn;
    int64_t time_ms;
    const char *model; /* as the client spells it */
    int64_t requests;
    int64_t input; /* with cache reads and writes */
    int64_t cache_read, cache_write;
    int64_t cache_write_1h; /* part of cache_write */
    int64_t output;         /* with reasoning */
    int64_t web_searches;
    int64_t nano_aiu;
    double premium_requests;
    int flags; /* enum usage_flag */
};

enum mark_kind {
    MARK_TAG,
    MARK_NOTE,
    MARK_NAME,
    MARK_STAR,
    MARK_HIDDEN,
    MARK_BOUND,   /* value: a commit's hash. detail: a JSON object with message, committed_at, author_name,
                     author_email and changed_files (an array) */
    MARK_UNBOUND, /* value: the hash of a commit that the user says this session is not behind */
};

/* What a person attached to a session, in our journal or in another tool. */
struct mark {
    const char *session_id;
    int kind;          /* enum mark_kind */
    const char *value; /* "" for a star or hiding */
    const char *detail;
    int64_t time_ms;
};

/* A message that a fork may have copied. Of the sessions that claim it, the index lets one keep it. */
struct claim {
    uint64_t uid;
    int64_t time_ms;
};

/* The turns that began in this span of time were taken back by the user. */
struct rewind {
    int64_t from_ms, to_ms;
};

/* The first lines of a log, not counting blank ones. */
struct log_digest {
    int64_t lines;
    uint64_t hash;
};

/* What a history was read from, by which store/archive tells a new reading of the same log from a lesser copy. */
struct provenance {
    int64_t reader;        /* rises with the version of the code that read it; 0 where unknown */
    struct log_digest log; /* no lines unless the history is all that they say, and no more */
    uint64_t roles;        /* 1 << role for each of the unit's files */
    int64_t side_lines;    /* read from those beside the log */
    uint64_t earlier_part; /* its stamp, if one was joined in */
    const char *log_path;  /* only in a history that is fresh from its log */
    bool restored;         /* of an earlier part: the user wants its words in place of the log's */
};

/* How much of the tool calls a history holds. */
enum detail {
    DETAIL_INDEX,
    DETAIL_EDITS, /* with diffs */
    DETAIL_WHOLE, /* with whole arguments and output too */
};

/* A session's records, or a batch of them. In a batch, a call or usage replaces the earlier one of its number. */
struct history {
    struct arena arena;
    struct session session;
    LIST(struct turn) turns;
    LIST(struct call) calls;
    LIST(struct thought) thoughts;
    LIST(struct touch) touches;
    LIST(struct ref) refs;
    LIST(struct checkpoint) checkpoints;
    LIST(struct usage) usage;
    LIST(struct mark) marks;
    LIST(struct claim) claims;
    LIST(struct rewind) rewinds;
    struct provenance provenance;
    struct ref_finder ref_finder; /* history_add_ref's */
    bool rewound;                 /* in a batch: before it applies, earlier turns are cut back… */
    int kept_turns;               /* …to this many */
};

/* Names as the tables and the JSONL form spell them. Each list ends with NULL. */
extern const char *const TURN_OUTCOME_NAMES[], *const CALL_KIND_NAMES[], *const CALL_STATUS_NAMES[];
extern const char *const TOUCH_KIND_NAMES[], *const REF_TYPE_NAMES[], *const MARK_KIND_NAMES[];
extern const char *const SECTION_NAMES[];
int name_index(const char *const names[], const char *name); /* -1 if it is none of them */

/* Drops the turns from `kept` on with all that they did. What they spent stays, under no turn. */
void history_rewind(struct history *history, int kept);
/* Adds the ref, with its text copied, or fills in the one that it repeats. */
void history_add_ref(struct history *history, const struct ref *ref);
/* True if they name the same thing: a short hash is its long one. */
bool ref_is_same(const struct ref *a, const struct ref *b);
/* Enough of its start to tell it from others, and for PARENT:AGENT that of both. The arena owns it. */
const char *session_short_id(const char *id, struct arena *arena);
/* Its git root, else its folder, for running git there or reading the repository's files. NULL for a session from
 * another device or the archive, which also holds imported ones: anyone may have written those paths. */
const char *session_local_folder(const struct session *session);
void history_release(struct history *history);
