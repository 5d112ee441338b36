#include "store/source/discovery.h"

static void discover(struct discovery *discovery)
{
    (void)discovery;
}

const struct source copilot_cli_source = {.name = "copilot-cli", .discover = discover};
