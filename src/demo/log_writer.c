#include "src/demo/log_format.h"

#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/path.h"
#include "store/util/text.h"

static const struct log_format *const FORMATS[] = {
    [LOG_COPILOT] = &COPILOT_LOG_FORMAT,
    [LOG_CLAUDE] = &CLAUDE_LOG_FORMAT,
    [LOG_CODEX] = &CODEX_LOG_FORMAT,
};

static struct log_writer *writer_new(const char *home, const struct log_start *start, uint64_t seed)
{
    struct log_writer *log = xcalloc(1, sizeof *log);
    struct arena *arena = &log->arena;
    log->format = FORMATS[start->client];
    log->home = arena_strdup(arena, home);
    log->time_ms = start->time_ms ? start->time_ms : time_now();
    log->random = hash_mix(hash_mix(seed, start->client), (uint64_t)log->time_ms);
    const char *seeds[] = {start->id, start->cwd, start->branch, start->title};
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        log->random = hash_mix(log->random, hash_text(seeds[i]));
    log->start = (struct log_start){
        .client = start->client,
        .id = arena_strdup(arena, text_or(start->id, log_new_uuid(log).text)),
        .cwd = arena_strdup(arena, start->cwd),
        .repository = arena_strdup(arena, start->repository),
        .branch = arena_strdup(arena, start->branch),
        .model = arena_strdup(arena, text_or(start->model, log->format->default_model)),
        .title = arena_strdup(arena, start->title),
        .time_ms = log->time_ms,
        .preamble_bytes = start->preamble_bytes,
    };
    return log;
}

static void writer_free(struct log_writer *log)
{
    buf_release(&log->pending);
    buf_release(&log->quoted);
    arena_release(&log->arena);
    free(log);
}

struct log_writer *log_begin(const char *home, const struct log_start *start)
{
    struct log_writer *log = writer_new(home, start, 0);
    log->format->begin(log);
    return log;
}

bool log_flush(struct log_writer *log, struct error *err)
{
    if (log->format->describe && !file_exists(log->path))
        log->format->describe(log);
    log_append(log, log->path, &log->pending);
    buf_truncate(&log->pending, 0);
    return !log->failure.kind || error_set(err, log->failure.kind, "%s", log->failure.message);
}

bool log_end(struct log_writer *log, struct error *err)
{
    bool ok = log_flush(log, err);
    writer_free(log);
    return ok;
}

const char *log_id(const struct log_writer *log)
{
    return log->start.id;
}

const char *log_path(const struct log_writer *log)
{
    return log->path;
}

int64_t log_time(const struct log_writer *log)
{
    return log->time_ms;
}

void log_set_time(struct log_writer *log, int64_t time_ms)
{
    log->time_ms = time_ms;
}

void log_wait(struct log_writer *log, int64_t ms)
{
    log->time_ms += ms;
}

static void end_step(struct log_writer *log, bool ends_request)
{
    log->in_request &= !ends_request;
    log_wait(log, SECOND_MS);
}

static void begin_turn(struct log_writer *log)
{
    log->turn_id = log_new_uuid(log);
    log->turn_ms = log->time_ms;
    log->turn_total = (struct log_tokens){0};
}

void log_prompt(struct log_writer *log, const char *text)
{
    begin_turn(log);
    log->format->prompt(log, text);
    end_step(log, true);
}

static void add_tokens(struct log_tokens *total, const struct log_tokens *more)
{
    total->input += more->input;
    total->cache_read += more->cache_read;
    total->cache_write += more->cache_write;
    total->output += more->output;
}

static void begin_request(struct log_writer *log, const struct log_tokens *tokens)
{
    log->request = *tokens;
    log->request_id = log_new_id(log, "");
    log->requests++;
    log->in_request = true;
    add_tokens(&log->turn_total, tokens);
    add_tokens(&log->total, tokens);
}

void log_usage(struct log_writer *log, struct log_tokens tokens)
{
    begin_request(log, &tokens);
    log->format->usage(log);
    end_step(log, false);
}

void log_reasoning(struct log_writer *log, const char *text)
{
    log->format->reasoning(log, text);
    end_step(log, false);
}

void log_remark(struct log_writer *log, const char *text)
{
    log->format->say(log, text, false);
    end_step(log, false);
}

void log_reply(struct log_writer *log, const char *text)
{
    log->format->say(log, text, true);
    end_step(log, true);
}

void log_error(struct log_writer *log, const char *message)
{
    log->format->stop(log, message);
    end_step(log, true);
}

void log_abort(struct log_writer *log)
{
    log_error(log, NULL);
}

static void add_call(struct log_writer *log, struct log_call call)
{
    bool takes_path = call.tool == TOOL_READ || call.tool == TOOL_EDIT || call.tool == TOOL_CREATE;
    char *path = takes_path ? path_resolve(log->start.cwd, call.subject) : NULL;
    call.subject = text_or(path, call.subject);
    if (!call.output && call.tool != TOOL_QUESTION)
        call.output = "";
    log->format->call(log, &call);
    free(path);
    end_step(log, true);
}

void log_shell(struct log_writer *log, const char *command, const char *output, int exit_code)
{
    add_call(log, (struct log_call){.tool = TOOL_SHELL, .subject = command, .output = output, .exit_code = exit_code});
}

void log_open_shell(struct log_writer *log, const char *command)
{
    log->format->call(log, &(struct log_call){.tool = TOOL_SHELL, .subject = command});
    end_step(log, true);
}

void log_read(struct log_writer *log, const char *path, const char *content)
{
    add_call(log, (struct log_call){.tool = TOOL_READ, .subject = path, .output = content});
}

void log_search(struct log_writer *log, const char *pattern, const char *output)
{
    add_call(log, (struct log_call){.tool = TOOL_SEARCH, .subject = pattern, .output = output});
}

void log_skill(struct log_writer *log, const char *name)
{
    add_call(log, (struct log_call){.tool = TOOL_SKILL, .subject = name, .output = "The skill is loaded."});
}

void log_edit(struct log_writer *log, const char *path, const char *before, const char *after)
{
    log_edit_at(log, path, 1, before, after);
}

void log_edit_at(struct log_writer *log, const char *path, int line, const char *before, const char *after)
{
    add_call(log, (struct log_call){TOOL_EDIT, path, before, after, "The file is updated.", .lines_above = line - 1});
}

void log_failed_edit(struct log_writer *log, const char *path, const char *before, const char *after)
{
    add_call(log, (struct log_call){TOOL_EDIT, path, before, after, "No match found", .exit_code = 1});
}

void log_create(struct log_writer *log, const char *path, const char *content)
{
    add_call(log, (struct log_call){TOOL_CREATE, path, NULL, content, .output = "The file is created."});
}

void log_plan(struct log_writer *log, const char *checklist)
{
    add_call(log, (struct log_call){.tool = TOOL_PLAN, .subject = checklist, .output = "Plan updated"});
}

void log_question(struct log_writer *log, const char *question, const char *answer)
{
    add_call(log, (struct log_call){.tool = TOOL_QUESTION, .subject = question, .output = answer});
}

void log_compaction(struct log_writer *log, const char *summary, struct log_tokens tokens)
{
    begin_request(log, &tokens);
    log->compactions++;
    log->format->compaction(log, summary);
    end_step(log, true);
}

void log_switch_model(struct log_writer *log, const char *model)
{
    const char *previous = log->start.model;
    log->start.model = arena_strdup(&log->arena, model);
    if (log->format->switch_model)
        log->format->switch_model(log, previous);
    end_step(log, true);
}

struct log_writer *log_subagent_begin(struct log_writer *parent, const char *type, const char *task, const char *model)
{
    struct log_start start = parent->start;
    start.id = start.title = NULL;
    start.model = text_or(model, start.model);
    start.time_ms = parent->time_ms;
    struct log_writer *subagent = writer_new(parent->home, &start, parent->random);
    subagent->parent = parent;
    subagent->agent_type = arena_strdup(&subagent->arena, type);
    begin_turn(subagent);
    subagent->format->subagent_begin(subagent, task);
    end_step(subagent, true);
    return subagent;
}

void log_subagent_end(struct log_writer *subagent, const char *report)
{
    struct log_writer *parent = subagent->parent;
    log_reply(subagent, report);
    parent->time_ms = subagent->time_ms;
    if (!parent->format->subagents_share_log)
        log_append(parent, subagent->path, &subagent->pending);
    parent->format->subagent_end(subagent, report);
    writer_free(subagent);
    end_step(parent, true);
}
