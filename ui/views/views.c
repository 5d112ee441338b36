#include "ui/views/views.h"

/* X(action, name, place) stands for `const struct view_ops name_view`. In the order of the header; the browser starts
 * on the first. */
/* clang-format off */
#define EACH_VIEW(X) \
    X(ACTION_BROWSE, browse, VIEW_IN_HEADER) \
    X(ACTION_STANDUP, standup, VIEW_IN_HEADER) \
    X(ACTION_COST, cost, VIEW_IN_HEADER) \
    X(ACTION_TIPS, tips, VIEW_IN_HEADER) \
    X(ACTION_SQL, sql, VIEW_IN_HEADER) \
    X(ACTION_NOW, now, VIEW_IN_HEADER) \
    X(ACTION_HELP, help, VIEW_ON_TOP) \
    X(ACTION_SOURCES, sources, VIEW_ON_TOP) \
    X(ACTION_TAGS, tags, VIEW_ON_TOP) \
    X(ACTION_OPEN, session, VIEW_OF_SESSION) \
    X(ACTION_DIFF, diff, VIEW_OF_SESSION)
/* clang-format on */

#define DECLARE(action, name, place) extern const struct view_ops name##_view;
#define ROW(action, name, place) {action, place, &name##_view},

EACH_VIEW(DECLARE)

const struct view_row VIEWS[] = {EACH_VIEW(ROW){0}};
