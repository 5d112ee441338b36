#include "store/exchange/brief_page.h"

#include "store/exchange/mask.h"
#include "store/report/markdown.h"
#include "store/util/colour_code.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

static const char GAP[] = " [" ELLIPSIS "] ";

enum {
    FRAME_BYTES = 48 /* around a section's heading, and for the count of what was left out */
};

/* The end of a text often matters most: a test's verdict, a reply's question. Cuts fall between words if one is near.
 */
static void add_cut(struct buf *out, const char *text, size_t most)
{
    enum {
        NEAR_BYTES = 16
    };
    size_t length = strlen(text);
    if (length <= most) {
        buf_add(out, text, length);
        return;
    }
    size_t kept = most - MIN(most, sizeof GAP + 3);
    size_t head = text_floor(text, kept * 3 / 5), tail = text_floor(text, length - kept * 2 / 5);
    for (size_t back = 0; back < MIN(head, NEAR_BYTES); back++)
        if (text[head - back] == ' ' && text[head - back - 1] != '>') {
            head -= back;
            break;
        }
    size_t to_space = strcspn(text + tail, " \n");
    if (to_space < NEAR_BYTES && text[tail + to_space] == ' ')
        tail += to_space + 1;
    /* After the gap, an @ that was escaped or inside an address would name a file. */
    tail += strspn(text + tail, "@");
    while (head && text[head - 1] == '\n')
        head--;
    buf_add(out, text, head);
    buf_puts(out, GAP);
    buf_puts(out, text + tail);
}

/* Clients attach the file that follows an @ in a prompt, and history must not choose files. Addresses stay whole. */
static char *harmless(const char *text)
{
    struct buf masked = {0}, plain = {0}, clean = {0}, out = {0};
    mask_text(&masked, text);
    colour_codes_strip(&plain, buf_text(&masked));
    text_add_clean(&clean, buf_text(&plain), plain.length);
    for (size_t i = 0; i < clean.length; i++) {
        unsigned char before = i ? (unsigned char)clean.data[i - 1] : ' ', after = (unsigned char)clean.data[i + 1];
        if (clean.data[i] == '@' && before != '\\' && after && !isspace(after) && after != '@' &&
            !(isalnum(before) && isalnum(after)))
            buf_putc(&out, '\\');
        buf_putc(&out, clean.data[i]);
    }
    buf_release(&masked);
    buf_release(&plain);
    buf_release(&clean);
    return buf_detach(&out);
}

const char *brief_line(const char *text, size_t most, struct arena *arena)
{
    char *safe = harmless(text), *line = text_line(safe, SIZE_MAX);
    struct buf out = {0};
    add_cut(&out, line, most);
    free(safe);
    free(line);
    return arena_take(arena, &out);
}

static void add_quote(struct buf *out, const char *text)
{
    const char *line, *rest = text;
    bool has_begun = false, after_blank = false;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        while (length && isspace((unsigned char)line[length - 1]))
            length--;
        if (length) {
            buf_puts(out, after_blank && has_begun ? ">\n> " : "> ");
            buf_add(out, line, length);
            buf_putc(out, '\n');
            has_begun = true;
        }
        after_blank = !length;
    }
}

static void add_passage(struct buf *out, const struct passage *passage, const char *text)
{
    if (passage->form == PASSAGE_READY) {
        buf_printf(out, "%s\n", text);
    } else if (passage->form == PASSAGE_QUOTE) {
        if (passage->label)
            buf_printf(out, "\n%s\n", passage->label);
        add_quote(out, text);
    } else {
        buf_printf(out, "- %s%s", text_or(passage->label, ""), passage->label ? " " : "");
        if (passage->form == PASSAGE_CODE)
            markdown_add_code(out, text, SIZE_MAX);
        else
            text_add_line(out, text, SIZE_MAX);
        buf_printf(out, "%s%s\n", passage->remark ? " " : "", text_or(passage->remark, ""));
    }
}

void brief_section_add(struct brief_section *section, struct passage passage, struct arena *arena)
{
    if (text_is_blank(passage.text))
        return;
    struct buf whole = {0};
    char *safe = harmless(passage.text);
    add_passage(&whole, &passage, safe);
    passage.text = arena_take(arena, &whole);
    passage.place = section->passages.count;
    LIST_ADD(section->passages, passage);
    free(safe);
}

static size_t size_at(const struct brief_section *section, size_t each)
{
    size_t size = strlen(section->heading) + FRAME_BYTES;
    LIST_EACH (const struct passage, passage, section->passages)
        size += strnlen(passage->text, each);
    return section->passages.count ? size : 0;
}

static int by_rank(const void *left, const void *right)
{
    const struct passage *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(b->rank, a->rank) : COMPARE(a->place, b->place);
}

static int by_place(const void *left, const void *right)
{
    return COMPARE(((const struct passage *)left)->place, ((const struct passage *)right)->place);
}

/* Keeps as many passages as fit at their least, and then lets the long ones grow alike into what is left. */
static void write_section(struct brief_section *section, size_t room, struct buf *out)
{
    LIST_SORT(section->passages, by_rank);
    size_t kept = 0, size = strlen(section->heading) + FRAME_BYTES;
    for (; kept < section->passages.count; kept++) {
        size += strnlen(section->passages.items[kept].text, section->least);
        if (kept && size > room)
            break;
    }
    section->left_out += section->passages.count - kept;
    section->passages.count = kept;
    LIST_SORT(section->passages, by_place);
    size_t each = 0;
    for (size_t step = section->most; step; step /= 2)
        while (each + step <= section->most && size_at(section, each + step) <= room)
            each += step;

    buf_printf(out, "\n## %s\n", section->heading);
    LIST_EACH (const struct passage, passage, section->passages)
        add_cut(out, passage->text + (passage == section->passages.items && *passage->text == '\n'), each);
    if (section->left_out)
        buf_printf(out, "\n(%zu more left out)\n", section->left_out);
}

static size_t share_at(const struct brief_section *section, size_t level)
{
    return MIN(size_at(section, section->most), level * (size_t)section->weight);
}

/* Each section gets room by its weight, and what one does not need goes to the others. */
void brief_sections_write(struct brief_section *sections, size_t count, size_t room, struct buf *out)
{
    size_t level = 0;
    for (size_t step = room; step; step /= 2)
        for (bool fits = true; fits && level < room;) {
            size_t total = 0;
            for (size_t i = 0; i < count; i++)
                total += share_at(&sections[i], level + step);
            fits = total <= room;
            level += fits ? step : 0;
        }
    for (size_t i = 0; i < count; i++) {
        if (sections[i].passages.count)
            write_section(&sections[i], share_at(&sections[i], level), out);
        LIST_RELEASE(sections[i].passages);
    }
}
