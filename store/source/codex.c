#include "store/source/discovery.h"

static void discover(struct discovery *discovery)
{
    (void)discovery;
}

const struct source codex_source = {.name = "codex", .discover = discover};
