#include "store/git/rewrites.h"

#include "store/git/git.h"
#include "store/record/git_names.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <string.h>

/* The line for the commit, without the mark before it, or NULL. */
static const char *line_of(const char *listing, const char *hash, struct arena *arena)
{
    const char *line = strstr(listing, arena_printf(arena, "@%s", hash));
    return line ? arena_strndup(arena, line + 1, strcspn(line + 1, "\n")) : NULL;
}

/* A rewrite keeps the author's time. Two commits can share that too, but then the later builds on the earlier. */
static void drop_old(const char *listing, struct strings *hashes)
{
    struct arena arena = {0};
    struct map later_times = {0};
    struct buf parents_of_kept = {0};
    for (size_t i = hashes->count; i-- > 0;) {
        const char *line = line_of(listing, hashes->items[i], &arena), *time = line ? strchr(line, ' ') : NULL;
        char *parents = NULL;
        if (!time)
            continue;
        bool is_last_of_its_time = map_add(&later_times, strtoull(time, &parents, 10));
        if (is_last_of_its_time || strstr(buf_text(&parents_of_kept), arena_printf(&arena, " %s", hashes->items[i])))
            buf_puts(&parents_of_kept, parents);
        else
            memmove(hashes->items + i, hashes->items + i + 1, (--hashes->count - i) * sizeof *hashes->items);
    }
    buf_release(&parents_of_kept);
    map_release(&later_times);
    arena_release(&arena);
}

void rewrites_drop_old(const char *folder, const struct hash_lists *lists, const atomic_bool *cancel)
{
    struct buf names = {0}, listing = {0};
    LIST_EACH (struct strings *const, hashes, *lists)
        LIST_EACH (const char *const, hash, **hashes)
            if (git_is_commit_hash(*hash))
                buf_printf(&names, "%s\n", *hash);
    const char *const args[] = {GIT_NO_FETCHING, "rev-list", "--ignore-missing", "--no-walk", "--format=@%H %at %P",
                                "--stdin",       NULL};
    if (names.length && git_ask(folder, cancel, args, &names, &listing))
        LIST_EACH (struct strings *const, hashes, *lists)
            drop_old(buf_text(&listing), *hashes);
    buf_release(&listing);
    buf_release(&names);
}
