/* A thread's files. Each may be there more than once: compressed, archived, or in a second home. */
#include "store/source/codex/codex.h"

#include "store/source/kit/log_copies.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

/* What follows the thread's id in the file's name: "" for its first file, else an id that sorts by time. */
static const char *rollout_of(const struct unit_file *file)
{
    return text_or(strrchr(path_name(file->path), '_'), "");
}

static int by_rollout(const void *left, const void *right)
{
    const char *a = rollout_of(left), *b = rollout_of(right);
    return strncmp(a, b, MAX(strcspn(a, "."), strcspn(b, ".")));
}

void codex_list_rollouts(const struct unit *unit, struct strings *paths)
{
    struct unit all = {0};
    LIST_EACH (const struct unit_file, file, unit->files)
        if (file->role == CODEX_ROLLOUT)
            LIST_ADD(all.files, *file);
    LIST_SORT(all.files, by_rollout);
    for (size_t first = 0, end = 0; first < all.files.count; first = end) {
        while (end < all.files.count && by_rollout(&all.files.items[first], &all.files.items[end]) == 0)
            end++;
        struct unit copies = {.id = unit->id, .files = {all.files.items + first, end - first, 0}};
        LIST_ADD(*paths, log_fullest_copy(&copies, CODEX_ROLLOUT, NULL));
    }
    unit_release(&all);
}
