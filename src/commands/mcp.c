#include "src/mcp/mcp.h"
#include "src/command.h"

static bool run(struct invocation *invocation, struct error *err)
{
    struct mcp_server server;
    mcp_server_init(&server, &invocation->settings, invocation_option(invocation, "read-only") != NULL);
    bool ok = mcp_serve(&server, err);
    mcp_server_release(&server);
    return ok;
}

const struct command mcp_command = {
    .name = "mcp",
    .summary = "Let an agent ask about the history, as an MCP server",
    .details =
        "Speaks the Model Context Protocol on standard input and output. The agent's client starts it, as after: "
        "claude mcp add --scope user daybook -- daybook mcp",
    .options =
        (const struct option_info[]){
            {"read-only", NULL, "Leave out the tools log_turn and log_intent"},
            {0},
        },
    .run = run,
};
