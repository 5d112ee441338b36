#include "ui/widgets/editor.h"

#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

const char *editor_text(const struct editor *editor)
{
    return buf_text(&editor->text);
}

static enum editor_effect replace(struct editor *editor, size_t start, size_t end, const char *text)
{
    if (start == end && !*text)
        return EDIT_MOVED;
    struct buf changed = {0};
    buf_add(&changed, editor_text(editor), start);
    buf_puts(&changed, text);
    editor->cursor = changed.length;
    buf_puts(&changed, editor_text(editor) + end);
    buf_release(&editor->text);
    editor->text = changed;
    return EDIT_CHANGED;
}

/* Line breaks stay in the text, where they may end a comment, and are drawn as spaces. */
static void add_typable(struct buf *out, const char *text)
{
    text_add_clean(out, text_or(text, ""), strlen(text_or(text, "")));
    for (size_t at = 0; at < out->length; at++)
        if (out->data[at] == '\t')
            out->data[at] = ' ';
}

void editor_set(struct editor *editor, const char *text)
{
    struct buf clean = {0};
    add_typable(&clean, text);
    replace(editor, 0, editor->text.length, buf_text(&clean));
    buf_release(&clean);
}

/* At the cursor. False, with nothing changed, if that would pass the limit. */
static bool insert_text(struct editor *editor, const char *text)
{
    struct buf clean = {0};
    add_typable(&clean, text);
    bool fits =
        !editor->limit || text_characters(editor_text(editor)) + text_characters(buf_text(&clean)) <= editor->limit;
    if (fits)
        replace(editor, editor->cursor, editor->cursor, buf_text(&clean));
    buf_release(&clean);
    return fits;
}

/* Ctrl-W goes back to a space, as in a shell. */
static size_t after_last_space(const char *text, size_t at)
{
    while (at && text[at - 1] == ' ')
        at--;
    while (at && text[at - 1] != ' ')
        at--;
    return at;
}

static bool is_in_word(char byte)
{
    return (byte & 0x80) || isalnum((unsigned char)byte);
}

static size_t word_start(const char *text, size_t at)
{
    while (at && !is_in_word(text[at - 1]))
        at--;
    while (at && is_in_word(text[at - 1]))
        at--;
    return at;
}

static size_t word_end(const char *text, size_t at)
{
    while (text[at] && !is_in_word(text[at]))
        at++;
    while (is_in_word(text[at]))
        at++;
    return at;
}

static enum editor_effect type(struct editor *editor, const struct press *press)
{
    struct buf typed = {0};
    if (press->key == PRESS_PASTE)
        buf_puts(&typed, press->text);
    else
        text_add_character(&typed, press->key);
    bool fits = insert_text(editor, buf_text(&typed));
    buf_release(&typed);
    return fits ? EDIT_CHANGED : EDIT_TOO_LONG;
}

static enum editor_effect move_to(struct editor *editor, size_t cursor)
{
    editor->cursor = cursor;
    return EDIT_MOVED;
}

enum editor_effect editor_press(struct editor *editor, const struct press *press)
{
    const char *text = editor_text(editor);
    size_t at = editor->cursor, before = at ? text_floor(text, at - 1) : 0,
           after = at + text_prefix_bytes(text + at, 1);
    switch (press->key) {
    case PRESS_ENTER:
        return EDIT_ACCEPTED;
    case PRESS_ESCAPE:
        return EDIT_CANCELLED;
    case PRESS_LEFT:
    case CONTROL('B'):
        return move_to(editor, before);
    case PRESS_RIGHT:
    case CONTROL('F'):
        return move_to(editor, after);
    case PRESS_WORD_LEFT:
        return move_to(editor, word_start(text, at));
    case PRESS_WORD_RIGHT:
        return move_to(editor, word_end(text, at));
    case PRESS_ERASE_WORD_LEFT:
        return replace(editor, word_start(text, at), at, "");
    case PRESS_ERASE_WORD_RIGHT:
        return replace(editor, at, word_end(text, at), "");
    case PRESS_HOME:
    case CONTROL('A'):
        return move_to(editor, 0);
    case PRESS_END:
    case CONTROL('E'):
        return move_to(editor, editor->text.length);
    case PRESS_BACKSPACE:
        return replace(editor, before, at, "");
    case PRESS_DELETE:
    case CONTROL('D'):
        return replace(editor, at, after, "");
    case CONTROL('W'):
        return replace(editor, after_last_space(text, at), at, "");
    case CONTROL('U'):
        return replace(editor, 0, at, "");
    case CONTROL('K'):
        return replace(editor, at, editor->text.length, "");
    default:
        return press->key == PRESS_PASTE || key_is_text(press->key) ? type(editor, press) : EDIT_IGNORED;
    }
}

void editor_draw(const struct editor *editor, struct rect area, bool focused, const char *placeholder)
{
    struct line whole = {0}, shown = {0};
    line_add(&whole, ROLE_TEXT, editor_text(editor));
    if (!whole.cells)
        line_add(&whole, ROLE_MUTED, placeholder);
    int column = text_width(editor_text(editor), editor->cursor), skip = focused ? MAX(column - area.width + 1, 0) : 0;
    if (!focused || !editor->text.length)
        line_clip(&whole, area.width);
    line_add_window(&shown, &whole, skip, area.width);
    canvas_put(area, 0, &shown);
    line_release(&whole);
    if (focused && area.width > 0 && area.height > 0)
        canvas_show_cursor(area.x + column - skip, area.y);
}

void editor_release(struct editor *editor)
{
    buf_release(&editor->text);
    editor->cursor = 0;
}
