#include "store/report/standup/standup.h"

#include "store/report/markdown.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <inttypes.h>

enum {
    TITLE_LIMIT = 80,
    NAME_LIMIT = 200,
};

static const char *pr_label(enum pr_state state)
{
    static const char *const LABELS[] = {
        [PR_UNKNOWN] = "PR", [PR_OPEN] = "Open", [PR_DRAFT] = "Draft", [PR_MERGED] = "Merged", [PR_CLOSED] = "Closed"};
    return LABELS[state];
}

const char *loose_end_label(const struct ending *ending, struct arena *arena)
{
    switch (ending->kind) {
    case ENDING_ERROR:
        return "Stopped on an error";
    case ENDING_TESTS_FAILING:
        return "Tests failing";
    case ENDING_QUESTION:
        return "Waiting for an answer";
    default:
        return arena_printf(arena, "%s left in the plan", number_of(ending->steps_left, "step").text);
    }
}

const char *standup_empty_message(const struct standup *standup, struct arena *arena)
{
    struct buf message = {0};
    buf_puts(&message, "No work with an agent");
    if (standup->since_ms > 1)
        buf_printf(&message, " since %s", time_local(standup->since_ms, "%Y-%m-%d %H:%M").text);
    if (standup->until_ms)
        buf_printf(&message, " until %s", time_local(standup->until_ms, "%Y-%m-%d %H:%M").text);
    buf_putc(&message, '.');
    if (standup->last_active_ms)
        buf_printf(&message, " The last before that was on %s.", time_local(standup->last_active_ms, "%Y-%m-%d").text);
    return arena_take(arena, &message);
}

static void add_heading(struct buf *out, const char *title, const char *branch, const char *repository)
{
    buf_puts(out, "**");
    markdown_add_text(out, title, TITLE_LIMIT);
    buf_puts(out, "**");
    if (!repository && !branch)
        return;
    buf_puts(out, " (");
    if (branch) {
        markdown_add_code(out, branch, NAME_LIMIT);
        buf_puts(out, repository ? " branch, " : " branch");
    }
    if (repository)
        markdown_add_code(out, repository, NAME_LIMIT);
    buf_putc(out, ')');
}

static void add_prs(struct buf *out, const struct standup_item *item)
{
    LIST_EACH (const struct standup_pr, entry, item->prs) {
        char *number = xformat("#%" PRId64, entry->pr.number);
        buf_printf(out, "  - %s: ", pr_label(entry->pr.state));
        markdown_add_link(out, number, entry->pr.url);
        buf_puts(out, entry->pr.state == PR_UNKNOWN ? " (state unknown)\n" : "\n");
        free(number);
    }
    buf_puts(out, item->prs.count ? "" : "  - No PR found\n");
}

static void add_item(struct buf *out, const struct standup_item *item)
{
    buf_putc(out, '\n');
    add_heading(out, item->title, item->branch, item->repository);
    buf_puts(out, "\n  - ");
    markdown_add_text(out, item->status, SIZE_MAX);
    for (size_t i = 0; i < item->key_files.count; i++) {
        buf_puts(out, i ? ", " : "\n  - Key files: ");
        markdown_add_text(out, item->key_files.items[i], NAME_LIMIT);
        buf_puts(out, strings_contain(&item->inferred_files, item->key_files.items[i]) ? " (inferred)" : "");
    }
    buf_putc(out, '\n');
    add_prs(out, item);
    buf_puts(out, "  - Session: ");
    markdown_add_code(out, item->start.session_id, NAME_LIMIT);
    buf_putc(out, '\n');
}

static void add_loose_end(struct buf *out, const struct loose_end *end, struct arena *scratch)
{
    buf_putc(out, '\n');
    add_heading(out, end->title, NULL, end->repository);
    buf_printf(out, "\n  - %s%s", loose_end_label(&end->ending, scratch), end->ending.detail ? ": " : "");
    if (end->ending.detail && end->ending.kind == ENDING_TESTS_FAILING)
        markdown_add_code(out, end->ending.detail, SIZE_MAX);
    else
        markdown_add_text(out, end->ending.detail, SIZE_MAX);
    buf_puts(out, "\n  - Session: ");
    markdown_add_code(out, end->session_id, NAME_LIMIT);
    buf_putc(out, '\n');
}

void standup_add_markdown(const struct standup *standup, struct buf *out)
{
    struct arena scratch = {0};
    int64_t day_ms = standup->until_ms ? MIN(standup->until_ms - 1, standup->now_ms) : standup->now_ms;
    buf_printf(out, "Standup for %s:\n", time_local(day_ms, "%Y-%m-%d").text);
    if (!standup->items.count)
        buf_printf(out, "\n%s\n", standup_empty_message(standup, &scratch));
    LIST_EACH (const struct standup_item, item, standup->items) {
        bool opens_section = item == standup->items.items || item[-1].done != item->done;
        if (opens_section)
            buf_puts(out, item->done ? "\n**✅ Done**\n" : "\n**🚧 In Progress**\n");
        if (!item->repository && (opens_section || item[-1].repository))
            buf_puts(out, "\n*Other*\n");
        add_item(out, item);
    }
    buf_puts(out, standup->loose_ends.count ? "\n**🧵 Loose ends**\n" : "");
    LIST_EACH (const struct loose_end, end, standup->loose_ends)
        add_loose_end(out, end, &scratch);
    arena_release(&scratch);
}
