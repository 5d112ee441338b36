/* Tips, cost tips and proposed instructions, worked out from history by fixed rules. See docs/tips.md. */
#pragma once

#include "store/query/filter.h"
#include "store/query/query.h"

enum advice_topic {
    ADVICE_TIPS,
    ADVICE_COST,
    ADVICE_IMPROVE,
    ADVICE_TOPIC_COUNT,
};

enum {
    ADVICE_ALL_TIME = -1
};

struct advice_request {
    enum advice_topic topic;
    struct filter filter; /* cost tips take its most used agent */
    int64_t now_ms;
    bool turns_from_zero; /* in its text, as agents pass them */
    int days;             /* the window where the filter has no start; 0 is advice_usual_days() */
    const char *folder;   /* improve: the current repository, unless the filter names one; NULL is our own folder */
    bool any_repository;  /* improve: where that has no history, take the one last worked in */
};

struct evidence {
    const char *session_id, *session_title;
    int turn;
    int64_t time_ms;
    const char *quote;    /* on one line */
    int64_t tokens_saved; /* by this case alone, as below */
    double usd_saved;
};

/* Its text is plain, not Markdown, and holds pieces of history. */
struct advice {
    const char *kind;    /* the detector's name */
    int number;          /* from 1. Those of improve have gaps where lines were written */
    const char *title;   /* improve: the proposed line */
    const char *finding; /* what history shows */
    const char *action;  /* what to do about it; NULL for improve */
    LIST(struct evidence) evidence;
    size_t occurrences;                /* of which `evidence` holds the first few */
    int64_t tokens_saved;              /* or UNKNOWN */
    double usd_saved;                  /* or NaN */
    const char *file_path, *file_text; /* a file that it suggests creating, or NULL */
    const char *const *files;          /* improve: those that the line would go into, up to a NULL */
};

struct advice_report {
    struct arena arena;
    enum advice_topic topic;
    int first_turn;      /* what its text calls a session's first turn */
    const char *title;   /* "Cost tips for Claude Code" */
    const char *scope;   /* "12 sessions in the last 30 days" */
    const char *subject; /* the source of cost tips or the repository of improve; NULL if there is none */
    LIST(struct advice) items;
    const char *shortfall; /* why there are few items or none, else NULL */
    struct strings notes;  /* how to read it */
    const char *left_out;  /* the agents that cost tips do not cover, or NULL */

    /* Improve. */
    const char *root;        /* of the repository; NULL if it is not on this machine */
    struct strings files;    /* that any of its lines would go into, relative to `root` */
    const char *usual_file;  /* the first that its agents load, or would */
    struct strings commands; /* the lines that a new file starts with */
    struct numbers written;  /* the numbers of proposals that were written earlier */
};

int advice_usual_days(enum advice_topic topic);
/* Release `out` even after a failure. It does not depend on the query afterwards. */
bool advice_build(struct query *query, const struct advice_request *request, struct advice_report *out,
                  struct error *err);
void advice_report_release(struct advice_report *report);

void advice_add_markdown(struct buf *out, const struct advice_report *report);
/* "1.9M tokens, $1.10", or "" for advice without a saving. */
void advice_add_saving(struct buf *out, int64_t tokens, double usd);
