#include "store/source/discovery.h"

static void discover(struct discovery *discovery)
{
    (void)discovery;
}

const struct source vscode_source = {.name = "vscode", .discover = discover};
