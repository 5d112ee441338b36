#include "store/index/visit_guess.h"

#include "store/index/grouping.h"
#include "store/record/worktrees.h"
#include "store/util/file.h"
#include "store/util/path.h"

#include <string.h>

/* The path of the latest fact that tells of the nearest folder above this one, or NULL. */
static const char *nearest_known(const struct folder_memory *memory, const char *home, const char *folder)
{
    const char *nearest = NULL;
    size_t longest = 0;
    LIST_EACH (const struct folder_fact, fact, memory->facts) {
        const char *const told[] = {fact->path, fact->root, fact->main};
        for (size_t i = 0; i < COUNT_OF(told); i++)
            if (path_below(told[i], folder) && strlen(told[i]) >= longest && folder_may_hold_project(told[i], home)) {
                nearest = fact->path;
                longest = strlen(told[i]);
            }
    }
    return nearest;
}

static bool worktree_seems_excluded(const struct folder_memory *memory, const struct settings *settings,
                                    const struct session *session, const char *folder)
{
    struct worktree worktree;
    if (!worktree_of_path(folder, NULL, &worktree))
        return false;
    struct arena arena = {0};
    const char *known = nearest_known(memory, settings->home, worktree_main_checkout(folder, &arena));
    const char *name = arena_strndup(&arena, worktree.name, worktree.name_length);
    bool seems = known ? folder_memory_matches(memory, settings, "history", known, session->created_ms)
                       : config_matches(settings, "history", "exclude", name, NULL);
    arena_release(&arena);
    return seems;
}

bool visit_seems_excluded(const struct folder_memory *memory, const struct settings *settings,
                          const struct session *session, const char *folder)
{
    if (folder_memory_recall(memory, folder) || (file_is_folder(folder) && folder_is_in_own_checkout(session, folder)))
        return false;
    const char *known = nearest_known(memory, settings->home, folder);
    return folder_memory_matches(memory, settings, "history", known, session->created_ms) ||
           worktree_seems_excluded(memory, settings, session, folder);
}
