/* The full format: Markdown with a few lines for each item, and the loose ends. */
#include "store/report/standup/standup_text.h"

#include "store/report/markdown.h"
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
    buf_puts(out, item->lacks_pr ? "  - No PR found\n" : "");
}

static void add_issues(struct buf *out, const struct standup_item *item)
{
    if (!item->issues.count)
        return;
    buf_puts(out, item->issues.count > 1 ? "  - Issues: " : "  - Issue: ");
    LIST_EACH (const struct standup_issue, issue, item->issues) {
        char *number = xformat("#%" PRId64, issue->number);
        buf_puts(out, issue == item->issues.items ? "" : ", ");
        markdown_add_link(out, number, issue->url);
        free(number);
    }
    buf_putc(out, '\n');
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
    add_issues(out, item);
    buf_puts(out, "  - Session: ");
    markdown_add_code(out, item->start.session_id, NAME_LIMIT);
    buf_putc(out, '\n');
}

static void add_loose_end(struct buf *out, const struct standup_item *item, const struct loose_end *end,
                          struct arena *scratch)
{
    buf_putc(out, '\n');
    add_heading(out, item->title, NULL, item->repository);
    buf_printf(out, "\n  - %s%s", loose_end_label(&end->ending, scratch), end->ending.detail ? ": " : "");
    if (end->ending.detail && end->ending.kind == ENDING_TESTS_FAILING)
        markdown_add_code(out, end->ending.detail, SIZE_MAX);
    else
        markdown_add_text(out, end->ending.detail, SIZE_MAX);
    buf_puts(out, "\n  - Session: ");
    markdown_add_code(out, end->session_id, NAME_LIMIT);
    buf_putc(out, '\n');
}

void standup_add_full_items(const struct standup *standup, const struct standup_style *style, struct buf *out)
{
    struct arena scratch = {0};
    struct buf ends = {0};
    const struct standup_item *before = NULL;
    for (size_t i = 0; i < standup->listed; i++) {
        const struct standup_item *item = &standup->items.items[i];
        if (standup_leaves_out(style, item->key))
            continue;
        bool opens_section = !before || before->done != item->done;
        if (opens_section)
            buf_puts(out, item->done ? "\n**✅ Done**\n" : "\n**🚧 In Progress**\n");
        if (!item->repository && (opens_section || before->repository))
            buf_puts(out, "\n*Other*\n");
        add_item(out, item);
        for (size_t end = 0; end < item->loose_end_count; end++)
            add_loose_end(&ends, item, &standup->loose_ends.items[item->first_loose_end + end], &scratch);
        before = item;
    }
    if (ends.length)
        buf_printf(out, "\n**🧵 Loose ends**\n%s", ends.data);
    buf_release(&ends);
    arena_release(&scratch);
}
