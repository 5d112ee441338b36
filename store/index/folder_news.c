#include "store/index/folder_news.h"

/* Those in the rest of its checkout too, and those that were in its removed worktrees and folders, which went by what
 * git said of it. */
static void reread_sessions(struct index *index, const char *path)
{
    index_write(index,
                "UPDATE unit SET signature = 0, base_signature = 0 WHERE key IN ("
                " SELECT key FROM session WHERE coalesce(cwd, git_root) = ?1 OR instr(visited_folders, ?1 || char(10))"
                "  OR instr(visited_folders, ?1 || '/') OR instr(visited_folders, ?1 || '.worktrees/')"
                "  OR git_root IN (SELECT git_root FROM session WHERE cwd = ?1)"
                "  OR (git_root IS NULL AND instr(cwd, ?1) = 1 AND instr(cwd, 'worktrees')))",
                VALUES(path));
}

void folders_write_news(struct index *index)
{
    struct folders *folders = &index->folders;
    pthread_mutex_lock(&folders->news_lock);
    LIST_EACH (const char *const, path, folders->changed)
        reread_sessions(index, *path);
    LIST_EACH (const char *const, path, folders->unanswered)
        index_write(index, "INSERT OR IGNORE INTO unanswered_folder (path, timeouts) VALUES (?1, 0)", VALUES(*path));
    pthread_mutex_unlock(&folders->news_lock);
}

void folders_forget_news(struct folders *folders)
{
    LIST_RELEASE(folders->changed);
    LIST_RELEASE(folders->unanswered);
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
        if (folders_ask(&index->folders, path) == GIT_HUNG) {
            index_write(index, "UPDATE unanswered_folder SET timeouts = timeouts + 1 WHERE path = ?1", VALUES(path));
        } else {
            index_write(index, "DELETE FROM unanswered_folder WHERE path = ?1", VALUES(path));
            reread_sessions(index, path);
        }
    }
    folders_write_news(index);
    folders_forget_news(&index->folders);
    LIST_RELEASE(paths);
    arena_release(&arena);
}
