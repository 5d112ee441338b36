/* A request's response. Its parts are what the Chat view showed, in order. The tools' real names, arguments and results
 * are apart from them, in `toolCallRounds`, often under other ids, and only once the request has ended. */
#include "store/source/kit/copilot/copilot_tools.h"
#include "store/source/kit/copilot/copilot_words.h"
#include "store/source/kit/diff.h"
#include "store/source/kit/message.h"
#include "store/source/vscode/vscode.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

enum confirmation {
    CONFIRMATION_DENIED = 0,
    CONFIRMATION_SKIPPED = 5,
};

struct round_call {
    const cJSON *call; /* NULL once it is recorded */
    int64_t time_ms;
};

struct response {
    struct vscode_merge *merge;
    struct recorder *recorder;
    const cJSON *request;
    int64_t time_ms;
    struct arena arena;
    LIST(struct round_call) calls;
    size_t first_unused;
    struct buf text; /* since the last call */
    bool replied, edited;
    bool has_answers; /* in the results of its calls, so that what the view showed of them is a repeat */
};

static void flush_text(struct response *response)
{
    struct buf *text = &response->text;
    while (text->length && isspace((unsigned char)text->data[text->length - 1]))
        buf_truncate(text, text->length - 1);
    response->replied |= text->length > 0;
    recorder_reply(response->recorder, response->time_ms, buf_text(text) + strspn(buf_text(text), "\r\n"));
    buf_truncate(text, 0);
}

/* The name that the model calls the tool by: copilot_readFile is read_file. */
static const char *tool_name(struct arena *arena, const char *tool_id)
{
    static const char *const IRREGULAR[][2] = {
        {"findTextInFiles", "grep_search"},          {"findFiles", "file_search"},
        {"searchCodebase", "semantic_search"},       {"listDirectory", "list_dir"},
        {"replaceString", "replace_string_in_file"}, {"multiReplaceString", "multi_replace_string_in_file"},
        {"insertEdit", "insert_edit_into_file"},     {"editNotebook", "edit_notebook_file"},
        {"fetchWebPage", "fetch_webpage"},
    };
    const char *camel = text_after(tool_id, "copilot_");
    if (!camel)
        return tool_id;
    for (size_t i = 0; i < COUNT_OF(IRREGULAR); i++)
        if (text_equal(camel, IRREGULAR[i][0]))
            return IRREGULAR[i][1];
    struct buf name = {0};
    for (; *camel; camel++)
        if (*camel >= 'A' && *camel <= 'Z')
            buf_printf(&name, "_%c", *camel - 'A' + 'a');
        else
            buf_putc(&name, *camel);
    return arena_take(arena, &name);
}

static struct round_call *find_call(struct response *response, const char *id, const char *name)
{
    struct round_call *by_name = NULL, *calls = response->calls.items;
    while (response->first_unused < response->calls.count && !calls[response->first_unused].call)
        response->first_unused++;
    for (size_t i = response->first_unused; i < response->calls.count; i++) {
        const char *suffix = id ? text_after(json_text(calls[i].call, "id"), id) : NULL;
        if (suffix && (!*suffix || text_starts_with(suffix, "__vscode")))
            return &calls[i];
        if (!by_name && name && json_is(calls[i].call, "name", name))
            by_name = &calls[i];
    }
    return by_name;
}

/* A result is saved as the tree that it was rendered from. */
static void add_result_text(struct buf *out, const cJSON *node)
{
    static const char *const BRANCHES[] = {"content", "value", "node", "children"};
    const char *text = text_or(json_text(node, "text"), json_text(node, ""));
    if (text && json_true(node, "lineBreakBefore") && out->length && out->data[out->length - 1] != '\n')
        buf_putc(out, '\n');
    buf_puts(out, text);
    for (const cJSON *item = cJSON_IsArray(node) ? node->child : NULL; item; item = item->next)
        add_result_text(out, item);
    for (size_t i = 0; cJSON_IsObject(node) && i < COUNT_OF(BRANCHES); i++)
        add_result_text(out, json_get(node, BRANCHES[i]));
}

static const char *output_of(struct response *response, const cJSON *part, const char *id)
{
    struct buf output = {0};
    const cJSON *results = json_object(response->request, "result.metadata.toolCallResults");
    buf_puts(&output, json_text(part, "toolSpecificData.terminalCommandOutput.text"));
    if (!output.length)
        add_result_text(&output, cJSON_GetObjectItemCaseSensitive(results, id));
    if (!output.length)
        add_result_text(&output, json_get(part, "toolSpecificData.result"));
    if (!output.length)
        add_result_text(&output, json_get(part, "resultDetails.output"));
    return output.data ? arena_take(&response->arena, &output) : NULL;
}

static enum call_status status_of(const cJSON *part, const char *output)
{
    int64_t confirmation = json_int(part, "isConfirmed.type", UNKNOWN);
    if (cJSON_IsFalse(json_get(part, "isConfirmed")) || confirmation == CONFIRMATION_DENIED ||
        confirmation == CONFIRMATION_SKIPPED)
        return CALL_DENIED;
    if (json_true(part, "resultDetails.isError") || text_starts_with(output, "ERROR while calling tool") ||
        text_starts_with(output, "String replacement failed"))
        return CALL_FAILED;
    return cJSON_IsFalse(json_get(part, "isComplete")) ? CALL_PENDING : CALL_OK;
}

static const char *message_of(const cJSON *part)
{
    return text_or(json_text(part, "invocationMessage.value"), json_text(part, "invocationMessage"));
}

/* What the view showed of a call, for want of its arguments. A file is a link in its message. */
static cJSON *shown_arguments(struct arena *arena, const cJSON *part)
{
    const cJSON *data = json_get(part, "toolSpecificData");
    const char *link = strstr(text_or(message_of(part), ""), "](file://");
    const char *const values[][2] = {
        {"command", text_or(json_text(data, "commandLine.original"), json_text(data, "command"))},
        {"description", json_text(data, "description")},
        {"filePath",
         link ? arena_adopt(arena, path_resolve(NULL, arena_strndup(arena, link + 2, strcspn(link + 2, ")#")))) : NULL},
    };
    cJSON *arguments = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (values[i][1])
            cJSON_AddStringToObject(arguments, values[i][0], values[i][1]);
    cJSON_AddItemToObject(arguments, "todoList", cJSON_Duplicate(json_array(data, "todoList"), true));
    return arguments;
}

/* Either `part` or `round` may be NULL. */
static void record_call(struct response *response, const cJSON *part, struct round_call *round, const char *name)
{
    const cJSON *call = round ? round->call : NULL;
    cJSON *shown = call ? NULL : shown_arguments(&response->arena, part);
    struct call_start start = {
        .id = text_or(json_text(call, "id"), json_text(part, "toolCallId")),
        .name = text_or(json_text(call, "name"), name),
        .subject = message_of(part),
        .arguments = shown ? shown : json_object(call, "arguments"),
        .arguments_text = json_text(call, "arguments"),
        .agent = json_text(part, "subAgentInvocationId") ? "subagent" : NULL,
        .time_ms = round && round->time_ms ? round->time_ms : response->time_ms,
    };
    if (round)
        round->call = NULL;
    flush_text(response);
    copilot_start_call(response->recorder, start);
    const struct call *open = recorder_open_call(response->recorder, start.id);
    response->edited |= open && open->kind == CALL_EDIT && (call || json_text(shown, "filePath"));
    struct call_result result = {
        .id = start.id, .output = output_of(response, part, start.id), .time_ms = start.time_ms};
    result.status = status_of(part, result.output);
    if (open && open->kind == CALL_SHELL)
        result.exit_code =
            (int)json_int(part, "toolSpecificData.terminalCommandState.exitCode", copilot_exit_code(result.output));
    if (result.status != CALL_PENDING)
        copilot_finish_call(response->recorder, result);
    cJSON_Delete(shown);
}

static void take_tool_part(struct response *response, const cJSON *part)
{
    const char *name = tool_name(&response->arena, json_text(part, "toolId"));
    bool by_subagent = json_text(part, "subAgentInvocationId");
    if (text_ends_with(name, "_internal") || (by_subagent && response->merge->has_log))
        return;
    record_call(response, part, by_subagent ? NULL : find_call(response, json_text(part, "toolCallId"), name), name);
}

static void record_answered(struct response *response, const char *name, const char *question, const cJSON *answers,
                            enum call_status status)
{
    struct buf words = {0};
    message_add_answers(&words, answers);
    flush_text(response);
    recorder_call(response->recorder,
                  &(struct call_start){NULL, name, CALL_ASK, question, .time_ms = response->time_ms});
    recorder_call_answer(response->recorder, NULL, words.data);
    recorder_result(response->recorder, &(struct call_result){NULL, status, .time_ms = response->time_ms});
    buf_release(&words);
}

/* The view keeps the answers also where the call's result was not saved, or no tool asked. */
static void take_questions(struct response *response, const cJSON *part)
{
    const cJSON *answers = json_object(part, "data");
    if (response->has_answers || !answers || !answers->child || json_true(part, "autoReply"))
        return;
    struct buf asked = {0};
    const cJSON *question, *questions = json_array(part, "questions");
    cJSON_ArrayForEach (question, questions)
        buf_join(&asked, "\n", text_or(json_text(question, "message"), json_text(question, "title")));
    record_answered(response, "questions", asked.data, answers, CALL_OK);
    buf_release(&asked);
}

static void take_plan_review(struct response *response, const cJSON *part)
{
    if (json_object(part, "data"))
        record_answered(response, "plan", json_text(part, "title"), json_get(part, "data.feedback"),
                        json_true(part, "data.rejected") ? CALL_DENIED : CALL_OK);
}

static void take_thinking(struct response *response, const cJSON *part)
{
    struct buf thought = {0};
    add_result_text(&thought, json_get(part, "value"));
    if (!text_is_blank(thought.data))
        flush_text(response);
    recorder_thought(response->recorder, thought.data);
    buf_release(&thought);
}

static void take_reference(struct response *response, const cJSON *part)
{
    const cJSON *target = json_get(part, "inlineReference");
    const char *name = text_or(json_text(part, "name"), json_text(target, "name"));
    name = text_or(name, path_name(text_or(json_text(target, "path"), json_text(target, "uri.path"))));
    if (*name)
        buf_printf(&response->text, "`%s`", name);
}

static bool is_edit_marker(const cJSON *part)
{
    static const char *const KINDS[] = {"undoStop", "textEditGroup", "notebookEditGroup", NULL};
    return text_is_one_of(json_text(part, "kind"), KINDS) || json_true(part, "isEdit");
}

/* The view draws an edit inside a code block whose fences are saved as text. */
static bool is_fence_of_edit(const cJSON *part, const cJSON *before, const char *text)
{
    return strstr(text, "```") && !text[strspn(text, "`\r\n ")] &&
           (is_edit_marker(before) || is_edit_marker(part->next));
}

static void take_part(struct response *response, const cJSON *part, const cJSON *before)
{
    static const char *const SILENT[] = {"prepareToolInvocation",
                                         "progressTaskSerialized",
                                         "progressMessage",
                                         "progressTask",
                                         "mcpServersStarting",
                                         "codeblockUri",
                                         "workspaceEdit",
                                         "confirmation",
                                         "command",
                                         "warning",
                                         "treeData",
                                         "elicitationSerialized",
                                         "hook",
                                         "extensions",
                                         NULL};
    const char *kind = json_text(part, "kind");
    if (!kind || text_starts_with(kind, "markdown")) {
        const char *text = text_or(json_text(part, "value"), text_or(json_text(part, "content.value"), ""));
        buf_puts(&response->text, is_fence_of_edit(part, before, text) ? "\n" : text);
    } else if (text_equal(kind, "toolInvocationSerialized")) {
        take_tool_part(response, part);
    } else if (text_equal(kind, "inlineReference")) {
        take_reference(response, part);
    } else if (text_equal(kind, "questionCarousel")) {
        take_questions(response, part);
    } else if (text_equal(kind, "planReview")) {
        take_plan_review(response, part);
    } else if (text_equal(kind, "thinking")) {
        take_thinking(response, part);
    } else if (!is_edit_marker(part) && !text_is_one_of(kind, SILENT)) {
        reading_unknown_type(response->merge->reading, kind);
    }
}

static void record_shown_edit(struct response *response, const cJSON *uri, enum touch_kind kind, const char *diff)
{
    const char *path = json_text(uri, "path");
    copilot_first_touch(response->recorder, path, kind);
    recorder_touch(response->recorder, &(struct touch){recorder_turn_count(response->recorder) - 1, NO_CALL,
                                                       response->time_ms, path, "edit", (int)kind, diff, false});
}

/* Edit mode changes files without tools, and says only what it put in. */
static void take_edits(struct response *response, const cJSON *part)
{
    if (json_is(part, "kind", "workspaceEdit")) {
        const cJSON *edit, *edits = json_array(part, "edits");
        cJSON_ArrayForEach (edit, edits) {
            record_shown_edit(response, json_get(edit, "oldResource"), TOUCH_DELETE, NULL);
            record_shown_edit(response, json_get(edit, "newResource"), TOUCH_CREATE, NULL);
        }
    } else if (!response->edited && text_ends_with(json_text(part, "kind"), "EditGroup")) {
        struct buf inserted = {0}, diff = {0};
        add_result_text(&inserted, json_get(part, "edits"));
        diff_of_replacement(&diff, NULL, inserted.data);
        record_shown_edit(response, json_get(part, "uri"), TOUCH_EDIT, diff.data);
        buf_release(&inserted);
        buf_release(&diff);
    }
}

void vscode_record_response(struct vscode_merge *merge, const cJSON *request)
{
    struct response response = {merge, merge->reading->recorder, request, .time_ms = json_time(request, "timestamp")};
    const cJSON *round, *rounds = json_array(request, "result.metadata.toolCallRounds");
    cJSON_ArrayForEach (round, rounds) {
        const cJSON *call, *calls = json_array(round, "toolCalls");
        cJSON_ArrayForEach (call, calls) {
            LIST_ADD(response.calls, (struct round_call){call, json_time(round, "timestamp")});
            if (text_is_one_of(json_text(call, "name"), NAMES("ask_questions", "vscode_askQuestions")))
                response.has_answers |= output_of(&response, NULL, json_text(call, "id")) != NULL;
        }
    }
    const cJSON *part, *before = NULL, *parts = json_array(request, "response");
    cJSON_ArrayForEach (part, parts) {
        take_part(&response, part, before);
        before = part;
    }
    LIST_EACH (struct round_call, unshown, response.calls)
        if (unshown->call)
            record_call(&response, NULL, unshown, NULL);
    flush_text(&response);
    for (round = rounds && !response.replied ? rounds->child : NULL; round; round = round->next)
        recorder_reply(response.recorder, response.time_ms, json_text(round, "response"));
    cJSON_ArrayForEach (part, parts)
        take_edits(&response, part);
    LIST_RELEASE(response.calls);
    buf_release(&response.text);
    arena_release(&response.arena);
}
