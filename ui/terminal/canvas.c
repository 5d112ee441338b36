#include "ui/terminal/canvas.h"

#include "store/util/file.h"
#include "store/util/text.h"

#include <curses.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#define BEGIN_FRAME "\033[?2026h"
#define END_FRAME "\033[?2026l"

static struct theme theme;
static bool use_unicode, use_color;
static int cursor_x = -1, cursor_y;

struct rect rect_take_top(struct rect *area, int size)
{
    struct rect part = {area->x, area->y, area->width, MAX(MIN(size, area->height), 0)};
    area->y += part.height;
    area->height -= part.height;
    return part;
}

struct rect rect_take_bottom(struct rect *area, int size)
{
    int height = MAX(MIN(size, area->height), 0);
    area->height -= height;
    return (struct rect){area->x, area->y + area->height, area->width, height};
}

struct rect rect_take_left(struct rect *area, int size)
{
    struct rect part = {area->x, area->y, MAX(MIN(size, area->width), 0), area->height};
    area->x += part.width;
    area->width -= part.width;
    return part;
}

struct rect rect_inset(struct rect area, int sides, int ends)
{
    return (struct rect){area.x + sides, area.y + ends, MAX(area.width - 2 * sides, 0), MAX(area.height - 2 * ends, 0)};
}

bool rect_holds(struct rect area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

/* The nearest of the first eight, where the terminal lacks the colour. */
static short available_color(int color)
{
    enum {
        CUBE = 16,
        GREYS = 232
    };
    /* With direct colour, higher numbers mean red, green and blue. */
    if (color < (COLORS > 256 ? 8 : COLORS))
        return (short)color;
    if (color < CUBE || color >= GREYS)
        return (short)(color < CUBE ? color % 8 : DEFAULT_COLOR);
    int red = (color - CUBE) / 36, green = (color - CUBE) / 6 % 6, blue = (color - CUBE) % 6;
    return (short)((red > 2 ? COLOR_RED : 0) | (green > 2 ? COLOR_GREEN : 0) | (blue > 2 ? COLOR_BLUE : 0));
}

void canvas_start(const struct theme *chosen, bool unicode)
{
    theme = *chosen;
    use_unicode = unicode;
    use_color = !text_or(getenv("NO_COLOR"), NULL) && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (int role = 0; role < ROLE_COUNT; role++) {
        struct look *look = &theme.looks[role];
        if (use_color)
            init_pair((short)(role + 1), available_color(look->foreground), available_color(look->background));
        else if (look->background != DEFAULT_COLOR)
            look->attributes |= role == ROLE_MATCH ? STYLE_UNDERLINE | STYLE_BOLD : STYLE_REVERSE;
    }
    if (!use_color)
        theme.looks[ROLE_FOCUS].attributes |= STYLE_BOLD;
}

static void use_style(unsigned style, bool selected)
{
    static const attr_t ATTRIBUTES[] = {A_BOLD, A_DIM, A_ITALIC, A_UNDERLINE, A_REVERSE};
    unsigned role = style & STYLE_ROLE;
    style |= theme.looks[role].attributes;
    if (selected && role != ROLE_MATCH) {
        role = ROLE_SELECTED;
        style = (style & ~(unsigned)STYLE_DIM) | theme.looks[role].attributes;
    }
    attr_t attributes = A_NORMAL;
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTES); i++)
        attributes |= style & (unsigned)STYLE_BOLD << i ? ATTRIBUTES[i] : 0;
    attr_set(attributes, (short)(use_color ? role + 1 : 0), NULL);
}

static char ascii_for(int32_t character)
{
    static const struct {
        const wchar_t *symbols;
        char ascii;
    } LIKENESSES[] = {
        {L"─━–—·−┄", '-'},     {L"│┊▏", '|'},     {L"╭╮╰╯┌┐└┘├┤┬┴┼✓✔✅", '+'},
        {L"█▉▊▋▍▎┃▇▆▅■", '#'}, {L"▌▸▶›→❯↳", '>'}, {L"▾▼↓", 'v'},
        {L"▲▴↑", '^'},         {L"‹←◂", '<'},     {L"•●★◆◦🚧", '*'},
        {L"…≈", '~'},          {L"✗✘×⊘", 'x'},    {L"○◇", 'o'},
        {L"‘’", '\''},         {L"“”", '"'},      {L"░▒", '.'},
        {L"▁▂", '_'},          {L"▃▄", '='},      {L"⚠", '!'},
    };
    for (size_t i = 0; i < COUNT_OF(LIKENESSES); i++)
        if (wcschr(LIKENESSES[i].symbols, (wchar_t)character))
            return LIKENESSES[i].ascii;
    struct buf original = {0}, folded = {0};
    text_add_character(&original, character);
    text_add_folded(&folded, original.data, original.length);
    wint_t letter = folded.length == 1 ? (unsigned char)folded.data[0] : '?';
    buf_release(&original);
    buf_release(&folded);
    return (char)(iswupper((wint_t)character) ? towupper(letter) : letter);
}

/* Returns the column after it. */
static int put_text(int x, int y, int edge, const char *text, size_t length)
{
    move(y, x);
    for (size_t at = 0; at < length;) {
        int32_t character;
        at += text_decode(text + at, length - at, &character);
        int width = text_character_width(character);
        if (x + width > edge)
            return edge;
        x += width;
        if (character < 0x80)
            addch((chtype)character);
        else if (use_unicode && wcwidth((wchar_t)character) < 0)
            addnwstr(L"\uFFFD", 1); /* it is newer than libc's tables, and curses would draw a blank */
        else if (use_unicode)
            addnwstr(&(wchar_t){(wchar_t)character}, 1);
        else
            for (int i = 0; i < width; i++)
                addch(i ? ' ' : (chtype)ascii_for(character));
    }
    return x;
}

static void put_line(struct rect area, int row, struct line *line, bool selected)
{
    int x = area.x, edge = MIN(area.x + area.width, COLS);
    size_t start = 0;
    if (row >= 0 && row < area.height && area.y + row < LINES)
        for (size_t i = 0; i < line->stretches.count && x < edge; i++) {
            const struct stretch *stretch = &line->stretches.items[i];
            use_style(stretch->style, selected);
            x = put_text(x, area.y + row, edge, line->text.data + start, stretch->end - start);
            start = stretch->end;
        }
    line_release(line);
}

void canvas_put(struct rect area, int row, struct line *line)
{
    put_line(area, row, line, false);
}

void canvas_put_selected(struct rect area, int row, struct line *line)
{
    line_pad(line, area.width);
    put_line(area, row, line, true);
}

void canvas_put_rows(struct rect area, struct rows *rows)
{
    for (int y = 0; y < area.height && (size_t)y < rows->count; y++)
        canvas_put(area, y, &rows->items[y].line);
    rows_release(rows);
}

void canvas_show_cursor(int x, int y)
{
    cursor_x = x;
    cursor_y = y;
}

struct rect canvas_begin_frame(void)
{
    attr_set(A_NORMAL, 0, NULL);
    erase();
    cursor_x = -1;
    return (struct rect){0, 0, COLS, LINES};
}

void canvas_end_frame(void)
{
    file_write_all(STDOUT_FILENO, BEGIN_FRAME, strlen(BEGIN_FRAME));
    if (cursor_x < 0)
        curs_set(0);
    move(cursor_x < 0 ? 0 : cursor_y, MAX(cursor_x, 0));
    refresh();
    if (cursor_x >= 0)
        curs_set(1);
    file_write_all(STDOUT_FILENO, END_FRAME, strlen(END_FRAME));
}

void canvas_forget(void)
{
    clearok(curscr, TRUE);
}
