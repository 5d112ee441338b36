#include "store/source/discovery.h"

static void discover(struct discovery *discovery)
{
    (void)discovery;
}

const struct source mcp_log_source = {.name = "mcp", .discover = discover};
