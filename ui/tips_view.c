#include "ui/view.h"

const struct view_ops tips_view = {.name = "Tips", .scopes = SCOPE_TIPS};
