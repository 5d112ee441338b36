/* The readers of the table of agents, in its order. Our own copies come last, since any original is better. */
#include "store/source/exported.h"

#define AGENT(id, ...) extern const struct source id##_source;
#include "store/record/agent_table.h"
#undef AGENT

const struct source *const SOURCES[] = {
#define AGENT(id, ...) &id##_source,
#include "store/record/agent_table.h"
#undef AGENT
    &exported_source,
    NULL,
};
