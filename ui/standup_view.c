#include "ui/view.h"

const struct view_ops standup_view = {.name = "Standup", .scopes = SCOPE_STANDUP};
