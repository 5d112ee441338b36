#include "store/record/worktrees.h"

#include "store/record/agents.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

#define SEPARATORS "/\\"

/* Besides the agents' own, and spelt as they are in `struct agent`. */
static const char *const COMMON_LAYOUTS[] = {".worktrees/*", "conductor/workspaces/@/*", NULL};
/* In MAIN.worktrees/NAME, beside the main checkout. */
static const char SIBLING_SUFFIX[] = ".worktrees";

static size_t folder_length(const char *at)
{
    return strcspn(at, SEPARATORS);
}

static const char *next_folder(const char *at)
{
    at += folder_length(at);
    return *at ? at + 1 : at;
}

/* The worktree's own name is one folder, or as many as its branch has. */
static size_t own_name_length(const char *at, const char *branch)
{
    size_t same = 0;
    while (branch && branch[same] && (at[same] == branch[same] || (at[same] == '\\' && branch[same] == '/')))
        same++;
    bool is_branch = same && !branch[same] && !folder_length(at + same);
    return is_branch ? same : folder_length(at);
}

/* `at` is the start of one of the path's folders, but not of the first. */
static bool follows_layout(const char *path, const char *at, const char *layout, const char *branch,
                           struct worktree *out)
{
    struct worktree found = {.main_length = (size_t)(at - path) - 1};
    for (; *layout; layout = next_folder(layout), at = next_folder(at)) {
        size_t length = folder_length(at);
        if (!length)
            return false;
        if (*layout == '@')
            found = (struct worktree){.name = at, .name_length = length};
        else if (*layout != '*' && (length != folder_length(layout) || strncmp(at, layout, length) != 0))
            return false;
        found.root_length = (size_t)(at - path) + (text_equal(layout, "*") ? own_name_length(at, branch) : length);
    }
    *out = found;
    return found.name || found.main_length;
}

static bool follows_any(const char *path, const char *at, const char *const *layouts, const char *branch,
                        struct worktree *out)
{
    for (; layouts && *layouts; layouts++)
        if (**layouts == *at && follows_layout(path, at, *layouts, branch, out))
            return true;
    return false;
}

static bool starts_worktree(const char *path, const char *at, const char *branch, struct worktree *out)
{
    size_t length = folder_length(at), suffix = strlen(SIBLING_SUFFIX);
    const char *own = next_folder(at);
    if (length > suffix && strncmp(at + length - suffix, SIBLING_SUFFIX, suffix) == 0 && folder_length(own)) {
        *out = (struct worktree){.root_length = (size_t)(own - path) + own_name_length(own, branch),
                                 .main_length = (size_t)(at - path) + length - suffix};
        return true;
    }
    for (int i = 0; i < AGENT_COUNT; i++)
        if (follows_any(path, at, AGENT_TABLE[i]->worktree_layouts, branch, out))
            return true;
    return follows_any(path, at, COMMON_LAYOUTS, branch, out);
}

/* An agent that runs in a worktree makes the next inside it. The outermost tells the repository. */
bool worktree_of_path(const char *path, const char *branch, struct worktree *out)
{
    *out = (struct worktree){0};
    for (const char *at = next_folder(text_or(path, "")); *at; at = next_folder(at)) {
        struct worktree found;
        if (!starts_worktree(path, at, branch, &found))
            continue;
        if (!out->root_length)
            *out = found;
        out->root_length = found.root_length;
    }
    if (out->main_length) {
        out->name = path + out->main_length;
        while (out->name > path && !strchr(SEPARATORS, out->name[-1]))
            out->name--;
        out->name_length = (size_t)(path + out->main_length - out->name);
    }
    return out->root_length > 0;
}

const char *worktree_main_checkout(const char *path, struct arena *arena)
{
    struct worktree worktree;
    bool tells = worktree_of_path(path, NULL, &worktree) && worktree.main_length;
    return tells ? arena_strndup(arena, path, worktree.main_length) : NULL;
}

static const char *below_start(const char *folder, size_t length, const char *path)
{
    char *start = xstrndup(folder, length);
    const char *below = path_below(start, path);
    free(start);
    return below;
}

/* Whether the session ran in that worktree, in its main checkout, or in another worktree of that. */
static bool is_at_home_in(const char *folder, const char *path, const struct worktree *worktree)
{
    if (below_start(path, worktree->root_length, folder))
        return true;
    if (!worktree->main_length)
        return false;
    struct worktree own;
    if (worktree_of_path(folder, NULL, &own))
        return own.main_length == worktree->main_length && strncmp(folder, path, own.main_length) == 0;
    return below_start(path, worktree->main_length, folder) != NULL;
}

const char *path_in_repository(const struct session *session, const char *path)
{
    const char *folder = text_or(session->git_root, session->cwd);
    struct worktree worktree;
    if (!folder || !path)
        return NULL;
    const char *below = path_below(folder, path);
    if (worktree_of_path(path, session->branch, &worktree)) {
        bool git_knows_better = below && session->git_root && strlen(folder) >= worktree.root_length;
        if (!git_knows_better && path[worktree.root_length] && is_at_home_in(folder, path, &worktree))
            return path + worktree.root_length + 1;
    } else if (!below && worktree_of_path(folder, NULL, &worktree) && worktree.main_length) {
        return below_start(folder, worktree.main_length, path);
    }
    return below;
}

const char *path_shown_in_repository(const struct session *session, const char *path)
{
    return text_or(path_in_repository(session, path), text_or(path, ""));
}

const char *path_shown_in_session(const struct session *session, const char *path)
{
    const char *shown = path_shorten(session->cwd, path);
    const char *in_repository = path_is_absolute(path) ? text_or(path_in_repository(session, path), NULL) : NULL;
    struct worktree worktree;
    bool is_shorter = in_repository && strlen(in_repository) < strlen(shown);
    return is_shorter && worktree_of_path(path, NULL, &worktree) ? in_repository : shown;
}
