#include "store/source/discovery.h"

static void discover(struct discovery *discovery)
{
    (void)discovery;
}

const struct source agentlog_source = {.name = "agentlog", .discover = discover};
