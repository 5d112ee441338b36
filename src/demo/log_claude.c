/* Claude Code 2.1: one file for the session, and one for each subagent. */
#include "src/demo/log_format.h"

#include "store/util/json.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

static const char *session_id(const struct log_writer *log)
{
    return log->parent ? session_id(log->parent) : log->start.id;
}

/* `members` is a template for those that not every line of the conversation has. */
static void add_line(struct log_writer *log, const char *members, ...)
{
    struct buf *out = &log->pending;
    log_json(log, out, "{'parentUuid':%s,'isSidechain':%r,", text_or(log->line_id.text, NULL),
             log->parent ? "true" : "false");
    if (log->parent)
        log_json(log, out, "'agentId':%s,", log->start.id);
    va_list args;
    va_start(args, members);
    log_json_list(log, out, members, args);
    va_end(args);
    log->line_id = log_new_uuid(log);
    log_json(log, out,
             ",'uuid':%s,'timestamp':%t,'userType':'external','entrypoint':'cli','cwd':%s,'sessionId':%s,"
             "'version':'2.1.358','gitBranch':%s}\n",
             log->line_id.text, log->start.cwd, session_id(log), text_or(log->start.branch, "HEAD"));
}

/* The session's path without its extension. */
static const char *session_stem(struct log_writer *log)
{
    char *folder = arena_strdup(&log->arena, log->start.cwd);
    for (char *at = folder; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '-';
    return arena_printf(&log->arena, "%s/.claude/projects/%s/%s", log->home, folder, session_id(log));
}

static void begin(struct log_writer *log)
{
    const char *id = log->start.id;
    log->path = arena_printf(&log->arena, "%s.jsonl", session_stem(log));
    log_json(log, &log->pending, "{'type':'mode','mode':'normal','sessionId':%s}\n", id);
    char *preamble = log_preamble(log);
    if (*preamble)
        log_json(log, &log->pending,
                 "{'type':'api-request-shape','sessionId':%s,'timestamp':%t,'version':'2.1.358',"
                 "'shape':{'system':[{'type':'text','text':%s}],'tools':[]}}\n",
                 id, preamble);
    free(preamble);
    if (log->start.title)
        log_json(log, &log->pending, "{'type':'ai-title','aiTitle':%s,'sessionId':%s}\n", log->start.title, id);
}

static void prompt(struct log_writer *log, const char *text)
{
    add_line(log,
             "'promptId':%s,'type':'user','message':{'role':'user','content':%s},'permissionMode':'acceptEdits',"
             "'origin':{'kind':'human'},'promptSource':'typed','turnOrigin':'human'",
             log->turn_id.text, text);
}

/* Each block of a response is a line, and each line repeats the usage. */
static void add_block(struct log_writer *log, const char *stop_reason, const char *block, ...)
{
    struct buf message = {0};
    struct short_text id = log->in_request ? log->request_id : log_new_id(log, "");
    log_json(log, &message, "'id':'msg_%r','type':'message','role':'assistant','model':%s,'content':[", id.text,
             log->start.model);
    va_list args;
    va_start(args, block);
    log_json_list(log, &message, block, args);
    va_end(args);
    log_json(log, &message, "],'stop_reason':%s,'stop_sequence':null", stop_reason);
    const struct log_tokens *tokens = &log->request;
    if (log->in_request)
        log_json(log, &message,
                 ",'usage':{'input_tokens':%l,'cache_creation_input_tokens':%l,'cache_read_input_tokens':%l,"
                 "'output_tokens':%l,'server_tool_use':{'web_search_requests':0,'web_fetch_requests':0},"
                 "'service_tier':'standard','cache_creation':{'ephemeral_1h_input_tokens':0,"
                 "'ephemeral_5m_input_tokens':%l},'inference_geo':'','iterations':[],'speed':'standard'}",
                 tokens->input - tokens->cache_read - tokens->cache_write, tokens->cache_write, tokens->cache_read,
                 tokens->output, tokens->cache_write);
    add_line(log, "'message':{%r},'requestId':'req_%r','requestedModel':%s,'type':'assistant','madeBy':'model'",
             message.data, id.text, log->start.model);
    buf_release(&message);
}

static void reasoning(struct log_writer *log, const char *text)
{
    add_block(log, NULL, "{'type':'thinking','thinking':%s,'signature':%s}", text, log_new_id(log, "sig").text);
}

/* Usage has no line of its own, so it rides on thinking that was left out. */
static void usage(struct log_writer *log)
{
    reasoning(log, "");
}

static void say(struct log_writer *log, const char *text, bool closes_turn)
{
    add_block(log, closes_turn ? "end_turn" : "tool_use", "{'type':'text','text':%s}", text);
    if (closes_turn && !log->parent)
        add_line(log, "'type':'system','subtype':'turn_duration','durationMs':%l,'isMeta':false",
                 log->time_ms - log->turn_ms);
}

static void stop(struct log_writer *log, const char *error)
{
    if (error)
        add_line(log,
                 "'type':'assistant','message':{'id':%s,'model':'<synthetic>','role':'assistant','type':'message',"
                 "'stop_reason':'stop_sequence','usage':{'input_tokens':0,'output_tokens':0},"
                 "'content':[{'type':'text','text':%s}]},'error':'unknown','isApiErrorMessage':true",
                 log_new_uuid(log).text, error);
    else
        add_line(log,
                 "'type':'user','message':{'role':'user','content':[{'type':'text',"
                 "'text':'[Request interrupted by user]'}]},'rowSource':'harness'");
}

static void use_tool(struct log_writer *log, const char *name, const struct buf *input)
{
    log->call_id = log_new_id(log, "toolu_");
    add_block(log, "tool_use", "{'type':'tool_use','id':%s,'name':%s,'input':{%r}}", log->call_id.text, name,
              input->data);
}

static void add_result(struct log_writer *log, const char *content, bool failed, const struct buf *details)
{
    add_line(log,
             "'promptId':%s,'type':'user','message':{'role':'user','content':[{'tool_use_id':%s,'type':'tool_result',"
             "'content':%s,'is_error':%r}]},'toolUseResult':%r,'sourceToolAssistantUUID':%s",
             log->turn_id.text, log->call_id.text, content, failed ? "true" : "false", details->data,
             log->line_id.text);
}

static void add_failure(struct log_writer *log, const struct log_call *call)
{
    char *content = call->tool == TOOL_SHELL ? xformat("Exit code %d\n%s", call->exit_code, call->output)
                                             : xformat("<tool_use_error>%s</tool_use_error>", call->output);
    struct buf details = {0};
    json_put_text(&details, NULL, content);
    add_result(log, content, true, &details);
    buf_release(&details);
    free(content);
}

static void add_patch(struct log_writer *log, struct buf *out, const struct log_call *call)
{
    char *diff = log_diff(call);
    int old_lines = 0, new_lines = 0;
    log_json(log, out, "{'filePath':%s,'oldString':%s,'newString':%s,'structuredPatch':[{'lines':[", call->subject,
             call->before, call->after);
    const char *rest = diff, *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        json_put_bytes(out, NULL, line, length);
        old_lines += *line != '+';
        new_lines += *line != '-';
    }
    log_json(log, out, "],'oldStart':%d,'oldLines':%d,'newStart':%d,'newLines':%d}],'userModified':false}",
             call->lines_above + 1, old_lines, call->lines_above + 1, new_lines);
    free(diff);
}

static void add_success(struct log_writer *log, const struct log_call *call)
{
    struct buf details = {0};
    if (call->tool == TOOL_SHELL)
        log_json(log, &details, "{'stdout':%s,'stderr':'','interrupted':false,'isImage':false}", call->output);
    else if (call->tool == TOOL_READ)
        log_json(log, &details, "{'type':'text','file':{'filePath':%s,'content':%s,'startLine':1}}", call->subject,
                 call->output);
    else if (call->tool == TOOL_CREATE)
        log_json(log, &details, "{'type':'create','filePath':%s,'content':%s,'structuredPatch':[],'originalFile':null}",
                 call->subject, call->after);
    else if (call->tool == TOOL_EDIT)
        add_patch(log, &details, call);
    else
        buf_puts(&details, "{}");
    add_result(log, call->output, false, &details);
    buf_release(&details);
}

static void link_pull_request(struct log_writer *log, const struct log_call *call)
{
    const char *url = strstr(call->output, "https://"), *number = url ? strstr(url, "/pull/") : NULL;
    if (!number || !strstr(call->subject, "gh pr create"))
        return;
    char *link = xstrndup(url, strcspn(url, " \n"));
    log_json(log, &log->pending,
             "{'type':'pr-link','sessionId':%s,'prNumber':%l,'prUrl':%s,'prRepository':%s,'timestamp':%t}\n",
             session_id(log), (int64_t)strtol(number + strlen("/pull/"), NULL, 10), link, log->start.repository);
    free(link);
}

static void add_call(struct log_writer *log, const struct log_call *call)
{
    static const char *const TOOLS[][2] = {
        [TOOL_SHELL] = {"Bash", "'command':%s"},
        [TOOL_READ] = {"Read", "'file_path':%s"},
        [TOOL_SEARCH] = {"Grep", "'pattern':%s"},
        [TOOL_SKILL] = {"Skill", "'skill':%s"},
        [TOOL_EDIT] = {"Edit", "'file_path':%s,'new_string':%s,'old_string':%s,'replace_all':false"},
        [TOOL_CREATE] = {"Write", "'file_path':%s,'content':%s"},
        [TOOL_PLAN] = {"TodoWrite", "'todos':"},
        [TOOL_QUESTION] = {"AskUserQuestion", "'questions':[{'question':%s,'options':[],'multiSelect':false}]"},
    };
    struct buf input = {0};
    log_json(log, &input, TOOLS[call->tool][1], call->subject, call->after, call->before);
    if (call->tool == TOOL_PLAN)
        log_add_checklist(log, &input, call->subject, "content");
    use_tool(log, TOOLS[call->tool][0], &input);
    buf_release(&input);
    if (call->exit_code) {
        add_failure(log, call);
    } else if (call->output) {
        add_success(log, call);
        link_pull_request(log, call);
    }
}

static void compaction(struct log_writer *log, const char *summary)
{
    struct short_text last = log->line_id;
    log->line_id = (struct short_text){0};
    add_line(log,
             "'logicalParentUuid':%s,'type':'system','subtype':'compact_boundary','content':'Conversation compacted',"
             "'level':'info','compactMetadata':{'trigger':'manual','preTokens':%l,'postTokens':%l}",
             last.text, log->request.input, log->request.output);
    char *content = xformat("This session is being continued from a previous conversation.\n\nSummary:\n%s", summary);
    add_line(log,
             "'type':'user','message':{'role':'user','content':%s},'isVisibleInTranscriptOnly':true,"
             "'isCompactSummary':true",
             content);
    free(content);
}

static void subagent_begin(struct log_writer *subagent, const char *task)
{
    struct log_writer *parent = subagent->parent;
    struct arena *arena = &subagent->arena;
    subagent->start.id = arena_printf(arena, "a%.16s", log_new_id(subagent, "").text);
    const char *stem = arena_printf(arena, "%s/subagents/agent-%s", session_stem(subagent), subagent->start.id);
    subagent->path = arena_printf(arena, "%s.jsonl", stem);
    struct buf json = {0};
    log_json(parent, &json, "'description':%s,'subagent_type':%s,'prompt':%s,'run_in_background':false", task,
             subagent->agent_type, task);
    use_tool(parent, "Agent", &json);
    buf_truncate(&json, 0);
    log_json(parent, &json, "{'agentType':%s,'description':%s,'toolUseId':%s,'spawnDepth':1,'finished':true}",
             subagent->agent_type, task, parent->call_id.text);
    log_append(parent, arena_printf(arena, "%s.meta.json", stem), &json);
    buf_release(&json);
    add_line(subagent, "'type':'user','message':{'role':'user','content':%s},'rowSource':'recorded'", task);
}

static void subagent_end(struct log_writer *subagent, const char *report)
{
    struct buf details = {0};
    log_json(subagent, &details,
             "{'status':'completed','agentId':%s,'agentType':%s,'content':[{'type':'text','text':%s}]}",
             subagent->start.id, subagent->agent_type, report);
    add_result(subagent->parent, report, false, &details);
    buf_release(&details);
}

const struct log_format CLAUDE_LOG_FORMAT = {
    .default_model = "claude-sonnet-4-5",
    .begin = begin,
    .prompt = prompt,
    .usage = usage,
    .reasoning = reasoning,
    .say = say,
    .stop = stop,
    .call = add_call,
    .compaction = compaction,
    .subagent_begin = subagent_begin,
    .subagent_end = subagent_end,
};
