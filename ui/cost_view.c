#include "ui/view.h"

const struct view_ops cost_view = {.name = "Cost", .scopes = SCOPE_COST};
