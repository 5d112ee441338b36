/* Everything that a key can do, declared once. Key lookup, the footer, the help, the config and the manual walk it. */
#pragma once

#include "store/config/settings.h"
#include "ui/terminal/keys.h"

/* Where an action applies. A view has one or more of these. */
enum scope {
    SCOPE_LIST = 1 << 0,    /* the session list */
    SCOPE_SESSION = 1 << 1, /* wherever one session is shown */
    SCOPE_STANDUP = 1 << 2,
    SCOPE_COST = 1 << 3,
    SCOPE_TIPS = 1 << 4,
    SCOPE_SQL = 1 << 5,
    SCOPE_PAGE = 1 << 6, /* help, a commit and other plain pages */
    SCOPE_NOW = 1 << 7,
    SCOPE_REPORTS = SCOPE_STANDUP | SCOPE_COST | SCOPE_TIPS,
    SCOPE_ALL = (1 << 8) - 1,
};

enum action {
    ACTION_NONE,
    ACTION_BROWSE,
    ACTION_STANDUP,
    ACTION_COST,
    ACTION_TIPS,
    ACTION_SQL,
    ACTION_NOW,
    ACTION_DIFF,
    ACTION_HELP,
    ACTION_SOURCES,
    ACTION_REINDEX,
    ACTION_BACK,
    ACTION_REDRAW,
    ACTION_SUSPEND,
    ACTION_QUIT,

    ACTION_DOWN,
    ACTION_UP,
    ACTION_PAGE_DOWN,
    ACTION_PAGE_UP,
    ACTION_HALF_DOWN,
    ACTION_HALF_UP,
    ACTION_TOP,
    ACTION_BOTTOM,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_NEXT_PANE,
    ACTION_PREVIOUS_PANE,
    ACTION_NEXT_TAB,
    ACTION_PREVIOUS_TAB,
    ACTION_OPEN,
    ACTION_COPY,

    ACTION_SEARCH,
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,
    ACTION_AGENT,
    ACTION_HERE,
    ACTION_ORDER,
    ACTION_FLAT,
    ACTION_ONE_LINE,
    ACTION_SHOW_EMPTY,
    ACTION_TAGS,

    ACTION_NEXT_TURN,
    ACTION_PREVIOUS_TURN,
    ACTION_FOLD,
    ACTION_FOLD_ALL,
    ACTION_ZOOM,
    ACTION_RAW,
    ACTION_PAGER,
    ACTION_EDIT_FILE,
    ACTION_RESUME,
    ACTION_COPY_RESUME,
    ACTION_HAND_OFF,

    ACTION_STAR,
    ACTION_TAG,
    ACTION_NOTE,
    ACTION_NAME,
    ACTION_BIND,
    ACTION_UNBIND,
    ACTION_HIDE,

    ACTION_WIDEN,
    ACTION_NARROW,
    ACTION_SORT,
    ACTION_REVERSE,
    ACTION_FORMAT,
    ACTION_LEAVE_OUT,
    ACTION_TICK,
    ACTION_APPLY,

    ACTION_EDIT_QUERY,
    ACTION_HISTORY,
    ACTION_EXAMPLES,
    ACTION_SCHEMA,
    ACTION_DIALECT,
    ACTION_COUNT,
};

struct action_info {
    const char *name; /* in the config */
    const char *keys; /* the defaults, separated by spaces */
    unsigned scopes;
    const char *help;
    const char *section; /* set on the first action of each */
};

extern const struct action_info ACTIONS[ACTION_COUNT];

enum {
    KEYS_PER_ACTION = 6
};

struct keymap {
    int32_t keys[ACTION_COUNT][KEYS_PER_ACTION]; /* 0 where unused */
};

/* The defaults, changed by the config's [keys]. A key that the config gives away leaves its default action. */
bool keymap_load(const struct settings *settings, struct keymap *out, struct error *err);
enum action keymap_find(const struct keymap *keymap, int32_t key, unsigned scopes);
/* The name of its first key, or "" if it has none. */
struct short_text keymap_key(const struct keymap *keymap, enum action action);
