/* JSON-RPC and MCP's methods: one message in, one line out. */
#include "src/mcp/call.h"

#include "store/record/agents.h"
#include "store/util/text.h"

#include <math.h>

#define STATELESS_REVISION "2026-07-28"
#define REVISION_WITH_BATCHES "2025-03-26"
#define META_PREFIX "io.modelcontextprotocol/"

extern const char MCP_CATALOGUE_JSON[];

enum rpc_code {
    RPC_OK = 0,
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_METHOD_NOT_FOUND = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL_ERROR = -32603,
    RPC_UNSUPPORTED_REVISION = -32022,
};

enum {
    LIST_LIFETIME_MS = 3600 * 1000
};

/* Newest first. */
static const char *const HANDSHAKE_REVISIONS[] = {"2025-11-25", "2025-06-18", REVISION_WITH_BATCHES, "2024-11-05",
                                                  NULL};

struct request {
    struct mcp_server *server;
    const cJSON *params;
    const atomic_bool *cancel;
    bool stateless;
    struct buf result; /* an object that is still open */
    struct error failure;
};

void mcp_server_init(struct mcp_server *server, const struct settings *settings, bool read_only)
{
    char *text = agents_fill_in(MCP_CATALOGUE_JSON);
    cJSON *catalogue = json_parse(text, NULL);
    free(text);
    if (!catalogue)
        out_of_memory();
    *server = (struct mcp_server){.settings = settings, .catalogue = catalogue};
    mcp_gather_offers(server, read_only);
}

void mcp_server_release(struct mcp_server *server)
{
    cJSON_Delete(server->catalogue);
    LIST_RELEASE(server->tools);
    LIST_RELEASE(server->prompts);
    arena_release(&server->arena);
    free(server->client_name);
    free(server->open_log);
    free(server->open_log_folder);
    *server = (struct mcp_server){0};
}

static enum rpc_code fail(struct request *request, enum rpc_code code, const char *message, const char *subject)
{
    error_set(&request->failure, ERROR_USAGE, "%s%.200s", message, text_or(subject, ""));
    return code;
}

/* These keys hold dots, so they are no paths for json_get. */
static const cJSON *meta(const struct request *request, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(json_object(request->params, "_meta"), key);
}

static void put_server_info(struct buf *out, const char *key)
{
    json_begin_object(out, key);
    json_put_text(out, "name", "daybook");
    json_put_text(out, "version", DAYBOOK_VERSION);
    json_end_object(out);
}

static void put_stateless_revisions(struct buf *out, const char *key)
{
    json_put_raw(out, key, "[\"" STATELESS_REVISION "\"]");
}

static void put_lifetime(struct request *request)
{
    if (!request->stateless)
        return;
    json_put_int(&request->result, "ttlMs", LIST_LIFETIME_MS);
    json_put_text(&request->result, "cacheScope", "private");
}

static void put_introduction(struct request *request)
{
    json_put_raw(&request->result, "capabilities", "{\"tools\":{},\"prompts\":{}}");
    json_put_text(&request->result, "instructions", json_text(request->server->catalogue, "instructions"));
}

static enum rpc_code initialize(struct request *request)
{
    const char *asked = json_text(request->params, "protocolVersion");
    if (!asked)
        return fail(request, RPC_INVALID_PARAMS, "initialize needs a protocolVersion", NULL);
    request->server->revision = HANDSHAKE_REVISIONS[MAX(name_index(HANDSHAKE_REVISIONS, asked), 0)];
    xreplace(&request->server->client_name, json_text(request->params, "clientInfo.name"));
    json_put_text(&request->result, "protocolVersion", request->server->revision);
    put_server_info(&request->result, "serverInfo");
    put_introduction(request);
    return RPC_OK;
}

static enum rpc_code discover(struct request *request)
{
    if (!request->stateless)
        return fail(request, RPC_INVALID_PARAMS, "_meta lacks ", META_PREFIX "protocolVersion");
    put_stateless_revisions(&request->result, "supportedVersions");
    put_introduction(request);
    put_lifetime(request);
    return RPC_OK;
}

static enum rpc_code ping(struct request *request)
{
    (void)request;
    return RPC_OK;
}

static void put_tool(struct buf *out, const cJSON *entry)
{
    json_put_value(out, "inputSchema", json_get(entry, "inputSchema"), SIZE_MAX);
    json_put_value(out, "annotations", json_get(entry, "annotations"), SIZE_MAX);
}

static void put_prompt(struct buf *out, const cJSON *entry)
{
    json_begin_array(out, "arguments");
    const cJSON *required = json_array(entry, "inputSchema.required");
    for (const cJSON *argument = json_get(entry, "inputSchema.properties")->child; argument;
         argument = argument->next) {
        json_begin_object(out, NULL);
        json_put_text(out, "name", argument->string);
        json_put_text(out, "description", json_text(argument, "description"));
        json_put_bool(out, "required", required && json_is(required->child, "", argument->string));
        json_end_object(out);
    }
    json_end_array(out);
}

static enum rpc_code list(struct request *request, const char *section, const struct mcp_offers *offers,
                          void (*put_details)(struct buf *out, const cJSON *entry))
{
    if (json_text(request->params, "cursor"))
        return fail(request, RPC_INVALID_PARAMS, "invalid cursor: the list has one page", NULL);
    struct buf *out = &request->result;
    json_begin_array(out, section);
    LIST_EACH (const struct mcp_offer, offer, *offers) {
        const cJSON *entry = offer->entry;
        json_begin_object(out, NULL);
        json_put_text(out, "name", offer->handler.name);
        json_put_text(out, "title", json_text(entry, "title"));
        json_put_text(out, "description", json_text(entry, "description"));
        put_details(out, entry);
        json_end_object(out);
    }
    json_end_array(out);
    put_lifetime(request);
    return RPC_OK;
}

static enum rpc_code list_tools(struct request *request)
{
    return list(request, "tools", &request->server->tools, put_tool);
}

static enum rpc_code list_prompts(struct request *request)
{
    return list(request, "prompts", &request->server->prompts, put_prompt);
}

static void put_text_content(struct buf *out, const char *key, const struct buf *text)
{
    json_begin_object(out, key);
    json_put_text(out, "type", "text");
    json_put_text(out, "text", buf_text(text));
    json_end_object(out);
}

/* A tool's failure is a result, so that the model reads it and can try again. */
static enum rpc_code put_tool_result(struct request *request, const struct buf *text, bool ok)
{
    json_begin_array(&request->result, "content");
    put_text_content(&request->result, NULL, text);
    json_end_array(&request->result);
    json_put_bool(&request->result, "isError", !ok);
    return RPC_OK;
}

static enum rpc_code put_prompt_result(struct request *request, const struct buf *text, bool ok)
{
    if (!ok)
        return request->failure.kind == ERROR_USAGE ? RPC_INVALID_PARAMS : RPC_INTERNAL_ERROR;
    json_begin_array(&request->result, "messages");
    json_begin_object(&request->result, NULL);
    json_put_text(&request->result, "role", "user");
    put_text_content(&request->result, "content", text);
    json_end_object(&request->result);
    json_end_array(&request->result);
    return RPC_OK;
}

static enum rpc_code use(struct request *request, const char *section, const struct mcp_offers *offers,
                         enum rpc_code (*put_result)(struct request *request, const struct buf *text, bool ok))
{
    const char *name = json_text(request->params, "name");
    const cJSON *arguments = json_get(request->params, "arguments");
    if (!name || (arguments && !cJSON_IsObject(arguments) && !cJSON_IsNull(arguments)))
        return fail(request, RPC_INVALID_PARAMS, "params must have a name, and arguments must be an object", NULL);
    const struct mcp_offer *offer = NULL;
    LIST_EACH (const struct mcp_offer, each, *offers)
        if (text_equal(each->handler.name, name))
            offer = each;
    if (!offer)
        return fail(request, RPC_INVALID_PARAMS,
                    text_equal(section, "tools") ? "unknown tool: " : "unknown prompt: ", name);
    struct mcp_call call = {
        .server = request->server,
        .arguments = arguments,
        .cancel = request->cancel,
        .stateless = request->stateless,
        .client_name = request->stateless ? json_text(meta(request, META_PREFIX "clientInfo"), "name")
                                          : request->server->client_name,
    };
    bool ok = mcp_call_run(&call, offer, &request->failure);
    if (!ok)
        error_set(&request->failure, request->failure.kind, "%s", buf_text(&call.text));
    enum rpc_code code = put_result(request, &call.text, ok);
    mcp_call_release(&call);
    return code;
}

static enum rpc_code call_tool(struct request *request)
{
    return use(request, "tools", &request->server->tools, put_tool_result);
}

static enum rpc_code get_prompt(struct request *request)
{
    return use(request, "prompts", &request->server->prompts, put_prompt_result);
}

static const struct {
    const char *name;
    enum rpc_code (*serve)(struct request *request);
    bool needs_handshake; /* the stateless revision dropped it */
} METHODS[] = {
    {"initialize", initialize, true},     {"ping", ping, true},
    {"server/discover", discover, false}, {"tools/list", list_tools, false},
    {"tools/call", call_tool, false},     {"prompts/list", list_prompts, false},
    {"prompts/get", get_prompt, false},
};

static enum rpc_code dispatch(struct request *request, const char *method)
{
    if (request->params && !cJSON_IsObject(request->params) && !cJSON_IsNull(request->params))
        return fail(request, RPC_INVALID_PARAMS, "params must be an object", NULL);
    const cJSON *revision = meta(request, META_PREFIX "protocolVersion");
    request->stateless = revision != NULL;
    if (json_text(revision, "") && !json_is(revision, "", STATELESS_REVISION))
        return fail(request, RPC_UNSUPPORTED_REVISION, "unsupported protocol version: ", json_text(revision, ""));
    if (revision && (!cJSON_IsString(revision) || !cJSON_IsObject(meta(request, META_PREFIX "clientCapabilities"))))
        return fail(request, RPC_INVALID_PARAMS, "_meta must have a protocolVersion and clientCapabilities", NULL);
    for (size_t i = 0; i < COUNT_OF(METHODS); i++)
        if (text_equal(METHODS[i].name, method) && !(request->stateless && METHODS[i].needs_handshake))
            return METHODS[i].serve(request);
    return fail(request, RPC_METHOD_NOT_FOUND, "unknown method: ", method);
}

static bool is_id(const cJSON *id)
{
    return cJSON_IsString(id) || (cJSON_IsNumber(id) && isfinite(id->valuedouble));
}

static void put_result(struct buf *out, struct request *request)
{
    if (request->stateless) {
        json_put_text(&request->result, "resultType", "complete");
        json_begin_object(&request->result, "_meta");
        put_server_info(&request->result, META_PREFIX "serverInfo");
        json_end_object(&request->result);
    }
    json_end_object(&request->result);
    json_put_raw(out, "result", request->result.data);
}

static void put_error(struct buf *out, const struct request *request, enum rpc_code code)
{
    json_begin_object(out, "error");
    json_put_int(out, "code", code);
    json_put_text(out, "message", request->failure.message);
    if (code == RPC_UNSUPPORTED_REVISION) {
        json_begin_object(out, "data");
        put_stateless_revisions(out, "supported");
        json_put_value(out, "requested", meta(request, META_PREFIX "protocolVersion"), SIZE_MAX);
        json_end_object(out);
    }
    json_end_object(out);
}

/* JSON-RPC answers an unreadable id with null. Since 2025-11-25, MCP leaves it out, and its SDK refuses a null. */
static bool wants_null_id(const struct mcp_server *server)
{
    return name_index(HANDSHAKE_REVISIONS, server->revision) > 0;
}

static void put_response(struct buf *out, const cJSON *id, struct request *request, enum rpc_code code)
{
    json_begin_object(out, NULL);
    json_put_text(out, "jsonrpc", "2.0");
    if (cJSON_IsNumber(id) && (double)json_int(id, "", 0) == id->valuedouble)
        json_put_int(out, "id", json_int(id, "", 0));
    else if (is_id(id) || wants_null_id(request->server))
        json_put_value(out, "id", is_id(id) ? id : NULL, SIZE_MAX);
    if (code == RPC_OK)
        put_result(out, request);
    else
        put_error(out, request, code);
    json_end_object(out);
}

static void answer_one(struct mcp_server *server, const struct mcp_message *message, const cJSON *json, struct buf *out)
{
    struct request request = {.server = server, .params = json_get(json, "params"), .cancel = &message->cancelled};
    const cJSON *id = json_get(json, "id");
    const char *method = json_text(json, "method");
    bool is_rpc = !message->fault.kind && json_is(json, "jsonrpc", "2.0");
    bool is_response = !json_get(json, "method") && (json_get(json, "result") || json_get(json, "error"));
    if (is_rpc && (is_response || (method && !id)))
        return;
    json_begin_object(&request.result, NULL);
    enum rpc_code code;
    if (message->fault.kind)
        code = fail(&request, message->fault.kind == ERROR_LIMIT ? RPC_INVALID_REQUEST : RPC_PARSE_ERROR,
                    message->fault.message, NULL);
    else if (!is_rpc || !method || !is_id(id))
        code = fail(&request, RPC_INVALID_REQUEST, "a request is an object with jsonrpc \"2.0\", a method and an id",
                    NULL);
    else
        code = dispatch(&request, method);
    put_response(out, id, &request, code);
    buf_release(&request.result);
}

void mcp_answer(struct mcp_server *server, const struct mcp_message *message, struct buf *out)
{
    const cJSON *json = message->json;
    if (atomic_load(&message->cancelled))
        return;
    struct buf answers = {0};
    bool batch = cJSON_IsArray(json) && json->child && !message->fault.kind &&
                 text_equal(server->revision, REVISION_WITH_BATCHES);
    if (!batch)
        answer_one(server, message, json, &answers);
    for (const cJSON *item = batch ? json->child : NULL; item; item = item->next)
        answer_one(server, message, item, &answers);
    if (answers.length && !atomic_load(&message->cancelled))
        buf_printf(out, batch ? "[%s]\n" : "%s\n", answers.data);
    buf_release(&answers);
}
