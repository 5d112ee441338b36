#include "ui/views/views.h"

extern const struct view_ops browse_view, standup_view, cost_view, tips_view, sql_view, help_view, sources_view,
    tags_view, session_view;

/* In the order of the header. The browser starts on the first. */
const struct view_row VIEWS[] = {
    {ACTION_BROWSE, &browse_view, VIEW_IN_HEADER}, {ACTION_STANDUP, &standup_view, VIEW_IN_HEADER},
    {ACTION_COST, &cost_view, VIEW_IN_HEADER},     {ACTION_TIPS, &tips_view, VIEW_IN_HEADER},
    {ACTION_SQL, &sql_view, VIEW_IN_HEADER},       {ACTION_HELP, &help_view, VIEW_ON_TOP},
    {ACTION_SOURCES, &sources_view, VIEW_ON_TOP},  {ACTION_TAGS, &tags_view, VIEW_ON_TOP},
    {ACTION_OPEN, &session_view, VIEW_OF_SESSION}, {0},
};
