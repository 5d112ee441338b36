#include "store/exchange/import.h"
#include "src/command.h"
#include "src/output/notices.h"
#include "src/output/output.h"
#include "store/util/number.h"

static void print_result(const struct invocation *invocation, const struct import_result *result)
{
    if (invocation->format != FORMAT_TEXT) {
        struct row_writer rows = rows_begin(invocation->format);
        row_int(&rows, "added", result->added);
        row_int(&rows, "updated", result->updated);
        row_int(&rows, "unchanged", result->unchanged);
        row_int(&rows, "hidden", result->hidden);
        row_int(&rows, "marks", result->marks);
        row_int(&rows, "skipped", result->notices.count);
        row_int(&rows, "set_aside", result->set_aside);
        row_end(&rows);
        rows_end(&rows);
        return;
    }
    print_styled(STYLE_PLAIN, "Sessions: %s added, %s updated, %s already here", number_grouped(result->added).text,
                 number_grouped(result->updated).text, number_grouped(result->unchanged).text);
    if (result->hidden)
        print_styled(STYLE_PLAIN, ", %s left out as hidden", number_grouped(result->hidden).text);
    if (result->set_aside)
        print_styled(STYLE_PLAIN, ", %s set aside", number_grouped(result->set_aside).text);
    print_styled(STYLE_PLAIN, ". Tags, notes and other marks: %s added.\n", number_grouped(result->marks).text);
    if (result->set_aside)
        print_text("What was set aside says things in other words than the copy here; `daybook archive` lists it.\n");
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct import_result result = {0};
    bool ok = import_files(invocation->query, &invocation->operands, &result, err);
    int64_t skipped = result.notices.count, changes = result.added + result.updated + result.marks;
    bool read_any = changes || result.unchanged || result.hidden || result.set_aside;
    print_notices(&result.notices);
    ok = ok && (!changes || invocation_open_history(invocation, err));
    if (ok && (read_any || !skipped))
        print_result(invocation, &result);
    notices_release(&result.notices);
    return ok && (!skipped || error_set(err, ERROR_FAILED, "%s",
                                        read_any ? "the rest was imported"
                                                 : "nothing was imported; it takes what"
                                                   " `daybook export --format jsonl` writes"));
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE…",
    .summary = "Read sessions that export wrote as JSONL",
    .details =
        "Sessions go into the archive, and their tags, notes, names, stars and bindings into the journal. A copy"
        " is joined with the one here, or set aside, so importing twice changes nothing. A FILE of - is standard "
        "input.",
    .flags = READS_HISTORY | TAKES_PATHS | PRINTS_JSON | PRINTS_CSV,
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
