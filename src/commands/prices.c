#include "src/command.h"
#include "src/output/output.h"
#include "store/price/price_import.h"
#include "store/report/cost/price_list.h"
#include "store/report/markdown.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <math.h>

enum {
    LONGEST_NAME = 60
};

static const char *const FIELDS[] = {"model",          "sessions", "input",      "cache_read",      "cache_write",
                                     "cache_write_1h", "output",   "long_above", "fast_multiplier", "context_window",
                                     "source",         "as_of",    NULL};

static void add_row(struct row_writer *rows, const struct price_line *line)
{
    static const struct price NONE = {.rates = {NAN, NAN, NAN, NAN, NAN}};
    const struct price *price = line->price ? line->price : &NONE;
    row_text(rows, "model", line->model);
    row_int(rows, "sessions", line->sessions);
    row_number_or_null(rows, "input", price->rates.input);
    row_number_or_null(rows, "cache_read", price->rates.cache_read);
    row_number_or_null(rows, "cache_write", price->rates.cache_write);
    row_number_or_null(rows, "cache_write_1h", price->rates.cache_write_1h);
    row_number_or_null(rows, "output", price->rates.output);
    row_count(rows, "long_above", price->long_context_above ? price->long_context_above : UNKNOWN);
    row_number_or_null(rows, "fast_multiplier", price->fast_multiplier > 0 ? price->fast_multiplier : NAN);
    row_count(rows, "context_window", price->context_window ? price->context_window : UNKNOWN);
    row_text(rows, "source", line->price ? PRICE_SOURCE_NAMES[price->source] : NULL);
    row_text(rows, "as_of", price->as_of);
    row_end(rows);
}

static void print_rows(const struct price_list *list, bool only_used, enum output_format format)
{
    struct row_writer rows = rows_begin(format);
    rows_name_column_list(&rows, FIELDS);
    LIST_EACH (const struct price_line, line, list->lines)
        if (line->sessions || !only_used)
            add_row(&rows, line);
    rows_end(&rows);
}

static void add_cells(struct markdown_table *table, const struct price_line *line, struct arena *arena)
{
    const struct price *price = line->price;
    markdown_table_add(table, arena_adopt(arena, text_line(line->model, LONGEST_NAME)));
    markdown_table_add(table, arena_printf(arena, "%s%s", text_or(price->as_of, "config"),
                                           price->source == PRICE_IMPORTED ? " import" : ""));
    const double rates[] = {price->rates.input, price->rates.cache_read, price->rates.cache_write, price->rates.output};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        markdown_table_add(table, arena_printf(arena, "%g%s", rates[i], price->is_floor ? "+" : ""));
    markdown_table_add(table, price->context_window ? number_short(price->context_window).text : "-");
}

static void print_table(struct price_list *list, bool in_use)
{
    static const char *const HEADINGS[] = {"Model", "As of", "Input", "Read", "Write", "Output", "Window"};
    struct markdown_table table = {.column_count = COUNT_OF(HEADINGS), .text_columns = 2};
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++)
        markdown_table_add(&table, HEADINGS[i]);
    LIST_EACH (const struct price_line, line, list->lines)
        if (line->price && (line->sessions > 0) == in_use)
            add_cells(&table, line, &list->arena);
    bool any = table.cells.count > table.column_count;
    struct buf text = {0};
    markdown_table_finish(&table, &text);
    if (any) {
        print_styled(STYLE_HEADING, "%s, in US dollars for a million tokens\n\n", in_use ? "In use" : "Not in use");
        print_styled(STYLE_PLAIN, "%s\n", text.data);
    }
    buf_release(&text);
}

static void print_unpriced(struct price_list *list)
{
    bool any = false;
    LIST_EACH (const struct price_line, line, list->lines) {
        if (line->price)
            continue;
        if (!any)
            print_styled(STYLE_WARNING, "In use without a price\n\n");
        any = true;
        print_styled(STYLE_PLAIN, "- %s: %s%s\n", arena_adopt(&list->arena, text_line(line->model, LONGEST_NAME)),
                     number_of(line->sessions, "session").text,
                     line->lacks_cost ? "" : ", costed by what the client logged");
    }
    if (any)
        print_text("\nAdd prices with `daybook prices import FILE`; `daybook prices --help` says where\nto get one.\n");
    else
        print_text("Every model in use has a price.\n");
}

static bool list_prices(struct invocation *invocation, struct error *err)
{
    if (!invocation_open_history(invocation, err))
        return false;
    bool only_used = invocation_option(invocation, "in-use");
    struct price_list list;
    bool ok = price_list_build(invocation->query, &invocation->filter, &list, err);
    if (ok && invocation->format != FORMAT_TEXT) {
        print_rows(&list, only_used, invocation->format);
    } else if (ok) {
        if (!only_used)
            print_table(&list, false);
        print_table(&list, true);
        print_unpriced(&list);
    }
    if (ok && prices_trouble(query_prices(invocation->query, NULL)))
        print_warning("%s", prices_trouble(query_prices(invocation->query, NULL)));
    price_list_release(&list);
    return ok;
}

static bool import_prices(struct invocation *invocation, struct error *err)
{
    struct price_import import;
    if (!prices_import(&invocation->settings, invocation->operands.items[1], time_now(), &import, err))
        return false;
    if (invocation->format == FORMAT_TEXT) {
        print_styled(STYLE_PLAIN, "Imported the prices of %s from %s's list. They apply to all history.\n",
                     number_of(import.models, "model").text, import.format);
        return true;
    }
    struct row_writer rows = rows_begin(invocation->format);
    row_text(&rows, "format", import.format);
    row_int(&rows, "models", import.models);
    row_end(&rows);
    rows_end(&rows);
    return true;
}

static bool run(struct invocation *invocation, struct error *err)
{
    if (!invocation->operands.count)
        return list_prices(invocation, err);
    if (invocation->operands.count != 2 || !text_equal(invocation->operands.items[0], "import"))
        return error_set(err, ERROR_USAGE, "prices takes nothing, or import FILE (see `daybook prices --help`)");
    return import_prices(invocation, err);
}

const struct command prices_command = {
    .name = "prices",
    .operands = "[import FILE]",
    .summary = "List the rates, and the models in use without one",
    .details =
        "import takes a newer price list that you have downloaded, in place of the one imported before: "
        "https://models.dev/api.json, or model_prices_and_context_window.json from https://github.com/BerriAI/litellm. "
        "A [price MODEL] section in the config overrules it.",
    .options = (const struct option_info[]){{"in-use", NULL, "Only the models that your sessions used"}, {0}},
    .flags = TAKES_FILTERS | TAKES_PATHS | PRINTS_JSON | PRINTS_CSV,
    .most_operands = 2,
    .run = run,
};
