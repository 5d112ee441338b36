#include "store/index/folders.h"

#include "store/git/git.h"
#include "store/record/worktrees.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

static void reread_sessions(struct index *index, const char *path)
{
    index_write(index,
                "UPDATE unit SET signature = 0, base_signature = 0"
                " WHERE key IN (SELECT key FROM session WHERE coalesce(cwd, git_root) = ?1)",
                VALUES(path));
}

static enum git_answer ask_git(struct index *index, const char *path, struct arena *arena)
{
    int64_t asked;
    if (map_get(&index->folders_asked, hash_text(path), &asked))
        return (enum git_answer)asked;
    struct git_folder now;
    enum git_answer answer = git_ask_about_folder(path, arena, &now);
    map_put(&index->folders_asked, hash_text(path), answer);
    if (answer != GIT_TOLD)
        return answer;
    bool was_known = folder_memory_recall(&index->folders, path) != NULL;
    size_t facts = index->folders.facts.count;
    /* Should it not be saved, the folder is unknown once it is gone, and so is held back. */
    struct folder_fact fact = {path, now.root, now.repository, .main = now.main};
    folder_memory_add(index->settings, &index->folders, fact, NULL);
    if (was_known && index->folders.facts.count > facts)
        reread_sessions(index, path);
    return answer;
}

/* `waiting` is the folder of the session that wants to know. */
static const struct folder_fact *describe(struct index *index, const char *path, const char *waiting, bool trust_memory,
                                          struct arena *arena)
{
    if (!(trust_memory && folder_memory_recall(&index->folders, path)) && ask_git(index, path, arena) == GIT_HUNG)
        index_write(index, "INSERT OR IGNORE INTO unanswered_folder (path, timeouts) VALUES (?1, 0)", VALUES(waiting));
    return folder_memory_recall(&index->folders, path);
}

/* The folder that hung goes to the back, so that one on a dead disk does not keep the others waiting for ever. */
void folders_ask_again(struct index *index)
{
    struct arena arena = {0};
    struct strings paths = {0};
    struct stmt *row = index_select(index, "SELECT path FROM unanswered_folder ORDER BY timeouts, path", NO_VALUES);
    while (index_next(index, row))
        LIST_ADD(paths, stmt_copy(row, 0, &arena));
    for (size_t i = 0; i < paths.count && !git_is_hung() && !index_failed(index); i++) {
        const char *path = paths.items[i];
        if (ask_git(index, path, &arena) == GIT_HUNG) {
            index_write(index, "UPDATE unanswered_folder SET timeouts = timeouts + 1 WHERE path = ?1", VALUES(path));
        } else {
            index_write(index, "DELETE FROM unanswered_folder WHERE path = ?1", VALUES(path));
            reread_sessions(index, path);
        }
    }
    LIST_RELEASE(paths);
    arena_release(&arena);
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
    const struct folder_fact *fact = describe(index, path, path, merely_grew, arena);
    if (fact && !session->git_root)
        session->git_root = arena_strdup(arena, fact->root);
    if (session->repository)
        return;
    const char *checkout = fact ? NULL : worktree_main_checkout(path, arena);
    if (checkout)
        fact = describe(index, checkout, path, merely_grew, arena);
    session->repository = fact ? arena_strdup(arena, fact->repository) : NULL;
    if (!session->repository && (checkout || session->git_root)) {
        session->repository = repository_named_after(checkout ? checkout : session->git_root, arena);
        session->repository_guessed = true;
    }
}
