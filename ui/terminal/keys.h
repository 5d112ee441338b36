/* Keys, and their names in the help and the config. */
#pragma once

#include "store/util/timestamp.h"

#define CONTROL(letter) ((letter)&0x1f)

/* A key is the character that it types, or one of these. */
enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_F1,
    PRESS_F12 = PRESS_F1 + 11,
    PRESS_WORD_LEFT, /* these four are for text boxes, and cannot be bound */
    PRESS_WORD_RIGHT,
    PRESS_ERASE_WORD_LEFT,
    PRESS_ERASE_WORD_RIGHT,
    PRESS_PASTE,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
};

struct press {
    int32_t key;
    int x, y;         /* of the mouse */
    const char *text; /* what was pasted; valid until the next press */
};

bool key_is_text(int32_t key);
struct short_text key_label(int32_t key); /* j, Enter, Ctrl-D */
int32_t key_parse(const char *name);      /* 0 if it names none */
