/* One use of a tool or prompt. What clients are told of each is in mcp_catalogue.json, or in its `struct report`. */
#pragma once

#include "src/mcp/mcp.h"
#include "store/ops/report.h"

struct mcp_call {
    struct mcp_server *server;
    const cJSON *arguments; /* checked against the catalogue; may be NULL */
    const atomic_bool *cancel;
    const char *client_name;
    bool stateless; /* nothing may carry over from an earlier request */

    const struct report *report; /* where it is one */
    struct filter filter;
    struct query *query; /* on a fresh index, for handlers that read */
    struct arena arena;
    struct buf text; /* the answer */
    bool masked;     /* the handler has seen to credentials, before it cut anything */
};

struct mcp_handler {
    const char *name;
    bool (*run)(struct mcp_call *call, struct error *err);
    unsigned flags;
};

enum handler_flag {
    HANDLER_READS = 1 << 0,
    HANDLER_FILTERS = 1 << 1, /* it takes the filters besides its own parameters */
    HANDLER_WRITES = 1 << 2,
};

/* Those that are no reports. Each ends with a NULL name. */
extern const struct mcp_handler MCP_TOOLS[], MCP_PROMPTS[];

struct mcp_offer {
    struct mcp_handler handler;
    const struct report *report; /* or NULL */
    const cJSON *entry;          /* in the server's catalogue */
};

/* Fills the server's tools and prompts, and completes its catalogue. */
void mcp_gather_offers(struct mcp_server *server, bool read_only);
/* An entry for the catalogue, which the caller owns. */
cJSON *mcp_describe_report(const struct report *report, bool as_prompt);
/* Adds them to the entry's schema. */
void mcp_describe_parameters(cJSON *entry, const struct parameter *parameter, bool as_text);

/* Checks the arguments against the offer's schema and runs its handler. Whether or not that succeeds, `call->text` is
 * then what to tell the client: masked, and within the budget. */
bool mcp_call_run(struct mcp_call *call, const struct mcp_offer *offer, struct error *err);
void mcp_call_release(struct mcp_call *call);
bool mcp_check_arguments(const cJSON *arguments, const cJSON *schema, struct error *err);

/* ---- For handlers. ---- */

/* NULL for one that is absent or empty. */
const char *mcp_argument(const struct mcp_call *call, const char *name);
/* Refreshes the index and opens `call->query`, as HANDLER_READS does. */
bool mcp_open_history(struct mcp_call *call, struct error *err);

bool mcp_session_store_sql(struct mcp_call *call, struct error *err);
bool mcp_search_sessions(struct mcp_call *call, struct error *err);
bool mcp_get_session(struct mcp_call *call, struct error *err);
bool mcp_answer_report(struct mcp_call *call, struct error *err);
bool mcp_prompt_with_report(struct mcp_call *call, struct error *err);
bool mcp_log_turn(struct mcp_call *call, struct error *err);
bool mcp_log_intent(struct mcp_call *call, struct error *err);
