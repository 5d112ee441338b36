#include "store/record/namesake.h"

#include "store/record/agents.h"
#include "store/util/text.h"

#include <string.h>

const char *namesake_id(const char *source, const char *id, struct arena *arena)
{
    return arena_printf(arena, "%s@%s", source, id);
}

const char *client_id(const char *id)
{
    for (int i = 0; i < AGENT_COUNT && strchr(id, '@'); i++) {
        const char *rest = text_after(text_after(id, AGENT_TABLE[i]->source), "@");
        if (rest && *rest)
            return rest;
    }
    return id;
}
