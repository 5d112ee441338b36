/* A report is one file in reports/ and one row in report_table.c. Its command, options, help, manual, completions, MCP
 * tool and MCP prompt all follow from its `struct report`. */
#pragma once

#include "store/ops/answer.h"
#include "store/ops/parameter.h"
#include "store/query/filter.h"
#include "store/query/query.h"

struct argument {
    const char *name, *value; /* a flag's value is "" */
};

/* One use of a report. The front end has checked choices and counts against the report's parameters. */
struct question {
    struct query *query; /* on a fresh index */
    struct filter filter;
    int64_t now_ms;
    /* An agent reads Markdown of bounded length, and passes turns by their index from 0. People count from 1. */
    bool by_agent;
    LIST(struct argument) arguments;
};

/* NULL for one that was not given. */
const char *question_argument(const struct question *question, const char *name);
/* What the asker calls a session's first turn: 0 or 1. */
int question_first_turn(const struct question *question);
/* Of a PARAMETER_COUNT. */
int64_t question_count(const struct question *question, const char *name, int64_t absent);

enum report_flag {
    REPORT_TAKES_FILTERS = 1 << 0,
    REPORT_HAS_JSON = 1 << 1,
    REPORT_HAS_CSV = 1 << 2,
    REPORT_USES_GH = 1 << 3,       /* so MCP does not call it closed to the world */
    REPORT_TAKES_PATHS = 1 << 4,   /* of the user's own files, so --demo does not move into the demo's repository */
    REPORT_SKIPS_REFRESH = 1 << 5, /* its command takes the index as it is */
};

struct report {
    const char *name;     /* of its command; a tool has _ for - */
    const char *operands; /* for the usage line: "ID [FILE]"; may be NULL */
    int fewest_operands;
    const char *summary;                /* one line, without a full stop */
    const char *details;                /* more for --help and the manual page; may be NULL */
    const struct parameter *parameters; /* may be NULL */
    unsigned flags;

    /* With a description, it is an MCP tool. */
    struct {
        const char *title, *description;
    } tool;
    /* With a request, in the user's voice, it is an MCP prompt: the request, and then the report. */
    struct {
        const char *title, *description, *request;
    } prompt;

    bool (*answer)(const struct question *question, struct answer *answer, struct error *err);
};

/* In the order of the help. Ends with NULL. */
extern const struct report *const REPORTS[];

/* Has the report answer from one state of the index, whatever another daybook does to it meanwhile. */
bool report_ask(const struct report *report, const struct question *question, struct answer *answer, struct error *err);
