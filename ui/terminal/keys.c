#include "ui/terminal/keys.h"

#include "store/util/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* The first name of a key is the one shown. */
static const struct named_key {
    const char *name;
    int32_t key;
} NAMED_KEYS[] = {
    {"Tab", PRESS_TAB},
    {"Enter", PRESS_ENTER},
    {"Esc", PRESS_ESCAPE},
    {"Backspace", PRESS_BACKSPACE},
    {"Space", ' '},
    {"Up", PRESS_UP},
    {"Down", PRESS_DOWN},
    {"Left", PRESS_LEFT},
    {"Right", PRESS_RIGHT},
    {"Home", PRESS_HOME},
    {"End", PRESS_END},
    {"PgUp", PRESS_PAGE_UP},
    {"PgDn", PRESS_PAGE_DOWN},
    {"Delete", PRESS_DELETE},
    {"Shift-Tab", PRESS_BACK_TAB},
    {"Semicolon", ';'},
    {"Escape", PRESS_ESCAPE},
    {"Return", PRESS_ENTER},
    {"PageUp", PRESS_PAGE_UP},
    {"PageDown", PRESS_PAGE_DOWN},
};

bool key_is_text(int32_t key)
{
    return key >= ' ' && key < PRESS_UP && (key < PRESS_BACKSPACE || key >= 0xa0);
}

struct short_text key_label(int32_t key)
{
    struct buf name = {0};
    for (size_t i = 0; i < COUNT_OF(NAMED_KEYS) && !name.length; i++)
        if (NAMED_KEYS[i].key == key)
            buf_puts(&name, NAMED_KEYS[i].name);
    if (!name.length && key >= PRESS_F1)
        buf_printf(&name, "F%d", key - PRESS_F1 + 1);
    else if (!name.length && key < ' ')
        buf_printf(&name, "Ctrl-%c", key + '@');
    else if (!name.length)
        text_add_character(&name, key);
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%s", buf_text(&name));
    buf_release(&name);
    return out;
}

int32_t key_parse(const char *name)
{
    size_t length = strlen(name);
    int32_t character;
    int64_t number;
    if (length && text_decode(name, length, &character) == length)
        return key_is_text(character) ? character : 0;
    for (size_t i = 0; i < COUNT_OF(NAMED_KEYS); i++)
        if (strcasecmp(NAMED_KEYS[i].name, name) == 0)
            return NAMED_KEYS[i].key;
    if (length == 6 && strncasecmp(name, "ctrl", 4) == 0 && strchr("-+", name[4]) && isalpha((unsigned char)name[5]))
        return CONTROL(name[5]);
    if (toupper((unsigned char)*name) == 'F' && text_to_int(name + 1, &number) && number >= 1 && number <= 12)
        return PRESS_F1 + (int32_t)number - 1;
    return 0;
}
