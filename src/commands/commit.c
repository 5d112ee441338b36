#include "src/output/origin_output.h"

#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

static void print_rows(const struct commit_report *report, enum output_format format)
{
    struct rows rows = origin_rows_begin(format, (const char *const[]){"commit", "files", "made_commit", NULL});
    LIST_EACH (const struct origin, origin, report->origins) {
        row_origin_columns(&rows, origin);
        row_text(&rows, "commit", report->commit.hash);
        row_strings(&rows, "files", &origin->files);
        row_bool(&rows, "made_commit", origin->committed);
        row_end(&rows);
    }
    rows_end(&rows);
}

static void print_report(const struct commit_report *report, struct arena *arena)
{
    const struct commit *commit = &report->commit;
    const char *message = text_or(commit->message, "");
    print_styled(STYLE_HEADING, "%.7s", commit->hash);
    print_styled(STYLE_BOLD, "%s%.*s\n", *message ? " " : "", (int)strcspn(message, "\n"), message);
    if (commit->message)
        print_styled(STYLE_MUTED, "%s · %s\n", commit->author_name,
                     time_local(commit->committed_ms, "%Y-%m-%d %H:%M").text);
    for (size_t i = 0; i < report->origins.count; i++) {
        const struct origin *origin = &report->origins.items[i];
        print_origin(arena_printf(arena, "[%zu]", i + 1), origin, arena);
        LIST_EACH (const char *, file, origin->files)
            print_styled(STYLE_MUTED, "    changed %s\n", *file);
        if (origin->committed)
            print_styled(STYLE_MUTED, "    made the commit\n");
    }
    if (!report->origins.count)
        print_styled(STYLE_PLAIN, "\nNo session is known to be behind it. If one is: daybook bind ID %.7s\n",
                     commit->hash);
}

static bool run(struct invocation *invocation, struct error *err)
{
    const char *revision = invocation->operands.count ? invocation->operands.items[0] : "HEAD";
    struct commit_report report;
    bool ok = commit_build(invocation->query, NULL, revision, &report, err);
    if (ok && invocation->format == FORMAT_TEXT)
        print_report(&report, &invocation->arena);
    else if (ok)
        print_rows(&report, invocation->format);
    if (ok && report.caveat)
        print_warning("%s", report.caveat);
    commit_report_release(&report);
    return ok;
}

const struct command commit_command = {
    .name = "commit",
    .operands = "[REV]",
    .summary = "Show the sessions and turns behind a commit",
    .details =
        "REV is any name that git knows for a commit of the current repository, HEAD by default. Elsewhere a "
        "hash still finds the sessions that made it or are bound to it. Each answer says how it is known: bound, "
        "recorded or inferred. bind and unbind correct it.",
    .flags = READS_HISTORY | PRINTS_JSON | PRINTS_CSV,
    .most_operands = 1,
    .run = run,
};
