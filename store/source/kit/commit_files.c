#include "store/source/kit/commit_files.h"

#include "store/git/commit_lookup.h"
#include "store/record/worktrees.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_FILES = 200 /* of one commit. More is an import or a sweep, and not what the session worked on */
};

struct checkout_of_folder {
    const char *folder;
    const char *root;   /* of its files */
    const char *to_ask; /* where git has its commits; NULL if nowhere */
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

/* A removed worktree's commits are in its main checkout. */
static struct checkout_of_folder find_checkout(const char *folder, struct arena *arena)
{
    struct worktree worktree;
    const char *root = root_of(folder, arena);
    if (root || !worktree_of_path(folder, NULL, &worktree) || !worktree.main_length)
        return (struct checkout_of_folder){folder, root, root};
    return (struct checkout_of_folder){folder, arena_strndup(arena, folder, worktree.root_length),
                                       root_of(arena_strndup(arena, folder, worktree.main_length), arena)};
}

/* Adds the status and the path of each file of the commit, which `fields` then holds. */
static void find_files(const struct checkout_of_folder *checkout, const char *hash, struct buf *fields,
                       struct strings *out)
{
    if (!checkout->to_ask)
        return;
    commit_lookup_files(checkout->to_ask, hash, fields);
    for (size_t at = 0; at < fields->length; at += strlen(fields->data + at) + 1)
        LIST_ADD(*out, fields->data + at);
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
    struct checkout_of_folder checkout = {0};
    struct buf fields = {0};
    commit_lookup_hold();
    for (const struct touch *touch = touches; touch < end; touch++) {
        if (touch->kind != TOUCH_OF_COMMIT) {
            LIST_ADD(history->touches, *touch);
            continue;
        }
        if (!text_equal(checkout.folder, touch->tool))
            checkout = find_checkout(touch->tool, &history->arena);
        struct strings files = {0};
        find_files(&checkout, touch->path, &fields, &files);
        for (size_t i = 0; i + 1 < files.count && files.count / 2 <= MOST_FILES; i += 2) {
            struct buf path = {0};
            buf_printf(&path, "%s/", checkout.root);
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
    commit_lookup_let_go();
    buf_release(&fields);
    free(touches);
}
