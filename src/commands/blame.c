#include "src/output/origin_output.h"

#include "store/util/file.h"
#include "store/util/text.h"

#include <limits.h>
#include <string.h>

struct target {
    const char *path;
    int first, last;
};

/* FILE, FILE:LINE or FILE:FIRST-LAST. A column after the line, as compilers print it, is passed over. */
static bool parse_target(const char *operand, struct arena *arena, struct target *out, struct error *err)
{
    *out = (struct target){.path = operand};
    for (int tries = 0; tries < 2 && !file_exists(out->path); tries++) {
        const char *colon = strrchr(out->path, ':');
        if (!colon)
            break;
        char *lines = arena_strdup(arena, colon + 1), *dash = strpbrk(lines, "-,");
        if (dash)
            *dash = '\0';
        int64_t first, last;
        if (!text_to_int(lines, &first) || !text_to_int(dash ? dash + 1 : lines, &last) || first < 1 || last < first)
            return error_set(err, ERROR_USAGE, "%s is not a line or a range of lines, such as 12 or 12-20", colon + 1);
        *out = (struct target){arena_strndup(arena, out->path, (size_t)(colon - out->path)), (int)MIN(first, INT_MAX),
                               (int)MIN(last, INT_MAX)};
    }
    return true;
}

static void print_rows(const struct blame_report *report, enum output_format format)
{
    struct rows rows = origin_rows_begin(format, (const char *const[]){"line", "end_line", "commit", NULL});
    for (size_t i = 0, length; i < report->lines.count; i += length) {
        const struct blame_line *line = &report->lines.items[i];
        length = blame_run_length(report, i);
        if (line->origin == UNKNOWN)
            continue;
        row_origin_columns(&rows, &report->origins.items[line->origin]);
        row_int(&rows, "line", line->number);
        row_int(&rows, "end_line", line[length - 1].number);
        row_text(&rows, "commit", line->commit);
        row_end(&rows);
    }
    rows_end(&rows);
}

static const char *label_of(int origin, struct arena *arena)
{
    return origin == UNKNOWN ? "" : arena_printf(arena, "[%d]", origin + 1);
}

static void print_listing(const struct blame_report *report, struct arena *arena)
{
    int label_width = (int)strlen(label_of((int)report->origins.count - 1, arena));
    int number_width =
        report->lines.count ? (int)strlen(arena_printf(arena, "%d", LIST_LAST(report->lines)->number)) : 0;
    LIST_EACH (const struct blame_line, line, report->lines) {
        print_styled(STYLE_HEADING, "%-*s", label_width + (label_width > 0), label_of(line->origin, arena));
        print_styled(STYLE_MUTED, "%-7.7s %*d  ", text_or(line->commit, "new"), number_width, line->number);
        print_styled(STYLE_PLAIN, "%s\n", line->text);
    }
    for (size_t i = 0; i < report->origins.count; i++)
        print_origin(label_of((int)i, arena), &report->origins.items[i], arena);
    if (!report->origins.count)
        print_styled(STYLE_PLAIN, "\nNo session is known to have written %s.\n",
                     report->lines.count == 1 ? "this line" : "these lines");
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct target target;
    struct blame_report report = {0};
    bool ok = parse_target(invocation->operands.items[0], &invocation->arena, &target, err) &&
              blame_build(invocation->query, target.path, target.first, target.last, &report, err);
    if (ok && invocation->format == FORMAT_TEXT)
        print_listing(&report, &invocation->arena);
    else if (ok)
        print_rows(&report, invocation->format);
    if (report.caveat)
        print_warning("%s", report.caveat);
    blame_report_release(&report);
    return ok;
}

const struct command blame_command = {
    .name = "blame",
    .operands = "FILE[:LINE[-LINE]]",
    .summary = "Show the prompts that produced a file's lines",
    .details =
        "Goes through git blame and the edits that sessions recorded, so it also finds lines that a person "
        "committed later, or that nobody has yet. Each answer says how it is known: bound, recorded or inferred. "
        "A line that no agent wrote gets no session.",
    .flags = READS_HISTORY | PRINTS_JSON | PRINTS_CSV,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
