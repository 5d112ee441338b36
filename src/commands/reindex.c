#include "src/invocation.h"

#include "src/output/output.h"
#include "store/ops/auto_sync.h"
#include "store/util/number.h"

struct tally {
    const char *name, *label;
    int64_t before, after;
};

static void print_rows(enum output_format format, const struct tally *tallies, size_t count,
                       const struct refresh_result *result)
{
    struct row_writer rows = rows_begin(format);
    for (const struct tally *tally = tallies; tally < tallies + count; tally++) {
        row_text(&rows, "kind", tally->name);
        row_int(&rows, "before", tally->before);
        row_int(&rows, "after", tally->after);
        row_int(&rows, "delta", tally->after - tally->before);
        row_int(&rows, "processed", result->processed);
        row_int(&rows, "skipped", result->skipped);
        row_end(&rows);
    }
    rows_end(&rows);
}

static void print_table(const struct tally *tallies, size_t count, const struct refresh_result *result)
{
    print_styled(STYLE_STRONG, "| %-8s | %9s | %9s | %9s |\n", "", "Before", "After", "Delta");
    print_text("|----------|----------:|----------:|----------:|\n");
    for (const struct tally *tally = tallies; tally < tallies + count; tally++) {
        char *delta =
            xformat("%s%s", tally->after > tally->before ? "+" : "", number_grouped(tally->after - tally->before).text);
        print_styled(STYLE_PLAIN, "| %-8s | %9s | %9s | %9s |\n", tally->label, number_grouped(tally->before).text,
                     number_grouped(tally->after).text, delta);
        free(delta);
    }
    print_styled(STYLE_PLAIN, "\n%s processed, %s skipped.\n", number_of(result->processed, "session").text,
                 number_grouped(result->skipped).text);
}

/* The index is up to date whatever becomes of this, so a failure is only a warning. */
static void send_if_wanted(struct invocation *invocation)
{
    if (!auto_sync_is_on(&invocation->settings))
        return;
    struct error cause;
    struct buf warning = {0};
    struct query *query = query_open(&invocation->settings, &cause);
    if (!query || !auto_sync_run(query, &warning, &cause))
        print_warning("%s", cause.message);
    else if (warning.length)
        print_warning("%s", warning.data);
    query_close(query);
    buf_release(&warning);
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct refresh_result result;
    struct refresh_options options = {.force = invocation_option(invocation, "force"), .count = true};
    bool ok = invocation_refresh(invocation, options, &result, err);
    const struct tally tallies[] = {
        {"sessions", "Sessions", result.before.sessions, result.after.sessions},
        {"turns", "Turns", result.before.turns, result.after.turns},
        {"files", "Files", result.before.files, result.after.files},
        {"refs", "Refs", result.before.refs, result.after.refs},
    };
    if (ok && invocation->format == FORMAT_TEXT)
        print_table(tallies, COUNT_OF(tallies), &result);
    else if (ok)
        print_rows(invocation->format, tallies, COUNT_OF(tallies), &result);
    refresh_result_release(&result);
    if (ok)
        send_if_wanted(invocation);
    return ok;
}

const struct command reindex_command = {
    .name = "reindex",
    .summary = "Bring the index up to date and show what changed",
    .details =
        "Every command does this by itself. A session whose files did not change is skipped. With `auto = true` under "
        "[sync] in the config, it then syncs.",
    .options = (const struct option_info[]){{"force", NULL, "Forget the index and read every session again"}, {0}},
    .flags = PRINTS_JSON | PRINTS_CSV,
    .run = run,
};
