/* Copilot CLI 1.0.102: events.jsonl and workspace.yaml. */
#include "src/demo/log_format.h"

#include "store/util/text.h"

#include <math.h>
#include <string.h>

#define NANO_AIU_PER_CREDIT 1e9

static struct log_writer *owner_of(struct log_writer *log)
{
    while (log->parent)
        log = log->parent;
    return log;
}

/* `data` is a template for the members of the event's data. */
static void add_event(struct log_writer *log, const char *type, const char *data, ...)
{
    struct log_writer *owner = owner_of(log);
    struct buf *out = &owner->pending;
    log_json(log, out, "{'type':%s,'data':{", type);
    va_list args;
    va_start(args, data);
    log_json_list(log, out, data, args);
    va_end(args);
    if (log->parent)
        log_json(log, out, ",'parentToolCallId':%s},'agentId':%s", log->parent->call_id.text, log->start.id);
    else
        buf_putc(out, '}');
    struct short_text id = log_new_uuid(log);
    log_json(log, out, ",'id':%s,'timestamp':%t,'parentId':%s}\n", id.text, text_or(owner->line_id.text, NULL));
    owner->line_id = id;
}

static void begin(struct log_writer *log)
{
    const struct log_start *start = &log->start;
    log->path = arena_printf(&log->arena, "%s/.copilot/session-state/%s/events.jsonl", log->home, start->id);
    struct buf context = {0};
    log_json(log, &context, "'cwd':%s", start->cwd);
    if (start->branch || start->repository)
        log_json(log, &context, ",'gitRoot':%s,'branch':%s", start->cwd, start->branch);
    if (start->repository)
        log_json(log, &context, ",'repository':%s,'hostType':'github','repositoryHost':'github.com'",
                 start->repository);
    add_event(log, "session.start",
              "'sessionId':%s,'version':1,'producer':'copilot-agent','copilotVersion':'1.0.102','startTime':%t,"
              "'selectedModel':%s,'contextTier':null,'context':{%r},'alreadyInUse':false,'remoteSteerable':false",
              start->id, start->model, context.data);
    buf_release(&context);
    char *preamble = log_preamble(log);
    if (*preamble)
        add_event(log, "system.message", "'role':'system','content':%s", preamble);
    free(preamble);
}

/* A JSON string is a YAML scalar too. */
static void describe(struct log_writer *log)
{
    const struct log_start *start = &log->start;
    struct buf yaml = {0};
    log_json(log, &yaml, "id: %r\ncwd: %s\n", start->id, start->cwd);
    if (start->branch || start->repository)
        log_json(log, &yaml, "git_root: %s\n", start->cwd);
    if (start->repository)
        log_json(log, &yaml, "repository: %s\nhost_type: github\n", start->repository);
    if (start->branch)
        log_json(log, &yaml, "branch: %s\n", start->branch);
    if (start->title)
        log_json(log, &yaml, "name: %s\n", start->title);
    struct short_text created = time_iso(start->time_ms);
    buf_printf(&yaml, "user_named: %s\nclient_name: github/cli\ncreated_at: %s\nupdated_at: %s\n",
               start->title ? "true" : "false", created.text, created.text);
    log_append(log, arena_printf(&log->arena, "%s/.copilot/session-state/%s/workspace.yaml", log->home, start->id),
               &yaml);
    buf_release(&yaml);
}

static void prompt(struct log_writer *log, const char *text)
{
    char *sent = xformat("<current_datetime>%s</current_datetime>\n\n%s", time_iso(log->time_ms).text, text);
    add_event(log, "user.message",
              "'content':%s,'transformedContent':%s,'messageId':%s,'supportedNativeDocumentMimeTypes':[],"
              "'delivery':'idle','interactionId':%s,'turnId':'0'",
              text, sent, log_new_uuid(log).text, log->turn_id.text);
    free(sent);
}

static char *token_members(struct log_writer *log)
{
    const struct log_tokens *tokens = &log->request;
    struct buf out = {0};
    log_json(log, &out,
             "'model':%s,'modelDisplayName':%s,'inputTokens':%l,'outputTokens':%l,'cacheReadTokens':%l,"
             "'cacheWriteTokens':%l,'reasoningTokens':0,'duration':1000",
             log->start.model, log->start.model, tokens->input, tokens->output, tokens->cache_read,
             tokens->cache_write);
    if (tokens->credits > 0)
        log_json(log, &out, ",'copilotUsage':{'totalNanoAiu':%l}",
                 (int64_t)llround(tokens->credits * NANO_AIU_PER_CREDIT));
    else
        log_json(log, &out, ",'aiCreditsStatus':'unavailable'");
    return buf_detach(&out);
}

static void usage(struct log_writer *log)
{
    struct log_writer *owner = owner_of(log);
    owner->requests += log != owner;
    char *tokens = token_members(log);
    add_event(log, "assistant.turn_start", "'turnId':'0','interactionId':%s", log->turn_id.text);
    add_event(log, "session.usage_record",
              "'usage':{%r,'timeToFirstTokenMs':640.5,'initiator':'agent','interactionType':'conversation-agent',"
              "'isAuto':false,'maxPromptTokens':168000,'maxOutputTokens':32000,'transport':'http',"
              "'apiCallId':'chatcmpl-%r','apiEndpoint':'/chat/completions',"
              "'accounting':{'sourceSessionId':%s,'sequence':%l,'usageId':'chatcmpl-%r'}}",
              tokens, log->request_id.text, owner->start.id, owner->requests, log->request_id.text);
    free(tokens);
}

/* `more` is JSON for further members, with its leading comma. */
static void add_message(struct log_writer *log, const char *text, const char *requests, const char *more)
{
    add_event(log, "assistant.message",
              "'messageId':%s,'model':%s,'content':%s,'toolRequests':[%r],'interactionId':%s,'turnId':'0'%r",
              log_new_uuid(log).text, log->start.model, text, requests, log->turn_id.text, more);
}

static void reasoning(struct log_writer *log, const char *text)
{
    struct buf more = {0};
    log_json(log, &more, ",'reasoningText':%s", text);
    add_message(log, "", "", more.data);
    buf_release(&more);
}

static void say(struct log_writer *log, const char *text, bool closes_turn)
{
    add_message(log, text, "", "");
    if (closes_turn)
        add_event(log, "assistant.turn_end", "'turnId':'0'");
}

static void stop(struct log_writer *log, const char *error)
{
    if (error)
        add_event(log, "session.error", "'errorType':'query','message':%s", error);
    else
        add_event(log, "abort", "'reason':'user_initiated'");
}

static void start_tool(struct log_writer *log, const char *name, const struct buf *arguments)
{
    log->call_id = log_new_id(log, "call_");
    struct buf request = {0};
    log_json(log, &request, "{'toolCallId':%s,'name':%s,'arguments':{%r},'type':'function'}", log->call_id.text, name,
             arguments->data);
    add_message(log, "", request.data, "");
    buf_release(&request);
    add_event(log, "tool.execution_start", "'toolCallId':%s,'toolName':%s,'arguments':{%r},'turnId':'0','model':%s",
              log->call_id.text, name, arguments->data, log->start.model);
}

static void complete_tool(struct log_writer *log, const struct buf *outcome)
{
    add_event(log, "tool.execution_complete", "'toolCallId':%s,'model':%s,'interactionId':%s,'turnId':'0',%r",
              log->call_id.text, log->start.model, log->turn_id.text, outcome->data);
    add_event(log, "assistant.turn_end", "'turnId':'0'");
}

static void add_todos(struct log_writer *log, struct buf *out, const char *checklist)
{
    struct buf todos = {0};
    const char *line;
    for (size_t length; text_next_line(&checklist, &line, &length);)
        buf_printf(&todos, "- %.*s\n", (int)length, line);
    log_json(log, out, "'todos':%s", buf_text(&todos));
    buf_release(&todos);
}

static void add_outcome(struct log_writer *log, struct buf *out, const struct log_call *call)
{
    if (call->tool == TOOL_SHELL) {
        char *content = xformat("%s\n<shellId: 0 completed with exit code %d>", call->output, call->exit_code);
        log_json(log, out, "'shellExecution':{'exitCode':%d},'success':true,'result':{'content':%s}", call->exit_code,
                 content);
        free(content);
    } else if (call->exit_code) {
        log_json(log, out, "'success':false,'error':{'message':%s,'code':'failure'}", call->output);
    } else if (call->after) {
        char *lines = log_hunk(call);
        char *diff = xformat("\ndiff --git a%s b%s\n--- a%s\n+++ b%s\n%s", call->subject, call->subject,
                             call->before ? call->subject : "/dev/null", call->subject, lines);
        log_json(log, out,
                 "'fileEdits':[{'path':%s,'kind':%s}],'success':true,'result':{'content':%s,'detailedContent':%s}",
                 call->subject, call->before ? "edit" : "create", call->output, diff);
        free(diff);
        free(lines);
    } else {
        log_json(log, out, "'success':true,'result':{'content':%s}", call->output);
    }
}

static void add_call(struct log_writer *log, const struct log_call *call)
{
    static const char *const TOOLS[][2] = {
        [TOOL_SHELL] = {"bash", "command"},     [TOOL_READ] = {"view", "path"},
        [TOOL_SEARCH] = {"grep", "pattern"},    [TOOL_SKILL] = {"skill", "skill"},
        [TOOL_EDIT] = {"edit", "path"},         [TOOL_CREATE] = {"create", "path"},
        [TOOL_PLAN] = {"update_todo", "todos"}, [TOOL_QUESTION] = {"ask_user", "question"},
    };
    struct buf json = {0};
    if (call->tool == TOOL_PLAN)
        add_todos(log, &json, call->subject);
    else
        log_json(log, &json, "%s:%s", TOOLS[call->tool][1], call->subject);
    if (call->tool == TOOL_EDIT)
        log_json(log, &json, ",'old_str':%s,'new_str':%s", call->before, call->after);
    if (call->tool == TOOL_CREATE)
        log_json(log, &json, ",'file_text':%s", call->after);
    start_tool(log, TOOLS[call->tool][0], &json);
    if (call->output) {
        buf_truncate(&json, 0);
        add_outcome(log, &json, call);
        complete_tool(log, &json);
    }
    buf_release(&json);
}

static void compaction(struct log_writer *log, const char *summary)
{
    char *tokens = token_members(log);
    char *content = strstr(summary, "<overview>") ? xstrdup(summary) : xformat("<overview>\n%s\n</overview>", summary);
    add_event(log, "session.compaction_start", "'model':%s,'trigger':'manual'", log->start.model);
    add_event(log, "session.compaction_complete",
              "'success':true,'outcome':'applied','preCompactionTokens':%l,'summaryContent':%s,"
              "'compactionTokensUsed':{'requestCount':1,%r},'trigger':'manual','checkpointNumber':%l",
              log->request.input, content, tokens, log->compactions);
    free(content);
    free(tokens);
}

static void switch_model(struct log_writer *log, const char *previous)
{
    add_event(log, "session.model_change", "'source':'model_command','newModel':%s,'previousModel':%s",
              log->start.model, previous);
}

static void subagent_begin(struct log_writer *subagent, const char *task)
{
    struct log_writer *parent = subagent->parent;
    const char *type = subagent->agent_type, *model = subagent->start.model;
    subagent->path = parent->path;
    struct buf arguments = {0};
    log_json(parent, &arguments, "'name':%s,'agent_type':%s,'description':%s,'prompt':%s,'model':%s", type, type, task,
             task, model);
    start_tool(parent, "task", &arguments);
    buf_release(&arguments);
    add_event(subagent, "subagent.started",
              "'toolCallId':%s,'agentName':%s,'agentDisplayName':%s,'agentDescription':%s,'model':%s,"
              "'executionMode':'sync'",
              parent->call_id.text, type, type, task, model);
    add_event(subagent, "user.message", "'content':%s,'source':'agent-%r','delivery':'idle'", task, parent->start.id);
}

static void subagent_end(struct log_writer *subagent, const char *report)
{
    struct log_writer *parent = subagent->parent;
    add_event(subagent, "subagent.completed", "'toolCallId':%s,'agentName':%s,'model':%s,'totalTokens':%l",
              parent->call_id.text, subagent->agent_type, subagent->start.model,
              subagent->total.input + subagent->total.output);
    struct buf outcome = {0};
    add_outcome(parent, &outcome, &(struct log_call){.tool = TOOL_SEARCH, .output = report});
    complete_tool(parent, &outcome);
    buf_release(&outcome);
}

const struct log_format COPILOT_LOG_FORMAT = {
    .default_model = "claude-sonnet-4.5",
    .begin = begin,
    .describe = describe,
    .prompt = prompt,
    .usage = usage,
    .reasoning = reasoning,
    .say = say,
    .stop = stop,
    .call = add_call,
    .compaction = compaction,
    .switch_model = switch_model,
    .subagent_begin = subagent_begin,
    .subagent_end = subagent_end,
    .subagents_share_log = true,
};
