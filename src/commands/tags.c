#include "src/command.h"
#include "src/output/output.h"

#include "store/query/tags.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

static void print_rows(const struct tag_counts *counts, enum output_format format)
{
    const char *columns[] = {"tag", "sessions", "updated_at"};
    struct row_writer rows = rows_begin(format);
    rows_name_columns(&rows, &(struct strings){.items = columns, .count = COUNT_OF(columns)});
    LIST_EACH (const struct tag_count, count, *counts) {
        row_text(&rows, "tag", count->tag);
        row_int(&rows, "sessions", count->sessions);
        row_time(&rows, "updated_at", count->updated_ms);
        row_end(&rows);
    }
    rows_end(&rows);
}

static void print_counts(const struct tag_counts *counts, struct arena *arena)
{
    if (counts->count)
        print_styled(STYLE_MUTED, "Sessions  Last  Tag\n");
    else
        print_text("No tags. Add one with: daybook tag ID TAG\n");
    LIST_EACH (const struct tag_count, count, *counts)
        print_styled(STYLE_PLAIN, "%8lld  %4s  %s\n", (long long)count->sessions,
                     time_age(count->updated_ms, time_now()).text, arena_adopt(arena, text_line(count->tag, SIZE_MAX)));
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct tag_counts counts = {0};
    bool ok = query_tag_counts(invocation->query, &invocation->filter, &counts, err);
    counts.count = MIN(counts.count, invocation->limit);
    if (ok && invocation->format == FORMAT_TEXT)
        print_counts(&counts, &invocation->arena);
    else if (ok)
        print_rows(&counts, invocation->format);
    tag_counts_release(&counts);
    return ok;
}

const struct command tags_command = {
    .name = "tags",
    .summary = "Count the sessions that have each tag",
    .flags = READS_HISTORY | TAKES_FILTERS | TAKES_LIMIT | PRINTS_JSON | PRINTS_CSV,
    .run = run,
};
