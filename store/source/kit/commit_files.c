#include "store/source/kit/commit_files.h"

#include "store/git/git.h"
#include "store/record/git_names.h"
#include "store/record/worktrees.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_COMMITS_ASKED = 500,
    MOST_FILES = 200 /* of one commit. More is an import or a sweep, and not what the session worked on */
};

#define COMMIT_MARK "\001"

/* What git said of the commits of one folder. */
struct listing {
    const char *folder, *root;
    struct buf fields; /* each ends in NUL: COMMIT_MARK and a hash, and then a status and a path for each file */
};

/* Found without git, so that the paths are spelt as the session spells its folder, and one process does. */
static const char *root_of(const char *folder, struct arena *arena)
{
    if (*folder != '/' || !file_exists(folder))
        return NULL;
    for (const char *at = folder; at[0] && at[1]; at = arena_adopt(arena, path_folder(at)))
        if (file_exists(arena_printf(arena, "%s/.git", at)))
            return at;
    return NULL;
}

/* Sets the root, and gives the folder to ask git in, or NULL. A removed worktree's commits are in its main checkout. */
static const char *find_checkout(struct listing *listing, struct arena *arena)
{
    struct worktree worktree;
    listing->root = root_of(listing->folder, arena);
    if (listing->root || !worktree_of_path(listing->folder, NULL, &worktree) || !worktree.main_length)
        return listing->root;
    listing->root = arena_strndup(arena, listing->folder, worktree.root_length);
    return root_of(arena_strndup(arena, listing->folder, worktree.main_length), arena);
}

static void list_commits(struct listing *listing, const struct touch *first, const struct touch *end,
                         struct arena *arena)
{
    static const char *const START[] = {
        GIT_NO_FETCHING, "log",           "--no-walk", "--ignore-missing", "--no-renames", "--root",
        "--no-relative", "--name-status", "-z",        "--format=%x01%H"};
    listing->folder = first->tool;
    const char *checkout = find_checkout(listing, arena);
    buf_truncate(&listing->fields, 0);
    if (!checkout)
        return;
    struct strings args = {0};
    for (size_t i = 0; i < COUNT_OF(START); i++)
        LIST_ADD(args, START[i]);
    for (const struct touch *touch = first; touch < end && args.count < MOST_COMMITS_ASKED; touch++)
        if (touch->kind == TOUCH_OF_COMMIT && text_equal(touch->tool, listing->folder) &&
            git_is_commit_hash(touch->path))
            LIST_ADD(args, touch->path);
    LIST_ADD(args, "--");
    LIST_ADD(args, NULL);
    git_ask(checkout, NULL, args.items, NULL, &listing->fields);
    LIST_RELEASE(args);
}

/* Adds the status and the path of each file of the commit. */
static void find_files(const struct listing *listing, const char *hash, struct strings *out)
{
    const char *field = buf_text(&listing->fields), *end = field + listing->fields.length;
    bool wanted = false, is_path = false;
    for (; field < end; field += strlen(field) + 1) {
        const char *commit = is_path ? NULL : text_after(text_skip_space(field), COMMIT_MARK);
        if (commit) {
            wanted = text_starts_with(commit, hash);
            continue;
        }
        if (wanted)
            LIST_ADD(*out, is_path ? field : text_skip_space(field));
        is_path = !is_path;
    }
}

static enum touch_kind kind_of_status(const char *status)
{
    if (*status == 'A')
        return TOUCH_CREATE;
    return *status == 'D' ? TOUCH_DELETE : TOUCH_EDIT;
}

static bool has_commit(const struct history *history)
{
    LIST_EACH (const struct touch, touch, history->touches)
        if (touch->kind == TOUCH_OF_COMMIT)
            return true;
    return false;
}

void commit_files_expand(struct history *history, change_test *is_known, void *context)
{
    if (!has_commit(history))
        return;
    struct touch *touches = history->touches.items, *end = touches + history->touches.count;
    history->touches.items = NULL;
    history->touches.count = history->touches.capacity = 0;
    struct listing listing = {0};
    for (const struct touch *touch = touches; touch < end; touch++) {
        if (touch->kind != TOUCH_OF_COMMIT) {
            LIST_ADD(history->touches, *touch);
            continue;
        }
        if (!text_equal(listing.folder, touch->tool))
            list_commits(&listing, touch, end, &history->arena);
        struct strings files = {0};
        find_files(&listing, touch->path, &files);
        for (size_t i = 0; i + 1 < files.count && files.count / 2 <= MOST_FILES; i += 2) {
            struct buf path = {0};
            buf_printf(&path, "%s/", listing.root);
            text_add_valid(&path, files.items[i + 1], strlen(files.items[i + 1]));
            struct touch file = *touch;
            file.path = arena_take(&history->arena, &path);
            file.tool = COMMIT_TOOL;
            file.kind = (int)kind_of_status(files.items[i]);
            if (!is_known(context, file.path, touch->call))
                LIST_ADD(history->touches, file);
        }
        LIST_RELEASE(files);
    }
    buf_release(&listing.fields);
    free(touches);
}
