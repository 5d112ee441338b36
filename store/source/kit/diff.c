#include "store/source/kit/diff.h"

#include "store/source/kit/message.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_COMPARISONS = 1000 * 1000
};

struct compared_line {
    const char *text;
    size_t length;
};

struct lines {
    struct compared_line *items;
    size_t count, capacity;
};

static struct lines split(const char *text)
{
    struct lines lines = {0};
    for (struct compared_line line; text_next_line(&text, &line.text, &line.length);)
        LIST_ADD(lines, line);
    return lines;
}

static bool is_same(struct compared_line a, struct compared_line b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static struct lines part_of(struct lines lines, size_t from, size_t to)
{
    return from < to ? (struct lines){lines.items + from, to - from, 0} : (struct lines){0};
}

static void add_line(struct buf *out, char sign, struct compared_line line)
{
    buf_putc(out, sign);
    buf_add(out, line.text, line.length);
    buf_putc(out, '\n');
}

static void add_lines(struct buf *out, char sign, const struct lines *lines, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++)
        add_line(out, sign, lines->items[i]);
}

/* Lines in a longest common subsequence are context. Past the limit, all the old ones go and all the new ones come. */
static void add_changes(struct buf *out, struct lines old, struct lines new)
{
    size_t width = new.count + 1, i = 0, j = 0;
    bool comparable = old.count && new.count &&old.count + 1 <= MOST_COMPARISONS / width;
    uint16_t *common = comparable ? xcalloc((old.count + 1) * width, sizeof *common) : NULL;
    for (size_t row = old.count; common && row-- > 0;)
        for (size_t column = new.count; column-- > 0;) {
            uint16_t *cell = &common[row * width + column];
            *cell = (uint16_t)(is_same(old.items[row], new.items[column]) ? cell[width + 1] + 1
                                                                          : MAX(cell[width], cell[1]));
        }
    while (common && i < old.count && j < new.count)
        if (is_same(old.items[i], new.items[j])) {
            add_line(out, ' ', old.items[i++]);
            j++;
        } else if (common[(i + 1) * width + j] >= common[i * width + j + 1]) {
            add_line(out, '-', old.items[i++]);
        } else {
            add_line(out, '+', new.items[j++]);
        }
    add_lines(out, '-', &old, i, old.count);
    add_lines(out, '+', &new, j, new.count);
    free(common);
}

void diff_of_replacement(struct buf *out, const char *before, const char *after)
{
    struct lines old = split(before), new = split(after);
    size_t shared = MIN(old.count, new.count), head = 0, tail = 0;
    while (head < shared && is_same(old.items[head], new.items[head]))
        head++;
    while (head + tail < shared && is_same(old.items[old.count - 1 - tail], new.items[new.count - 1 - tail]))
        tail++;
    add_lines(out, ' ', &old, 0, head);
    add_changes(out, part_of(old, head, old.count - tail), part_of(new, head, new.count - tail));
    add_lines(out, ' ', &old, old.count - tail, old.count);
    LIST_RELEASE(old);
    LIST_RELEASE(new);
}

static void add_hunk_line(struct buf *out, struct compared_line line)
{
    if (line.length && strchr(" +-@", *line.text)) {
        buf_add(out, line.text, line.length);
        buf_putc(out, '\n');
    }
}

void diff_add_unified(struct buf *out, const char *unified)
{
    const char *first_hunk = text_starts_with(unified, "@@") || !unified ? NULL : strstr(unified, "\n@@");
    unified = first_hunk ? first_hunk + 1 : unified;
    for (struct compared_line line; text_next_line(&unified, &line.text, &line.length);)
        add_hunk_line(out, line);
}

/* What follows the heading, if the line opens a file. */
static const char *file_heading(const char *line, enum touch_kind *kind)
{
    static const char *const HEADINGS[] = {
        [TOUCH_EDIT] = "*** Update File: ", [TOUCH_CREATE] = "*** Add File: ", [TOUCH_DELETE] = "*** Delete File: "};
    for (enum touch_kind each = TOUCH_EDIT; *line == '*' && each <= TOUCH_DELETE; each++)
        if (text_starts_with(line, HEADINGS[each])) {
            *kind = each;
            return line + strlen(HEADINGS[each]);
        }
    return NULL;
}

bool diff_next_patched_file(const char **patch, struct patched_file *file)
{
    buf_truncate(&file->path, 0);
    buf_truncate(&file->diff, 0);
    bool found = false;
    for (struct compared_line line; text_next_line(patch, &line.text, &line.length);) {
        if (found && text_starts_with(line.text, "*** End Patch"))
            break;
        enum touch_kind kind = file->kind;
        const char *path = file_heading(line.text, &kind);
        if (path && found) {
            *patch = line.text;
            break;
        }
        path = path || !found ? path : text_after(line.text, "*** Move to: ");
        if (path) {
            buf_truncate(&file->path, 0);
            message_add_trimmed(&file->path, path, line.length - (size_t)(path - line.text));
            file->kind = kind;
            found = true;
        } else if (found) {
            add_hunk_line(&file->diff, line);
        }
    }
    return found;
}

void diff_add_patched_paths(struct buf *out, const char *patch)
{
    struct patched_file file = {0};
    while (diff_next_patched_file(&patch, &file))
        buf_join(out, ", ", buf_text(&file.path));
    buf_release(&file.path);
    buf_release(&file.diff);
}
