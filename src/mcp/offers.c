/* What the server offers: the tools and prompts that are written by hand, and one for each report that asks for it. */
#include "src/mcp/call.h"

#include "store/ops/filters.h"

#include <string.h>

static void offer(struct mcp_offers *offers, struct mcp_handler handler, const struct report *report, cJSON *entry,
                  bool is_prompt)
{
    if (handler.flags & HANDLER_FILTERS)
        mcp_describe_parameters(entry, FILTER_PARAMETERS, is_prompt);
    LIST_ADD(*offers, (struct mcp_offer){.handler = handler, .report = report, .entry = entry});
}

static void offer_report(struct mcp_server *server, const struct report *report, bool as_prompt)
{
    char *name = arena_strdup(&server->arena, report->name);
    for (char *dash; !as_prompt && (dash = strchr(name, '-'));)
        *dash = '_';
    struct mcp_handler handler = {name, as_prompt ? mcp_prompt_with_report : mcp_answer_report, HANDLER_READS};
    if (report->flags & REPORT_TAKES_FILTERS)
        handler.flags |= HANDLER_FILTERS;
    cJSON *entry = mcp_describe_report(report, as_prompt);
    cJSON_AddItemToObject(json_get(server->catalogue, as_prompt ? "prompts" : "tools"), name, entry);
    offer(as_prompt ? &server->prompts : &server->tools, handler, report, entry, as_prompt);
}

static void offer_tools(struct mcp_server *server, bool those_that_write)
{
    const cJSON *entries = json_get(server->catalogue, "tools");
    for (const struct mcp_handler *tool = MCP_TOOLS; tool->name; tool++)
        if (((tool->flags & HANDLER_WRITES) != 0) == those_that_write)
            offer(&server->tools, *tool, NULL, json_get(entries, tool->name), false);
}

void mcp_gather_offers(struct mcp_server *server, bool read_only)
{
    offer_tools(server, false);
    for (const struct report *const *report = REPORTS; *report; report++) {
        if ((*report)->tool.description)
            offer_report(server, *report, false);
        if ((*report)->prompt.request)
            offer_report(server, *report, true);
    }
    if (!read_only)
        offer_tools(server, true);
    const cJSON *entries = json_get(server->catalogue, "prompts");
    for (const struct mcp_handler *prompt = MCP_PROMPTS; prompt->name; prompt++)
        offer(&server->prompts, *prompt, NULL, json_get(entries, prompt->name), true);
}
