#include "store/source/discovery.h"

static void discover(struct discovery *discovery)
{
    (void)discovery;
}

const struct source exported_source = {.name = "exported", .discover = discover};
