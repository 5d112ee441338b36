#include "ui/text/prose.h"

#include "store/util/text.h"

#include <md4c.h>
#include <string.h>

/* A quote or a list, open around the text. */
struct container {
    bool is_quote, numbered;
    unsigned number;
    struct line marker; /* of the list's present item */
    bool marker_due;
};

struct renderer {
    struct rows *rows;
    const struct prose_options *options;
    LIST(struct container) containers;
    struct numbers styles; /* of the spans that are open */
    struct line line;
    size_t link_start;
    struct buf code;
    struct prose_table table;
    bool in_code, in_table, gap_due;
};

static unsigned present_style(const struct renderer *renderer)
{
    return renderer->styles.count ? (unsigned)*LIST_LAST(renderer->styles) : ROLE_TEXT;
}

static void push_style(struct renderer *renderer, unsigned style)
{
    unsigned outer = present_style(renderer);
    LIST_ADD(renderer->styles, style | (style & STYLE_ROLE ? outer & ~(unsigned)STYLE_ROLE : outer));
}

static struct line margin_of(struct renderer *renderer, bool with_markers)
{
    struct line margin = {0};
    line_pad(&margin, renderer->options->indent);
    for (size_t i = 0; i < renderer->containers.count && margin.cells < renderer->options->width; i++) {
        struct container *container = &renderer->containers.items[i];
        if (container->is_quote)
            line_add(&margin, ROLE_MUTED, "┃ ");
        else if (with_markers && container->marker_due)
            line_append(&margin, &container->marker);
        else
            line_pad(&margin, margin.cells + container->marker.cells);
        container->marker_due &= !with_markers;
    }
    return margin;
}

static void begin_rows(struct renderer *renderer)
{
    if (renderer->gap_due)
        rows_add_gap(renderer->rows);
    renderer->gap_due = false;
}

/* `bar` goes between the margin and the text. */
static void add_wrapped(struct renderer *renderer, const char *bar)
{
    begin_rows(renderer);
    struct line first = margin_of(renderer, true), rest = margin_of(renderer, false);
    line_add(&first, ROLE_BORDER, bar);
    line_add(&rest, ROLE_BORDER, bar);
    line_highlight(&renderer->line, renderer->options->pattern);
    rows_wrap_after(renderer->rows, &first, &rest, &renderer->line, renderer->options->width);
    line_release(&first);
    line_release(&rest);
    line_release(&renderer->line);
}

static void flush(struct renderer *renderer)
{
    if (renderer->line.text.length && !renderer->in_table) {
        add_wrapped(renderer, NULL);
        renderer->rows->target.item++;
    }
}

static void add_code(struct renderer *renderer)
{
    struct target *target = &renderer->rows->target, prose = *target;
    begin_rows(renderer);
    target->kind = renderer->options->code_kind;
    target->text = arena_take(renderer->options->arena, &renderer->code);
    const char *rest = target->text, *start;
    for (size_t length; text_next_line(&rest, &start, &length);) {
        line_add_bytes(&renderer->line, ROLE_CODE, start, length);
        add_wrapped(renderer, "│ ");
    }
    *target = prose;
    target->item++;
}

static void begin_item(struct renderer *renderer, const MD_BLOCK_LI_DETAIL *item)
{
    struct container *list = LIST_LAST(renderer->containers);
    line_release(&list->marker);
    if (list->numbered)
        line_printf(&list->marker, ROLE_ACCENT, "%u. ", list->number++);
    else if (!item->is_task)
        line_add(&list->marker, ROLE_ACCENT, renderer->containers.count % 2 ? "• " : "◦ ");
    if (item->is_task)
        line_add(&list->marker, item->task_mark == ' ' ? ROLE_MUTED : ROLE_GOOD,
                 item->task_mark == ' ' ? "[ ] " : "[x] ");
    list->marker_due = true;
}

static void add_rule(struct renderer *renderer)
{
    struct line margin = margin_of(renderer, false);
    line_repeat(&renderer->line, ROLE_BORDER, "─", renderer->options->width - margin.cells);
    line_release(&margin);
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *context)
{
    struct renderer *renderer = context;
    flush(renderer);
    if (type == MD_BLOCK_QUOTE || type == MD_BLOCK_UL)
        LIST_ADD(renderer->containers, (struct container){.is_quote = type == MD_BLOCK_QUOTE});
    else if (type == MD_BLOCK_OL)
        LIST_ADD(renderer->containers,
                 (struct container){.numbered = true, .number = ((MD_BLOCK_OL_DETAIL *)detail)->start});
    else if (type == MD_BLOCK_LI)
        begin_item(renderer, detail);
    else if (type == MD_BLOCK_H)
        push_style(renderer, ((MD_BLOCK_H_DETAIL *)detail)->level <= 2 ? ROLE_HEADING : ROLE_TITLE);
    else if (type == MD_BLOCK_TH)
        push_style(renderer, STYLE_BOLD);
    else if (type == MD_BLOCK_HR)
        add_rule(renderer);
    else if (type == MD_BLOCK_TABLE)
        renderer->table.columns = ((MD_BLOCK_TABLE_DETAIL *)detail)->col_count;
    renderer->in_table |= type == MD_BLOCK_TABLE;
    renderer->in_code = type == MD_BLOCK_CODE;
    return 0;
}

static void end_cell(struct renderer *renderer, const MD_BLOCK_TD_DETAIL *cell)
{
    line_highlight(&renderer->line, renderer->options->pattern);
    LIST_ADD(renderer->table.cells, (struct prose_cell){renderer->line, cell->align == MD_ALIGN_RIGHT});
    renderer->line = (struct line){0};
}

static void end_table(struct renderer *renderer)
{
    begin_rows(renderer);
    struct line margin = margin_of(renderer, false);
    prose_add_table(renderer->rows, &renderer->table, &margin, renderer->options->width);
    line_release(&margin);
    renderer->rows->target.item++;
    renderer->in_table = false;
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *context)
{
    struct renderer *renderer = context;
    flush(renderer);
    bool is_container = type == MD_BLOCK_QUOTE || type == MD_BLOCK_UL || type == MD_BLOCK_OL;
    if (is_container)
        line_release(&renderer->containers.items[--renderer->containers.count].marker);
    else if (type == MD_BLOCK_CODE)
        add_code(renderer);
    else if (type == MD_BLOCK_TH || type == MD_BLOCK_TD)
        end_cell(renderer, detail);
    else if (type == MD_BLOCK_TABLE)
        end_table(renderer);
    renderer->styles.count = 0; /* no style outlasts a block */
    renderer->in_code = false;
    /* The items of a tight list hold no paragraphs, and so stay together. */
    renderer->gap_due |= type == MD_BLOCK_P || (!renderer->containers.count && !renderer->in_table);
    return 0;
}

static int enter_span(MD_SPANTYPE type, void *detail, void *context)
{
    (void)detail;
    struct renderer *renderer = context;
    if (type == MD_SPAN_A || type == MD_SPAN_IMG)
        renderer->link_start = renderer->line.text.length;
    if (type == MD_SPAN_DEL)
        line_add(&renderer->line, ROLE_MUTED, "~");
    push_style(renderer, type == MD_SPAN_EM       ? STYLE_ITALIC
                         : type == MD_SPAN_STRONG ? STYLE_BOLD
                         : type == MD_SPAN_CODE   ? ROLE_CODE
                         : type == MD_SPAN_DEL    ? ROLE_MUTED
                                                  : ROLE_LINK);
    return 0;
}

/* A terminal cannot show where a link leads, so the address follows it, unless it is the text. */
static void add_address(struct renderer *renderer, const MD_ATTRIBUTE *address)
{
    char *text = xstrndup(address->size ? address->text : "", address->size);
    const char *shown = buf_text(&renderer->line.text) + MIN(renderer->link_start, renderer->line.text.length);
    if (*text && (!*shown || !text_ends_with(text, shown)))
        line_printf(&renderer->line, ROLE_MUTED, " (%s)", text);
    free(text);
}

static int leave_span(MD_SPANTYPE type, void *detail, void *context)
{
    struct renderer *renderer = context;
    renderer->styles.count -= renderer->styles.count > 0; /* md4c may leave a span that it never entered */
    if (type == MD_SPAN_A)
        add_address(renderer, &((MD_SPAN_A_DETAIL *)detail)->href);
    else if (type == MD_SPAN_IMG)
        add_address(renderer, &((MD_SPAN_IMG_DETAIL *)detail)->src);
    else if (type == MD_SPAN_DEL)
        line_add(&renderer->line, ROLE_MUTED, "~");
    return 0;
}

/* One that is not known stays as it was written. */
static void add_entity(struct renderer *renderer, const char *text, size_t length)
{
    static const char *const NAMED[][2] = {{"&amp;", "&"},  {"&lt;", "<"},   {"&gt;", ">"},    {"&quot;", "\""},
                                           {"&apos;", "'"}, {"&nbsp;", " "}, {"&mdash;", "—"}, {"&ndash;", "–"},
                                           {"&rarr;", "→"}, {"&copy;", "©"}, {"&hellip;", "…"}};
    struct buf decoded = {0};
    bool hexadecimal = text[2] == 'x' || text[2] == 'X';
    long number = text[1] == '#' ? strtol(text + 2 + hexadecimal, NULL, hexadecimal ? 16 : 10) : 0;
    if (number > 0 && number <= 0x10ffff)
        text_add_character(&decoded, (int32_t)number);
    for (size_t i = 0; i < COUNT_OF(NAMED); i++)
        if (strncmp(NAMED[i][0], text, length) == 0)
            buf_puts(&decoded, NAMED[i][1]);
    if (!decoded.length)
        buf_add(&decoded, text, length);
    line_add(&renderer->line, present_style(renderer), buf_text(&decoded));
    buf_release(&decoded);
}

static int take_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE length, void *context)
{
    struct renderer *renderer = context;
    if (renderer->in_code)
        buf_add(&renderer->code, text, length);
    else if (type == MD_TEXT_BR || type == MD_TEXT_SOFTBR)
        flush(renderer); /* as in a chat, a line break is one */
    else if (type == MD_TEXT_ENTITY)
        add_entity(renderer, text, length);
    else
        line_add_bytes(&renderer->line, present_style(renderer), text, length);
    return 0;
}

/* md4c compares each bare address in a paragraph with all the others, so past so many they stay plain text. */
static bool has_many_addresses(const char *markdown, size_t length)
{
    enum {
        MOST_ADDRESSES = 500
    };
    int count = 0;
    for (size_t i = 1; i < length && count <= MOST_ADDRESSES; i++)
        count += markdown[i] == '@' || (markdown[i] == '/' && markdown[i - 1] == ':') ||
                 (markdown[i] == '.' && markdown[i - 1] == 'w');
    return count > MOST_ADDRESSES;
}

void prose_add_markdown(struct rows *rows, const char *markdown, size_t length, const struct prose_options *options)
{
    /* Without NOHTML, Vec<T> would be taken for a tag. */
    MD_PARSER parser = {.flags = MD_DIALECT_GITHUB | MD_FLAG_NOHTML,
                        .enter_block = enter_block,
                        .leave_block = leave_block,
                        .enter_span = enter_span,
                        .leave_span = leave_span,
                        .text = take_text};
    if (has_many_addresses(markdown, length))
        parser.flags &= ~(unsigned)MD_FLAG_PERMISSIVEAUTOLINKS;
    struct renderer renderer = {.rows = rows, .options = options};
    md_parse(markdown, (MD_SIZE)length, &parser, &renderer);
    line_release(&renderer.line);
    LIST_RELEASE(renderer.containers);
    LIST_RELEASE(renderer.styles);
}
