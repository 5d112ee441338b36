/* A Model Context Protocol server: the stateless revision 2026-07-28, and the earlier ones with their handshake. */
#pragma once

#include "store/config/settings.h"
#include "store/util/json.h"

#include <stdatomic.h>

enum {
    MCP_MESSAGE_LIMIT = 16 * 1024 * 1024
};

struct mcp_offers {
    struct mcp_offer *items;
    size_t count, capacity;
};

struct mcp_server {
    const struct settings *settings;
    cJSON *catalogue;
    struct mcp_offers tools, prompts;
    struct arena arena;

    /* What the earlier revisions let a connection remember. */
    const char *revision;
    char *client_name;
    char *open_log, *open_log_folder; /* the session that log_turn carries on when it is given no id */
};

struct mcp_message {
    cJSON *json;        /* NULL if it is no JSON. Of one past the limit, only the outermost members */
    struct error fault; /* why it cannot be served */
    atomic_bool cancelled;
};

void mcp_server_init(struct mcp_server *server, const struct settings *settings, bool read_only);
void mcp_server_release(struct mcp_server *server);

/* Adds the line that answers the message, or nothing where no answer is due. */
void mcp_answer(struct mcp_server *server, const struct mcp_message *message, struct buf *out);
/* Answers the lines of standard input on standard output, until they end. */
bool mcp_serve(struct mcp_server *server, struct error *err);
