/* From a patchwork's scraps to the hunks of its net change. */
#include "store/report/diff/patchwork.h"
#include "store/source/kit/diff.h"
#include "store/util/text.h"

enum {
    CONTEXT_LINES = 3
};

static bool is_changed(const struct scrap *scrap)
{
    return scrap->line.sign == '+' || scrap->line.sign == '-';
}

static const struct scrap *next_with_sign(const struct scrap **from, char sign)
{
    while ((*from)->line.sign != sign)
        ++*from;
    return (*from)++;
}

/* One edit may put back what another took out, so the two sides of a run of changes are compared afresh. */
static void add_net_run(struct scraps *out, const struct scrap *run, size_t count)
{
    struct buf old = {0}, new = {0}, diff = {0};
    for (size_t i = 0; i < count; i++)
        buf_printf(scrap_is_removed(&run[i]) ? &old : &new, "%s\n", run[i].line.text);
    diff_of_replacement(&diff, old.data, new.data);
    const struct scrap *next_old = run, *next_new = run;
    const char *rest = diff.data, *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        if (*line == ' ')
            next_with_sign(&next_new, '+');
        struct scrap scrap = *line == '+' ? *next_with_sign(&next_new, '+') : *next_with_sign(&next_old, '-');
        scrap.line.sign = *line;
        LIST_ADD(*out, scrap);
    }
    buf_release(&old);
    buf_release(&new);
    buf_release(&diff);
}

static struct scraps net_scraps(const struct scraps *scraps)
{
    struct scraps net = {0};
    for (size_t at = 0; at < scraps->count;) {
        size_t end = at;
        while (end < scraps->count && is_changed(&scraps->items[end]))
            end++;
        if (end > at)
            add_net_run(&net, &scraps->items[at], end - at);
        else
            LIST_ADD(net, scraps->items[end++]);
        at = end;
    }
    return net;
}

static bool sees_change(const struct scraps *scraps, size_t from, int direction)
{
    size_t at = from;
    for (int distance = 0; distance <= CONTEXT_LINES && at < scraps->count && !scrap_is_gap(&scraps->items[at]);
         distance++) {
        if (is_changed(&scraps->items[at]))
            return true;
        at += (size_t)direction;
    }
    return false;
}

static int64_t line_after(int64_t number, const struct scrap *scrap, char absent_sign)
{
    if (number == UNKNOWN || scrap->gap_lines == UNKNOWN)
        return UNKNOWN;
    return number + (scrap_is_gap(scrap) ? scrap->gap_lines : scrap->line.sign != absent_sign);
}

struct patch patchwork_finish(struct patchwork *work)
{
    struct patch patch = {.creates = work->created, .deletes = work->deleted};
    struct scraps net = net_scraps(&work->scraps);
    int64_t old_number = 1, new_number = 1;
    bool in_hunk = false;
    for (size_t at = 0; at < net.count; at++) {
        const struct scrap *scrap = &net.items[at];
        /* Without numbers, every line of context may be needed to find the place. */
        bool unnumbered_line = old_number == UNKNOWN && !scrap_is_gap(scrap);
        bool shown = unnumbered_line || sees_change(&net, at, 1) || sees_change(&net, at, -1);
        if (shown && !in_hunk)
            patch_begin_hunk(&patch, old_number, new_number);
        if (shown)
            patch_add_line(&patch, scrap->line);
        in_hunk = shown;
        old_number = line_after(old_number, scrap, '+');
        new_number = line_after(new_number, scrap, '-');
    }
    patch_drop_idle_hunks(&patch);
    LIST_RELEASE(net);
    LIST_RELEASE(work->scraps);
    *work = (struct patchwork){0};
    return patch;
}
