#include "store/query/sql/sql_table.h"

#include "store/query/sql/sql_dialect.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LONGEST_CELL_BYTES = 4 * SQL_TABLE_CHARACTERS + 4,
    MOST_HELD_BYTES = 32 * 1024 * 1024,
    FOOTER_CHARACTERS = 400,
    SHORTEST_USEFUL_CELL = 24, /* rows are dropped before cells get shorter */
    RULE_CHARACTERS = 3,
    CELL_OVERHEAD = 3, /* "| " and " " */
    ROW_OVERHEAD = 2,  /* "|\n" */
};

struct fetch {
    struct sql_table *table;
    size_t most_rows;
};

static void hold(struct sql_table *table, const struct sql_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct buf text = {0};
        text_add_valid(&text, values[i].text, values[i].length);
        LIST_ADD(table->cells, (struct sql_cell){arena_take(&table->arena, &text), values[i].type});
    }
}

static bool hold_columns(void *context, const struct sql_value *values, size_t count)
{
    struct fetch *fetch = context;
    fetch->table->column_count = count;
    hold(fetch->table, values, count);
    return true;
}

static bool hold_row(void *context, const struct sql_value *values, size_t count)
{
    struct fetch *fetch = context;
    struct sql_table *table = fetch->table;
    table->more = table->row_count == fetch->most_rows || table->arena.size > MOST_HELD_BYTES;
    if (table->more)
        return false;
    hold(table, values, count);
    table->row_count++;
    return true;
}

bool sql_table_fetch(const struct sql_request *request, struct sql_table *out, struct error *err)
{
    *out = (struct sql_table){.note = sql_dialect_note(request->text, request->dialect)};
    struct fetch fetch = {out, request->most_rows};
    struct sql_request held = *request;
    held.most_rows++;
    held.longest_value = LONGEST_CELL_BYTES;
    held.on_columns = hold_columns;
    held.on_row = hold_row;
    held.context = &fetch;
    return sql_run(&held, err);
}

struct sql_cell sql_table_cell(const struct sql_table *table, size_t row, size_t column)
{
    return table->cells.items[row * table->column_count + column];
}

void sql_table_release(struct sql_table *table)
{
    LIST_RELEASE(table->cells);
    arena_release(&table->arena);
    *table = (struct sql_table){0};
}

struct layout {
    const struct sql_table *table;
    struct arena arena;
    char **texts;       /* of the cells, escaped */
    size_t *characters; /* in each */
    size_t rows;        /* that are shown, without the names */
    size_t longest;     /* characters that a cell may have */
    size_t shortened;   /* cells */
    int *widths;        /* of the columns; all 0 where they are not aligned */
};

static char *escaped(const char *text, struct arena *arena)
{
    struct buf clean = {0}, out = {0};
    text_add_clean(&clean, text, strlen(text));
    int backslashes = 0;
    for (const char *at = buf_text(&clean); *at; at++) {
        /* Backslashes before a bar are doubled, or they would undo its escape. */
        if (*at == '|')
            buf_repeat(&out, "\\", backslashes + 1);
        backslashes = *at == '\\' ? backslashes + 1 : 0;
        if (*at == '\n' || *at == '\t')
            buf_puts(&out, *at == '\n' ? "\\n" : "\\t");
        else
            buf_putc(&out, *at);
    }
    buf_release(&clean);
    return arena_take(arena, &out);
}

static bool fits(const struct layout *layout, size_t rows, size_t longest)
{
    size_t columns = layout->table->column_count;
    size_t size = (rows + 2) * (columns * CELL_OVERHEAD + ROW_OVERHEAD) + columns * RULE_CHARACTERS;
    for (size_t i = 0; i < (rows + 1) * columns; i++)
        size += MIN(layout->characters[i], longest);
    return size <= SQL_TABLE_CHARACTERS - FOOTER_CHARACTERS;
}

/* Short cells stay whole, and the long ones share equally what those leave. */
static void share_budget(struct layout *layout)
{
    while (layout->rows > 1 && !fits(layout, layout->rows, SHORTEST_USEFUL_CELL))
        layout->rows--;
    layout->longest = 1;
    for (size_t step = 1 << 14; step; step /= 2)
        if (fits(layout, layout->rows, layout->longest + step))
            layout->longest += step;
    for (size_t i = 0; i < (layout->rows + 1) * layout->table->column_count; i++) {
        if (layout->characters[i] <= layout->longest)
            continue;
        int kept = (int)text_prefix_bytes(layout->texts[i], layout->longest - 1);
        layout->texts[i] = arena_printf(&layout->arena, "%.*s" ELLIPSIS, kept, layout->texts[i]);
        layout->shortened++;
    }
}

static int width_of(const char *text)
{
    return text_width(text, strlen(text));
}

static void align_columns(struct layout *layout, int width)
{
    size_t columns = layout->table->column_count, cells = (layout->rows + 1) * columns, line = 1, unseen = 0;
    for (size_t i = 0; i < cells; i++) {
        int used = width_of(layout->texts[i]);
        layout->widths[i % columns] = MAX(layout->widths[i % columns], MAX(used, RULE_CHARACTERS));
        unseen += layout->characters[i] - MIN(layout->characters[i], (size_t)used);
    }
    for (size_t column = 0; column < columns; column++)
        line += (size_t)layout->widths[column] + CELL_OVERHEAD;
    if (line > (size_t)width || (layout->rows + 2) * (line + 1) + unseen > SQL_TABLE_CHARACTERS - FOOTER_CHARACTERS)
        memset(layout->widths, 0, columns * sizeof *layout->widths);
}

static void add_row(struct buf *out, const struct layout *layout, size_t row)
{
    for (size_t column = 0; column < layout->table->column_count; column++) {
        const char *text = layout->texts[row * layout->table->column_count + column];
        int type = sql_table_cell(layout->table, row, column).type;
        int padding = layout->widths[column] ? layout->widths[column] - width_of(text) : 0;
        bool number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
        buf_printf(out, "| %*s%s%*s ", number ? padding : 0, "", text, number ? 0 : padding, "");
    }
    buf_puts(out, "|\n");
}

static void add_rule(struct buf *out, const struct layout *layout)
{
    for (size_t column = 0; column < layout->table->column_count; column++) {
        buf_puts(out, "| ");
        buf_repeat(out, "-", MAX(layout->widths[column], RULE_CHARACTERS));
        buf_putc(out, ' ');
    }
    buf_puts(out, "|\n");
}

static void add_footer(struct buf *out, const struct layout *layout)
{
    bool more = layout->table->more || layout->rows < layout->table->row_count;
    buf_printf(out, "\n%s from the local index.\n", number_of((int64_t)layout->rows, "row").text);
    if (more)
        buf_puts(out, "Truncated: further rows were cut. Narrow the query, or page with LIMIT and OFFSET.\n");
    if (layout->shortened)
        buf_printf(out, "Truncated: %s cut to %s, to stay within %s in all.\n",
                   number_of((int64_t)layout->shortened, "cell").text,
                   number_of((int64_t)layout->longest, "character").text, number_grouped(SQL_TABLE_CHARACTERS).text);
    if (layout->table->note)
        buf_printf(out, "Note: %s.\n", layout->table->note);
}

void sql_table_markdown(const struct sql_table *table, int width, struct buf *out)
{
    struct layout layout = {.table = table, .rows = MIN(table->row_count, SQL_TABLE_ROWS)};
    size_t cells = (layout.rows + 1) * table->column_count;
    layout.texts = arena_alloc(&layout.arena, cells * sizeof *layout.texts);
    layout.characters = arena_alloc(&layout.arena, cells * sizeof *layout.characters);
    layout.widths = arena_alloc(&layout.arena, table->column_count * sizeof *layout.widths);
    for (size_t i = 0; i < cells; i++) {
        layout.texts[i] = escaped(table->cells.items[i].text, &layout.arena);
        layout.characters[i] = text_characters(layout.texts[i]);
    }
    share_budget(&layout);
    align_columns(&layout, width);
    add_row(out, &layout, 0);
    add_rule(out, &layout);
    for (size_t row = 1; row <= layout.rows; row++)
        add_row(out, &layout, row);
    add_footer(out, &layout);
    arena_release(&layout.arena);
}
