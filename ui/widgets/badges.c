#include "ui/widgets/badges.h"

#include "store/query/filter.h"
#include "store/util/text.h"

void session_add_badges(struct line *line, const char *source, const char *device, bool archived)
{
    line_add(line, role_of_agent(source), agent_of(text_or(source, "")).badge);
    if (device)
        line_printf(line, ROLE_TAG, " @%s", device);
    if (archived)
        line_add(line, ROLE_WARNING | STYLE_ITALIC, " archived");
}
