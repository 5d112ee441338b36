#include "src/output/advice_output.h"
#include "src/output/output.h"
#include "store/report/advice/instructions.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

static bool parse_choice(struct invocation *invocation, struct numbers *out, struct error *err)
{
    LIST_EACH (const struct given_option, option, invocation->options) {
        for (const char *at = text_equal(option->name, "apply") ? option->value : NULL; at;) {
            at = text_skip_space(at);
            size_t length = strcspn(at, ",");
            int64_t number;
            if (!text_to_int(arena_strndup(&invocation->arena, at, length), &number))
                return error_set(err, ERROR_USAGE, "--apply takes numbers from the report, such as 1,3");
            LIST_ADD(*out, number);
            at = at[length] ? at + length + 1 : NULL;
        }
    }
    return true;
}

static void print_diff(const struct instructions_change *change)
{
    struct buf diff = {0};
    instructions_add_diff(&diff, change);
    const char *rest = buf_text(&diff), *line;
    for (size_t length; text_next_line(&rest, &line, &length);)
        print_styled(*line == '+' ? STYLE_GOOD : STYLE_MUTED, "%.*s\n", (int)length, line);
    buf_release(&diff);
}

static void print_change(struct invocation *invocation, const struct instructions_change *change, bool is_rehearsal)
{
    const char *path = arena_adopt(&invocation->arena, path_join(change->root, change->file));
    if (invocation->format == FORMAT_JSON) {
        struct rows rows = rows_begin(FORMAT_JSON);
        row_text(&rows, "file", path);
        row_int(&rows, "lines", (int64_t)change->new_lines);
        row_text(&rows, "text",
                 arena_strndup(&invocation->arena, buf_text(&change->after) + change->start, change->added));
        row_bool(&rows, "written", change->new_lines && !is_rehearsal);
        row_end(&rows);
        rows_end(&rows);
    } else if (!change->new_lines) {
        print_styled(STYLE_PLAIN, "The instructions say that already; %s is unchanged.\n", path);
    } else {
        print_diff(change);
        print_styled(STYLE_PLAIN, "\n%s %s to %s%s.\n", is_rehearsal ? "Would add" : "Added",
                     number_of((int64_t)change->new_lines, "line").text, change->creates ? "a new file, " : "", path);
    }
}

static bool apply(struct invocation *invocation, bool is_rehearsal, struct error *err)
{
    struct numbers chosen = {0};
    struct advice_report report = {0};
    struct instructions_change change = {0};
    bool ok = parse_choice(invocation, &chosen, err) &&
              advice_for_invocation(invocation, ADVICE_IMPROVE, &report, err) &&
              instructions_choose(&report, &chosen, &change, err) &&
              (is_rehearsal ? instructions_plan : instructions_write)(&change, err);
    if (ok)
        print_change(invocation, &change, is_rehearsal);
    instructions_change_release(&change);
    advice_report_release(&report);
    LIST_RELEASE(chosen);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    if (invocation_option(invocation, "apply"))
        return apply(invocation, invocation_option(invocation, "dry-run"), err);
    return print_advice(invocation, ADVICE_IMPROVE, err);
}

static const struct option_info OPTIONS[] = {
    {"apply", "N,…", "Write these proposals to the instructions"},
    {"dry-run", NULL, "With --apply, show the change and write nothing"},
    {0},
};

const struct command improve_command = {
    .name = "improve",
    .summary = "Propose lines for this repository's instructions",
    .details =
        "Corrections that you made, and commands that failed and then worked another way, in at least two "
        "sessions. Chosen lines go into .github/copilot-instructions.md, AGENTS.md or CLAUDE.md, whichever is "
        "found first, or else into a new AGENTS.md.",
    .options = OPTIONS,
    .flags = READS_HISTORY | TAKES_FILTERS | PRINTS_JSON,
    .run = run,
};
