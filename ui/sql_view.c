#include "ui/view.h"

const struct view_ops sql_view = {.name = "SQL", .scopes = SCOPE_SQL};
