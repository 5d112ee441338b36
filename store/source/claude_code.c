#include "store/source/discovery.h"

static void discover(struct discovery *discovery)
{
    (void)discovery;
}

const struct source claude_code_source = {.name = "claude-code", .discover = discover};
