#include "ui/text/theme.h"

#include "store/record/history.h"
#include "store/util/text.h"

#include <string.h>

static const struct {
    const char *name, *look;
} ROLES[ROLE_FIRST_AGENT] = {
    [ROLE_TEXT] = {"text", "default"},
    [ROLE_MUTED] = {"muted", "dim"},
    [ROLE_TITLE] = {"title", "bold"},
    [ROLE_HEADING] = {"heading", "cyan bold"},
    [ROLE_ACCENT] = {"accent", "cyan"},
    [ROLE_GOOD] = {"good", "green"},
    [ROLE_WARNING] = {"warning", "yellow"},
    [ROLE_ERROR] = {"error", "red"},
    [ROLE_REPOSITORY] = {"repository", "blue bold"},
    [ROLE_BRANCH] = {"branch", "magenta"},
    [ROLE_COST] = {"cost", "yellow"},
    [ROLE_TAG] = {"tag", "cyan"},
    [ROLE_USER] = {"user", "green bold"},
    [ROLE_CODE] = {"code", "yellow"},
    [ROLE_LINK] = {"link", "blue underline"},
    [ROLE_ADDED] = {"added", "green"},
    [ROLE_REMOVED] = {"removed", "red"},
    [ROLE_CHART] = {"chart", "cyan"},
    [ROLE_KEY] = {"key", "cyan bold"},
    [ROLE_BORDER] = {"border", "dim"},
    [ROLE_FOCUS] = {"focus", "green"},
    [ROLE_TAB] = {"tab", "cyan bold reverse"},
    /* Black on pale cyan and on pale yellow. Light themes darken their own two until black cannot be read on them. */
    [ROLE_SELECTED] = {"selected", "16 on 116"},
    [ROLE_MATCH] = {"match", "16 on 222"},
    [ROLE_AGENT] = {"agent", "cyan"},
};

static const char *const COLOR_NAMES[] = {"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white", NULL};
/* In the order of their STYLE_ bits. */
static const char *const ATTRIBUTE_NAMES[] = {"bold", "dim", "italic", "underline", "reverse", NULL};

const char *role_name(enum role role)
{
    return role < ROLE_FIRST_AGENT ? ROLES[role].name : AGENT_TABLE[role - ROLE_FIRST_AGENT]->badge;
}

enum role role_of_agent(const char *source)
{
    int index = agent_index(source);
    return index < 0 ? ROLE_AGENT : (enum role)(ROLE_FIRST_AGENT + index);
}

static bool parse_color(const char *word, int *color)
{
    const char *bright = text_after(word, "bright-");
    int named = name_index(COLOR_NAMES, bright ? bright : word);
    int64_t number;
    if (named >= 0)
        *color = named + (bright ? 8 : 0);
    else if (text_equal(word, "default"))
        *color = DEFAULT_COLOR;
    else if (text_to_int(word, &number) && number >= 0 && number <= 255)
        *color = (int)number;
    else
        return false;
    return true;
}

/* "yellow bold on blue". Returns the word that is wrong, if one is. */
static const char *parse_look(const char *text, struct arena *arena, struct look *look)
{
    *look = (struct look){DEFAULT_COLOR, DEFAULT_COLOR, 0};
    struct buf folded = {0};
    text_add_folded(&folded, text, strlen(text));
    char *rest = NULL;
    for (char *word = strtok_r(arena_take(arena, &folded), " \t,", &rest); word; word = strtok_r(NULL, " \t,", &rest)) {
        int attribute = name_index(ATTRIBUTE_NAMES, word);
        if (attribute >= 0) {
            look->attributes |= (unsigned)STYLE_BOLD << attribute;
        } else if (text_equal(word, "on")) {
            const char *color = strtok_r(NULL, " \t,", &rest);
            if (!color || !parse_color(color, &look->background))
                return color ? color : word;
        } else if (!parse_color(word, &look->foreground)) {
            return word;
        }
    }
    return NULL;
}

static bool apply_entry(const struct settings *settings, const struct config_entry *entry, struct arena *arena,
                        struct theme *theme, struct error *err)
{
    struct buf names = {0};
    enum role role = 0;
    for (; role < ROLE_COUNT && !text_equal(role_name(role), entry->key); role++)
        buf_join(&names, ", ", role_name(role));
    const char *choices = arena_take(arena, &names);
    if (role == ROLE_COUNT)
        return config_error(settings, entry->line, err, "[colors] has no role '%s' (%s)", entry->key, choices);
    const char *wrong = parse_look(entry->value, arena, &theme->looks[role]);
    return !wrong || config_error(settings, entry->line, err,
                                  "'%s' is not a colour: write a name such as red or bright-red, or 0 to 255, then "
                                  "'on' and a background, or bold, dim, italic, underline or reverse",
                                  wrong);
}

/* Last, since an agent without a colour of its own follows what the config made of `agent`. */
static void set_agent_looks(const struct settings *settings, struct arena *arena, struct theme *theme)
{
    for (int i = 0; i < AGENT_COUNT; i++) {
        struct look *look = &theme->looks[ROLE_FIRST_AGENT + i];
        if (config_find(settings, "colors", AGENT_TABLE[i]->badge))
            continue;
        if (AGENT_TABLE[i]->color)
            parse_look(AGENT_TABLE[i]->color, arena, look);
        else
            *look = theme->looks[ROLE_AGENT];
    }
}

bool theme_load(const struct settings *settings, struct theme *out, struct error *err)
{
    struct arena arena = {0};
    for (size_t role = 0; role < ROLE_FIRST_AGENT; role++)
        parse_look(ROLES[role].look, &arena, &out->looks[role]);
    out->ascii = config_flag(settings, "ui", "ascii", false);
    out->mouse = config_flag(settings, "ui", "mouse", true);
    bool ok = true;
    LIST_EACH (const struct config_entry, entry, settings->config)
        if (ok && text_equal(entry->section, "colors"))
            ok = apply_entry(settings, entry, &arena, out, err);
    set_agent_looks(settings, &arena, out);
    arena_release(&arena);
    return ok;
}
