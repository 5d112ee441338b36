/* What text is for, and how each purpose looks. Text takes the terminal's own colours, so light and dark both work. */
#pragma once

#include "store/config/settings.h"
#include "store/record/agents.h"

enum role {
    ROLE_TEXT,
    ROLE_MUTED,
    ROLE_TITLE,
    ROLE_HEADING,
    ROLE_ACCENT,
    ROLE_GOOD,
    ROLE_WARNING,
    ROLE_ERROR,
    ROLE_REPOSITORY,
    ROLE_BRANCH,
    ROLE_COST,
    ROLE_TAG,
    ROLE_USER,
    ROLE_CODE,
    ROLE_LINK,
    ROLE_ADDED,
    ROLE_REMOVED,
    ROLE_CHART,
    ROLE_KEY,
    ROLE_BORDER,
    ROLE_FOCUS,
    ROLE_TAB,
    ROLE_SELECTED,
    ROLE_MATCH,
    ROLE_AGENT,
    ROLE_FIRST_AGENT, /* and one more for each further row of the table of agents */
    ROLE_COUNT = ROLE_FIRST_AGENT + AGENT_COUNT,
};

/* A style is a role with any of these added: ROLE_GOOD | STYLE_BOLD. */
enum {
    STYLE_ROLE = 0xff,
    STYLE_BOLD = 1 << 8,
    STYLE_DIM = 1 << 9,
    STYLE_ITALIC = 1 << 10,
    STYLE_UNDERLINE = 1 << 11,
    STYLE_REVERSE = 1 << 12,
};

enum {
    DEFAULT_COLOR = -1
};

struct look {
    int foreground, background; /* 0 to 255, or DEFAULT_COLOR */
    unsigned attributes;
};

struct theme {
    struct look looks[ROLE_COUNT];
    bool ascii, mouse;
};

/* The defaults, changed by the config's [colors] and [ui]. */
bool theme_load(const struct settings *settings, struct theme *out, struct error *err);
const char *role_name(enum role role);
enum role role_of_agent(const char *source);
