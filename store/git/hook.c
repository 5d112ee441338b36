#include "store/git/hook.h"

#include "store/git/git.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define BLOCK_START "# daybook: begin. `daybook hook uninstall` removes these lines.\n"
#define BLOCK_END "# daybook: end\n"
#define OWN_FIRST_LINE "#!/bin/sh\n"
#define KEPT_SUFFIX ".before-daybook"
#define RUN_KEPT "if [ -x \"$0" KEPT_SUFFIX "\" ]; then exec \"$0" KEPT_SUFFIX "\" \"$@\"; fi\n"

enum {
    HOOK_LIMIT = 1024 * 1024,
    HOOK_MODE = 0755
};

const char *hook_path(const char *folder, struct arena *arena, struct error *err)
{
    const char *here = arena_adopt(arena, realpath(folder, NULL));
    const char *path =
        here ? git_line(here, (const char *const[]){"rev-parse", "--git-path", "hooks", NULL}, arena) : NULL;
    if (path)
        return arena_printf(arena, "%s/post-commit", arena_adopt(arena, path_resolve(here, path)));
    struct git_folder found;
    git_describe_folder(here, arena, &found);
    error_set(err, ERROR_MISSING, "%s",
              text_or(found.refusal, "this folder is not in a git repository, or git is not installed"));
    return NULL;
}

/* Takes our lines out of the script. */
static bool cut_block(struct buf *script)
{
    const char *text = buf_text(script), *start = strstr(text, BLOCK_START);
    const char *end = start ? strstr(start, BLOCK_END) : NULL;
    if (!end)
        return false;
    char *rest = xstrdup(end + strlen(BLOCK_END));
    buf_truncate(script, (size_t)(start - text));
    buf_puts(script, rest);
    free(rest);
    return true;
}

bool hook_is_installed(const char *path)
{
    struct buf script = {0};
    bool installed = file_read(path, HOOK_LIMIT, &script, NULL) && cut_block(&script);
    buf_release(&script);
    return installed;
}

static bool is_shell_script(const struct buf *script)
{
    const char *text = buf_text(script);
    if (!text_starts_with(text, "#!") || !strchr(text, '\n') || strlen(text) != script->length)
        return false;
    char *line = xstrndup(text, strcspn(text, "\n")), *rest = NULL;
    bool shell = false;
    for (const char *word = strtok_r(line, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        shell |= text_is_one_of(path_name(word), (const char *const[]){"sh", "bash", "dash", "ksh", "zsh", NULL});
    free(line);
    return shell;
}

static bool move(const char *from, const char *to, struct error *err)
{
    return rename(from, to) == 0 || error_from_errno(err, "move", from);
}

/* Such a hook, as one that serves several, would silently stop working under another name. */
static bool goes_by_its_name(const char *path)
{
    static const char *const SIGNS[] = {"basename", "${0", "$0.", "$0\"."};
    struct buf script = {0};
    bool does = false;
    if (access(path, X_OK) == 0 && file_read(path, HOOK_LIMIT, &script, NULL))
        for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
            does |= strstr(buf_text(&script), SIGNS[i]) != NULL;
    buf_release(&script);
    return does;
}

/* The script that is to take our lines: the hook itself, or a new one that runs it. A link is never written through,
 * and a hook that was switched off stays off. */
static bool choose_script(const char *path, struct buf *script, bool *is_new, struct error *err)
{
    struct stat status, other;
    bool exists = lstat(path, &status) == 0;
    bool readable = exists && S_ISREG(status.st_mode) && file_read(path, HOOK_LIMIT, script, NULL);
    bool ours = readable && cut_block(script);
    *is_new = !ours && !(readable && status.st_mode & S_IXUSR && is_shell_script(script));
    if (!*is_new)
        return true;
    if (goes_by_its_name(path))
        return error_set(
            err, ERROR_FAILED,
            "%s goes by its own name, so it cannot be moved aside; have it run `daybook hook run || true` instead",
            path);
    buf_truncate(script, 0);
    buf_puts(script, OWN_FIRST_LINE RUN_KEPT);
    char *kept = xformat("%s" KEPT_SUFFIX, path);
    bool ok = !exists || (lstat(kept, &other) == 0 ? error_set(err, ERROR_FAILED, "%s is in the way", kept)
                                                   : move(path, kept, err));
    free(kept);
    return ok;
}

bool hook_install(const char *path, const char *program, struct error *err)
{
    struct buf script = {0}, out = {0};
    char *folder = path_folder(path);
    bool is_new, ok = folder_make(folder, err) && choose_script(path, &script, &is_new, err);
    if (ok) {
        size_t first_line = MIN(strcspn(buf_text(&script), "\n") + 1, script.length);
        buf_add(&out, script.data, first_line);
        buf_puts(&out, BLOCK_START "(\n    daybook=");
        process_add_quoted(&out, program);
        buf_puts(&out,
                 "\n    [ -x \"$daybook\" ] || daybook=daybook\n"
                 "    \"$daybook\" hook run || true\n"
                 ") </dev/null >/dev/null 2>&1\n" BLOCK_END);
        buf_puts(&out, buf_text(&script) + first_line);
        ok = file_replace(path, out.data, out.length, FILE_SYNCED, err) &&
             (!is_new || chmod(path, HOOK_MODE) == 0 || error_from_errno(err, "change the mode of", path));
    }
    free(folder);
    buf_release(&out);
    buf_release(&script);
    return ok;
}

bool hook_uninstall(const char *path, struct error *err)
{
    struct buf script = {0};
    struct stat status;
    char *kept = xformat("%s" KEPT_SUFFIX, path);
    bool ok = file_read(path, HOOK_LIMIT, &script, err);
    if (ok && cut_block(&script)) {
        if (!text_equal(script.data, OWN_FIRST_LINE RUN_KEPT))
            ok = file_replace(path, script.data, script.length, FILE_SYNCED, err);
        else if (lstat(kept, &status) == 0)
            ok = move(kept, path, err);
        else
            ok = unlink(path) == 0 || error_from_errno(err, "remove", path);
    }
    free(kept);
    buf_release(&script);
    return ok;
}
