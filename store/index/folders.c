#include "store/index/folders.h"

#include "store/git/git.h"
#include "store/record/agents.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

static bool recall(struct index *index, const char *path, struct arena *arena, struct git_folder *out)
{
    bool known = false;
    struct stmt *row = index_select(index, "SELECT git_root, repository FROM folder WHERE path = ?1", VALUES(path));
    while (index_next(index, row)) {
        *out = (struct git_folder){stmt_copy(row, 0, arena), stmt_copy(row, 1, arena)};
        known = true;
    }
    return known;
}

static bool describe(struct index *index, const char *path, bool trust_memory, struct arena *arena,
                     struct git_folder *out)
{
    static const char REREAD_SESSIONS[] =
        "UPDATE unit SET signature = 0, base_signature = 0 WHERE key IN (SELECT key FROM session WHERE cwd = ?1)";
    bool known = recall(index, path, arena, out);
    struct git_folder now;
    if ((known && trust_memory) || !map_add(&index->folders_asked, hash_text(path)) ||
        !git_describe_folder(path, arena, &now))
        return known;
    if (known && text_equal(out->root, now.root) && text_equal(out->repository, now.repository))
        return true;
    index_write(index, "INSERT OR REPLACE INTO folder (path, git_root, repository) VALUES (?1, ?2, ?3)",
                VALUES(path, now.root, now.repository));
    if (known)
        index_write(index, REREAD_SESSIONS, VALUES(path));
    *out = now;
    return true;
}

/* What stands before `marker`, which is spelt with slashes, where the path has it with either kind. */
static const char *path_before(const char *path, const char *marker, struct arena *arena)
{
    char *spelling = xstrdup(marker);
    const char *found = strstr(path, spelling);
    for (char *slash = spelling; (slash = strchr(slash, '/'));)
        *slash = '\\';
    if (!found)
        found = strstr(path, spelling);
    free(spelling);
    return found && found > path ? arena_strndup(arena, path, (size_t)(found - path)) : NULL;
}

/* Where agents and people keep worktrees, the path still tells the main checkout after the worktree is gone. */
static const char *main_checkout(const char *path, struct arena *arena)
{
    const char *checkout = NULL;
    for (int i = 0; i < AGENT_COUNT && !checkout; i++)
        if (AGENT_TABLE[i]->worktree_folder)
            checkout = path_before(path, arena_printf(arena, "/%s/", AGENT_TABLE[i]->worktree_folder), arena);
    if (!checkout)
        checkout = path_before(path, "/.worktrees/", arena);
    return checkout ? checkout : path_before(path, ".worktrees/", arena);
}

static const char *repository_named_after(const char *root, struct arena *arena)
{
    const char *name = path_name(root);
    if (!path_is_windows(root))
        return name;
    struct buf folded = {0};
    text_add_folded(&folded, name, strlen(name));
    return arena_take(arena, &folded);
}

void folders_place_session(struct index *index, struct session *session, bool merely_grew, struct arena *arena)
{
    const char *path = session->cwd ? session->cwd : session->git_root;
    if (!path || (session->repository && session->git_root))
        return;
    struct git_folder folder = {0};
    bool told = describe(index, path, merely_grew, arena, &folder);
    session->git_root = session->git_root ? session->git_root : folder.root;
    session->repository = session->repository ? session->repository : folder.repository;
    const char *checkout = told || session->repository ? NULL : main_checkout(path, arena);
    if (checkout && describe(index, checkout, merely_grew, arena, &folder))
        session->repository = folder.repository;
    if (!session->repository && (checkout || session->git_root))
        session->repository = repository_named_after(checkout ? checkout : session->git_root, arena);
}
