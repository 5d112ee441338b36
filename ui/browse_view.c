#include "ui/pages.h"

const struct view_ops browse_view = {.name = "Browse", .scopes = SCOPE_LIST | SCOPE_SESSION};
const struct view_ops help_view = {.name = "Keys", .scopes = SCOPE_PAGE};
const struct view_ops sources_view = {.name = "Sources", .scopes = SCOPE_PAGE};

void view_open_session(struct view *view, const char *session_id, int turn)
{
    view_say(view, "%s, turn %d", session_id, turn);
}
