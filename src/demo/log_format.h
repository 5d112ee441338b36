/* Between log_writer.c and the file for each client. */
#pragma once

#include "src/demo/log_writer.h"
#include "store/record/history.h"
#include "store/util/timestamp.h"

enum log_tool {
    TOOL_SHELL,
    TOOL_READ,
    TOOL_SEARCH,
    TOOL_SKILL,
    TOOL_EDIT,
    TOOL_CREATE,
    TOOL_PLAN,
    TOOL_QUESTION,
};

struct log_call {
    enum log_tool tool;
    const char *subject; /* the command, absolute path, pattern, skill, checklist or question */
    const char *before, *after;
    const char *output; /* NULL: it has not returned */
    int exit_code;      /* of any tool: not 0 where it failed */
    int lines_above;    /* of an edit, in its file */
};

struct log_writer {
    const struct log_format *format;
    struct log_writer *parent;
    struct arena arena;
    const char *home, *path;
    struct log_start start;   /* with every default filled in; `model` is the present one */
    const char *agent_type;   /* of a subagent */
    struct buf pending;       /* what the next flush appends */
    struct buf quoted;        /* scratch */
    struct error failure;     /* the first */
    int64_t time_ms, turn_ms; /* now, and when the turn began */
    uint64_t random;
    int64_t lines, requests, compactions;
    struct short_text line_id, turn_id, request_id, call_id;
    struct log_tokens request, turn_total, total;
    bool in_request; /* what the model says next belongs to `request` */
};

struct log_format {
    const char *default_model;
    void (*begin)(struct log_writer *log);    /* sets `path` */
    void (*describe)(struct log_writer *log); /* writes the files beside the log, at the first flush; may be NULL */
    void (*prompt)(struct log_writer *log, const char *text);
    void (*usage)(struct log_writer *log);
    void (*reasoning)(struct log_writer *log, const char *text);
    void (*say)(struct log_writer *log, const char *text, bool closes_turn);
    void (*stop)(struct log_writer *log, const char *error); /* NULL: by the user */
    void (*call)(struct log_writer *log, const struct log_call *call);
    void (*compaction)(struct log_writer *log, const char *summary);
    void (*switch_model)(struct log_writer *log, const char *previous); /* may be NULL */
    void (*subagent_begin)(struct log_writer *subagent, const char *task);
    void (*subagent_end)(struct log_writer *subagent, const char *report);
    bool subagents_share_log;
};

extern const struct log_format COPILOT_LOG_FORMAT, CLAUDE_LOG_FORMAT, CODEX_LOG_FORMAT;

/* Adds JSON from a template in which ' stands for ". %s is a string, which it quotes (NULL is null), %r is text as it
 * is, %d an int, %l an int64_t and %t the time, which takes no argument. */
void log_json(struct log_writer *log, struct buf *out, const char *template, ...);
void log_json_list(struct log_writer *log, struct buf *out, const char *template, va_list args);

struct short_text log_new_uuid(struct log_writer *log);
struct short_text log_new_id(struct log_writer *log, const char *prefix);
/* Filler of `preamble_bytes`, for the caller to free. */
char *log_preamble(const struct log_writer *log);
/* The lines of an edit or a new file, each after its ' ', '-' or '+'. For the caller to free. */
char *log_diff(const struct log_call *call);
/* The same under its "@@" line. */
char *log_hunk(const struct log_call *call);
/* Adds a checklist as a JSON array of objects, with each item's text under `key`. */
void log_add_checklist(struct log_writer *log, struct buf *out, const char *checklist, const char *key);
/* Appends to a file, making its folders. A failure sticks. */
void log_append(struct log_writer *log, const char *path, const struct buf *bytes);
