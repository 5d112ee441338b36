/* Codex CLI 0.177: a rollout for each thread, which tells all twice, as the model saw it and as the screen showed it.
 */
#include "src/demo/log_format.h"

#include "store/util/path.h"
#include "store/util/process.h"
#include "store/util/text.h"

#include <string.h>

static void begin_line(struct log_writer *log, const char *type)
{
    log_json(log, &log->pending, "{'timestamp':%t,'ordinal':%l,'type':%s,'payload':{", log->lines++, type);
}

/* In these three, `members` is a template for those of the payload or the item. */
static void add_line(struct log_writer *log, const char *type, const char *members, ...)
{
    begin_line(log, type);
    va_list args;
    va_start(args, members);
    log_json_list(log, &log->pending, members, args);
    va_end(args);
    if (strcmp(type, "response_item") == 0)
        log_json(log, &log->pending, ",'internal_chat_message_metadata_passthrough':{'turn_id':%s}", log->turn_id.text);
    buf_puts(&log->pending, "}}\n");
}

static void add_item(struct log_writer *log, const char *members, ...)
{
    begin_line(log, "event_msg");
    log_json(log, &log->pending, "'type':'item_completed','thread_id':%s,'turn_id':%s,'item':{", log->start.id,
             log->turn_id.text);
    va_list args;
    va_start(args, members);
    log_json_list(log, &log->pending, members, args);
    va_end(args);
    log_json(log, &log->pending, "},'started_at_ms':%l,'completed_at_ms':%l}}\n", log->time_ms, log->time_ms);
}

static void call_function(struct log_writer *log, const char *name, const char *members, ...)
{
    struct buf arguments = {0};
    va_list args;
    va_start(args, members);
    buf_putc(&arguments, '{');
    log_json_list(log, &arguments, members, args);
    buf_putc(&arguments, '}');
    va_end(args);
    log->call_id = log_new_id(log, "call_");
    add_line(log, "response_item",
             "'type':'function_call','status':'completed','id':%s,'name':%s,'arguments':%s,'call_id':%s",
             log_new_id(log, "fc_").text, name, arguments.data, log->call_id.text);
    buf_release(&arguments);
}

static void add_output(struct log_writer *log, const char *type, const char *output)
{
    add_line(log, "response_item", "'type':'%r_output','call_id':%s,'output':%s", type, log->call_id.text, output);
}

static void begin(struct log_writer *log)
{
    const struct log_start *start = &log->start;
    const char *iso = arena_strdup(&log->arena, time_iso(log->time_ms).text);
    log->path = arena_printf(&log->arena, "%s/.codex/sessions/%.4s/%.2s/%.2s/rollout-%.13s-%.2s-%.2s-%s.jsonl",
                             log->home, iso, iso + 5, iso + 8, iso, iso + 14, iso + 17, start->id);
    const char *parent = log->parent ? log->parent->start.id : NULL;
    struct buf more = {0};
    if (parent)
        log_json(log, &more,
                 "'parent_thread_id':%s,'source':{'subagent':{'thread_spawn':{'parent_thread_id':%s,'depth':1,"
                 "'agent_path':'/root/task','agent_role':%s}}},'thread_source':'subagent','agent_path':'/root/task'",
                 parent, parent, log->agent_type);
    else
        log_json(log, &more, "'source':'cli','thread_source':'user'");
    const char *url =
        start->repository ? arena_printf(&log->arena, "https://github.com/%s.git", start->repository) : NULL;
    if (url || start->branch)
        log_json(log, &more, ",'git':{'branch':%s,'repository_url':%s}", start->branch, url);
    char *preamble = log_preamble(log);
    add_line(log, "session_meta",
             "'session_id':%s,'id':%s,'timestamp':%t,'cwd':%s,'originator':'codex-tui','cli_version':'0.177.3',"
             "'model_provider':'openai','base_instructions':{'text':%s},'history_mode':'paginated',%r",
             text_or(parent, start->id), start->id, start->cwd, preamble, more.data);
    free(preamble);
    buf_release(&more);
}

static void describe(struct log_writer *log)
{
    if (!log->start.title)
        return;
    struct buf line = {0};
    log_json(log, &line, "{'id':%s,'thread_name':%s,'updated_at':%s}\n", log->start.id, log->start.title,
             time_iso(log->start.time_ms).text);
    log_append(log, arena_printf(&log->arena, "%s/.codex/session_index.jsonl", log->home), &line);
    buf_release(&line);
}

static void add_context(struct log_writer *log)
{
    add_line(log, "turn_context",
             "'turn_id':%s,'cwd':%s,'approval_policy':'on-request','model':%s,'summary':'auto',"
             "'sandbox_policy':{'type':'workspace-write'}",
             log->turn_id.text, log->start.cwd, log->start.model);
}

static void start_task(struct log_writer *log)
{
    add_line(log, "event_msg", "'type':'task_started','turn_id':%s,'started_at':%l,'model_context_window':258400",
             log->turn_id.text, log->time_ms / SECOND_MS);
    add_context(log);
}

static void prompt(struct log_writer *log, const char *text)
{
    start_task(log);
    add_line(log, "response_item", "'type':'message','role':'user','content':[{'type':'input_text','text':%s}]", text);
    add_item(log, "'type':'UserMessage','id':%s,'content':[{'type':'text','text':%s,'text_elements':[]}]",
             log_new_uuid(log).text, text);
}

static char *tokens_json(struct log_writer *log, const struct log_tokens *tokens)
{
    struct buf out = {0};
    log_json(log, &out,
             "{'input_tokens':%l,'cached_input_tokens':%l,'cache_write_input_tokens':%l,'output_tokens':%l,"
             "'reasoning_output_tokens':0,'total_tokens':%l}",
             tokens->input, tokens->cache_read, tokens->cache_write, tokens->output, tokens->input + tokens->output);
    return buf_detach(&out);
}

static void usage(struct log_writer *log)
{
    char *request = tokens_json(log, &log->request), *turn = tokens_json(log, &log->turn_total);
    char *total = tokens_json(log, &log->total);
    add_line(log, "token_usage_record",
             "'thread_id':%s,'turn_id':%s,'response_id':'resp_%r','model':%s,'usage':%r,'turn_token_usage':%r,"
             "'thread_token_usage':%r",
             log->start.id, log->turn_id.text, log->request_id.text, log->start.model, request, turn, total);
    add_line(log, "event_msg",
             "'type':'token_count','info':{'total_token_usage':%r,'last_token_usage':%r,"
             "'model_context_window':258400},'rate_limits':null",
             total, request);
    free(total);
    free(turn);
    free(request);
}

static void reasoning(struct log_writer *log, const char *text)
{
    struct short_text id = log_new_id(log, "rs_");
    add_item(log, "'type':'Reasoning','id':%s,'summary_text':[%s],'raw_content':[]", id.text, text);
    add_line(log, "response_item",
             "'type':'reasoning','id':%s,'summary':[{'type':'summary_text','text':%s}],'content':null", id.text, text);
}

static void say(struct log_writer *log, const char *text, bool closes_turn)
{
    struct short_text id = log_new_id(log, "msg_");
    const char *phase = closes_turn ? "final_answer" : "commentary";
    add_item(log, "'type':'AgentMessage','id':%s,'content':[{'type':'Text','text':%s}],'phase':%s", id.text, text,
             phase);
    add_line(log, "response_item",
             "'type':'message','id':%s,'role':'assistant','content':[{'type':'output_text','text':%s}],'phase':%s",
             id.text, text, phase);
    if (closes_turn)
        add_line(log, "event_msg", "'type':'task_complete','turn_id':%s,'last_agent_message':%s,'duration_ms':%l",
                 log->turn_id.text, text, log->time_ms - log->turn_ms);
}

static void stop(struct log_writer *log, const char *error)
{
    if (error)
        add_line(log, "event_msg",
                 "'type':'task_complete','turn_id':%s,'last_agent_message':null,"
                 "'error':{'message':%s,'codex_error_info':'other'}",
                 log->turn_id.text, error);
    else
        add_line(log, "event_msg", "'type':'turn_aborted','turn_id':%s,'reason':'interrupted'", log->turn_id.text);
}

/* The command that stands for the call, and what Codex makes of it. */
static void add_command(struct log_writer *log, const struct log_call *call, struct buf *command, struct buf *parsed)
{
    if (call->tool == TOOL_SHELL) {
        buf_puts(command, call->subject);
        log_json(log, parsed, "'type':'unknown'");
    } else if (call->tool == TOOL_SEARCH) {
        buf_puts(command, "rg -n ");
        process_add_quoted(command, call->subject);
        log_json(log, parsed, "'type':'search','query':%s,'path':null", call->subject);
    } else {
        char *path = call->tool == TOOL_SKILL ? xformat(".agents/skills/%s/SKILL.md", call->subject)
                                              : xstrdup(path_shorten(log->start.cwd, call->subject));
        buf_puts(command, "cat ");
        process_add_quoted(command, path);
        log_json(log, parsed, "'type':'read','name':%s,'path':%s", path_name(path), path);
        free(path);
    }
}

static void run_command(struct log_writer *log, const struct log_call *call)
{
    struct buf command = {0}, parsed = {0}, text = {0};
    add_command(log, call, &command, &parsed);
    call_function(log, "exec_command", "'cmd':%s", command.data);
    buf_puts(&text, "file://");
    path_add_encoded(&text, log->start.cwd, "/");
    add_item(log,
             "'type':'CommandExecution','id':%s,'command':['/bin/bash','-c',%s],'cwd':%s,'parsed_cmd':[{%r,'cmd':%s}],"
             "'source':'unified_exec_startup','status':%s,'aggregated_output':%s,'exit_code':%d,"
             "'duration':{'secs':0,'nanos':420000000}",
             log->call_id.text, command.data, text.data, parsed.data, command.data,
             call->exit_code ? "failed" : "completed", call->output, call->exit_code);
    buf_truncate(&text, 0);
    buf_printf(&text, "Wall time: 0.4200 seconds\nProcess exited with code %d\nOutput:\n%s", call->exit_code,
               call->output);
    add_output(log, "function_call", text.data);
    buf_release(&text);
    buf_release(&parsed);
    buf_release(&command);
}

static void apply_patch(struct log_writer *log, const struct log_call *call)
{
    char *lines = log_diff(call), *diff = log_hunk(call);
    char *patch = xformat("*** Begin Patch\n*** %s File: %s\n%s%s*** End Patch\n", call->before ? "Update" : "Add",
                          path_shorten(log->start.cwd, call->subject), call->before ? "@@\n" : "", lines);
    log->call_id = log_new_id(log, "call_");
    add_line(log, "response_item",
             "'type':'custom_tool_call','status':'completed','call_id':%s,'name':'apply_patch','input':%s",
             log->call_id.text, patch);
    if (!call->exit_code)
        add_item(log, "'type':'FileChange','id':%s,'changes':{%s:{'type':%s,%s:%s}},'status':'completed'",
                 log->call_id.text, call->subject, call->before ? "update" : "add",
                 call->before ? "unified_diff" : "content", call->before ? diff : call->after);
    add_output(log, "custom_tool_call",
               call->exit_code ? "apply_patch verification failed: Failed to find expected lines" : call->output);
    free(patch);
    free(diff);
    free(lines);
}

static void add_call(struct log_writer *log, const struct log_call *call)
{
    if (call->tool == TOOL_EDIT || call->tool == TOOL_CREATE) {
        apply_patch(log, call);
    } else if (call->tool == TOOL_PLAN) {
        struct buf steps = {0};
        log_add_checklist(log, &steps, call->subject, "step");
        call_function(log, "update_plan", "'plan':%r", steps.data);
        add_output(log, "function_call", call->output);
        buf_release(&steps);
    } else if (call->tool == TOOL_QUESTION) {
        call_function(log, "request_user_input", "'questions':[{'id':'choice','question':%s}]", call->subject);
        if (call->output)
            add_output(log, "function_call", call->output);
    } else if (!call->output) {
        call_function(log, "exec_command", "'cmd':%s", call->subject);
    } else {
        run_command(log, call);
    }
}

static void compaction(struct log_writer *log, const char *summary)
{
    if (log->request.input)
        usage(log);
    char *message = xformat("Another language model started to solve this problem. Its summary:\n%s", summary);
    add_line(log, "compacted", "'message':%s,'replacement_history':[]", message);
    free(message);
    add_item(log, "'type':'ContextCompaction','id':%s", log_new_uuid(log).text);
}

static void switch_model(struct log_writer *log, const char *previous)
{
    (void)previous;
    add_context(log);
}

static void subagent_begin(struct log_writer *subagent, const char *task)
{
    struct log_writer *parent = subagent->parent;
    call_function(parent, "spawn_agent", "'task_name':'task','message':%s", task);
    add_item(parent,
             "'type':'SubAgentActivity','id':%s,'kind':'started','agent_thread_id':%s,'agent_path':'/root/task'",
             parent->call_id.text, subagent->start.id);
    add_output(parent, "function_call", "{\"task_name\":\"/root/task\"}");
    begin(subagent);
    start_task(subagent);
    add_line(subagent, "response_item",
             "'type':'agent_message','author':'/root','recipient':'/root/task','content':[{'type':'input_text',"
             "'text':%s},{'type':'encrypted_content','encrypted_content':%s}]",
             "Message Type: NEW_TASK\nTask name: /root/task\nSender: /root\nPayload:\n", task);
}

static void subagent_end(struct log_writer *subagent, const char *report)
{
    char *text = xformat("Message Type: FINAL_ANSWER\nTask name: /root\nSender: /root/task\nPayload:\n%s", report);
    add_line(subagent->parent, "response_item",
             "'type':'agent_message','author':'/root/task','recipient':'/root',"
             "'content':[{'type':'input_text','text':%s}]",
             text);
    free(text);
}

const struct log_format CODEX_LOG_FORMAT = {
    .default_model = "gpt-5.5",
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
};
