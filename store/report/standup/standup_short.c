/* One line for each item, by repository: as a nested Markdown list, or for Slack. */
#include "store/report/standup/standup_text.h"

#include "store/report/markdown.h"
#include "store/report/slack.h"
#include "store/util/text.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    TITLE_LIMIT = 80,
};

static const struct dialect {
    const char *before_repository, *after_repository, *bullet;
    void (*add_text)(struct buf *out, const char *text, size_t limit);
    void (*add_link)(struct buf *out, const char *label, const char *url);
} DIALECTS[STANDUP_FORMAT_COUNT] = {
    [STANDUP_SHORT] = {"- **", "**", "  - ", markdown_add_text, markdown_add_link},
    [STANDUP_SLACK] = {"*", "*", "• ", slack_add_text, slack_add_link},
};

struct entry {
    const struct standup_item *item;
    int64_t group; /* its repository's place */
};

static int compare_weights(const void *left, const void *right)
{
    const struct standup_item *a = ((const struct entry *)left)->item, *b = ((const struct entry *)right)->item;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a, b);
}

static int compare_groups(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->group != b->group ? COMPARE(a->group, b->group) : compare_weights(left, right);
}

static void add_link(const struct dialect *dialect, const char *noun, int64_t number, const char *url, struct buf *out)
{
    char *label = xformat("%s #%" PRId64, noun, number);
    buf_puts(out, " · ");
    dialect->add_link(out, label, url);
    free(label);
}

static const char *item_line(const struct dialect *dialect, const struct standup_item *item, struct arena *arena)
{
    struct buf line = {0};
    buf_printf(&line, "%s%s ", dialect->bullet, item->done ? "✅" : "🚧");
    dialect->add_text(&line, item->title, TITLE_LIMIT);
    buf_puts(&line, " — ");
    char *status = arena_strdup(arena, item->status);
    if (!text_starts_with(status, "PR "))
        *status = (char)tolower((unsigned char)*status);
    dialect->add_text(&line, status, SIZE_MAX);
    LIST_EACH (const struct standup_pr, entry, item->prs)
        add_link(dialect, "PR", entry->pr.number, entry->pr.url, &line);
    LIST_EACH (const struct standup_issue, issue, item->issues)
        add_link(dialect, "issue", issue->number, issue->url, &line);
    return arena_take(arena, &line);
}

static const char *repository_line(const struct dialect *dialect, const char *repository, struct arena *arena)
{
    struct buf line = {0};
    buf_puts(&line, dialect->before_repository);
    dialect->add_text(&line, text_or(repository, "Other"), TITLE_LIMIT);
    buf_puts(&line, dialect->after_repository);
    return arena_take(arena, &line);
}

/* A repository stands where its heaviest item would, and work outside any comes last. */
void standup_short_lines(const struct standup *standup, const struct standup_style *style, struct arena *arena,
                         struct standup_lines *out)
{
    const struct dialect *dialect = &DIALECTS[style->format];
    LIST(struct entry) entries = {0};
    struct map groups = {0};
    for (size_t i = 0; i < standup->listed; i++)
        if (!standup_leaves_out(style, standup->items.items[i].key))
            LIST_ADD(entries, (struct entry){&standup->items.items[i], INT64_MAX});
    LIST_SORT(entries, compare_weights);
    LIST_EACH (struct entry, entry, entries)
        if (entry->item->repository)
            entry->group = *map_at(&groups, hash_text(entry->item->repository), entry - entries.items);
    LIST_SORT(entries, compare_groups);

    LIST_EACH (const struct entry, entry, entries) {
        if (entry == entries.items || entry[-1].group != entry->group)
            LIST_ADD(*out, (struct standup_line){repository_line(dialect, entry->item->repository, arena), NULL});
        LIST_ADD(*out, (struct standup_line){item_line(dialect, entry->item, arena), entry->item});
    }
    map_release(&groups);
    LIST_RELEASE(entries);
}
