/* Writes one made-up session as its client would, for the demo, the benchmark and tests.
 *
 *     struct log_writer *log = log_begin(home, &(struct log_start){.client = LOG_CODEX, .cwd = "/src/shop"});
 *     log_prompt(log, "Run the tests");
 *     log_usage(log, (struct log_tokens){.input = 9000, .cache_read = 8000, .output = 40});
 *     log_shell(log, "npm test", "1 failing", 1);
 *     log_reply(log, "One test fails.");
 *     bool ok = log_end(log, err);
 *
 * A prompt is stamped with the clock as it stands, and every step then moves it on by a second. Relative paths are
 * below `cwd`. Commits and pull requests are shell commands with their usual output. The same calls give the same
 * bytes. */
#pragma once

#include "store/util/error.h"

enum log_client {
    LOG_COPILOT,
    LOG_CLAUDE,
    LOG_CODEX,
};

/* Only `cwd` is required. The text is copied. */
struct log_start {
    enum log_client client;
    const char *id; /* NULL: a UUID made from the other fields */
    const char *cwd;
    const char *repository; /* owner/name on GitHub. Claude Code records none, but for a pull request */
    const char *branch;
    const char *model;     /* NULL: one that the price table knows */
    const char *title;     /* the client's title; for Copilot CLI, which makes none, the user's name for it */
    int64_t time_ms;       /* 0: now */
    size_t preamble_bytes; /* of a system prompt, which fills some 25 KB of a real log */
};

/* One model request. */
struct log_tokens {
    int64_t input; /* with cache reads and writes */
    int64_t cache_read, cache_write, output;
    double credits; /* what Copilot billed, at a cent each; 0 records no charge */
};

struct log_writer;

NEVER_NULL struct log_writer *log_begin(const char *home, const struct log_start *start);
/* Appends what is pending. Nothing is on disk before the first flush, and the log can go on after each. */
bool log_flush(struct log_writer *log, struct error *err);
/* Flushes and frees it. */
bool log_end(struct log_writer *log, struct error *err);
/* These live as long as the writer. */
const char *log_id(const struct log_writer *log);
const char *log_path(const struct log_writer *log);

int64_t log_time(const struct log_writer *log);
void log_set_time(struct log_writer *log, int64_t time_ms);
void log_wait(struct log_writer *log, int64_t ms);

void log_prompt(struct log_writer *log, const char *text);
/* Call it before what the request answered with. */
void log_usage(struct log_writer *log, struct log_tokens tokens);
void log_reasoning(struct log_writer *log, const char *text);
/* Text on the way, after which the turn goes on. */
void log_remark(struct log_writer *log, const char *text);
/* Each of these three closes the turn. */
void log_reply(struct log_writer *log, const char *text);
void log_error(struct log_writer *log, const char *message);
void log_abort(struct log_writer *log);

void log_shell(struct log_writer *log, const char *command, const char *output, int exit_code);
/* One that has not returned. */
void log_open_shell(struct log_writer *log, const char *command);
/* Codex reads and searches through its shell, and reads a skill's file. */
void log_read(struct log_writer *log, const char *path, const char *content);
void log_search(struct log_writer *log, const char *pattern, const char *output);
void log_skill(struct log_writer *log, const char *name);
/* Replaces whole lines. Those that `before` and `after` share at either end are context. */
void log_edit(struct log_writer *log, const char *path, const char *before, const char *after);
/* The same, where `before` starts at this line of the file and not at the first. */
void log_edit_at(struct log_writer *log, const char *path, int line, const char *before, const char *after);
/* An edit whose `before` was not in the file. */
void log_failed_edit(struct log_writer *log, const char *path, const char *before, const char *after);
void log_create(struct log_writer *log, const char *path, const char *content);
/* One "[ ] item" or "[x] item" a line. */
void log_plan(struct log_writer *log, const char *checklist);
/* With `answer` NULL it is still waiting. */
void log_question(struct log_writer *log, const char *question, const char *answer);

/* `tokens` is the request that wrote the summary, which Claude Code does not record. */
void log_compaction(struct log_writer *log, const char *summary, struct log_tokens tokens);
void log_switch_model(struct log_writer *log, const char *model);

/* A writer for the subagent's steps. Leave the parent alone until log_subagent_end, which frees the subagent's.
 * `model` may be NULL. */
NEVER_NULL struct log_writer *log_subagent_begin(struct log_writer *parent, const char *type, const char *task,
                                                 const char *model);
void log_subagent_end(struct log_writer *subagent, const char *report);
