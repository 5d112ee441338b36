#include "store/git/git.h"

#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 10000,
    ASK_TIMEOUT_MS = 3000
};

bool git_run(const char *folder, const char *const args[], struct process *git, struct error *err)
{
    /* Inside a hook, the first three would point every call at the repository that is committing. */
    static const char *const ENVIRONMENT[] = {
        "GIT_DIR",  "GIT_WORK_TREE",         "GIT_INDEX_FILE",      "GIT_COMMON_DIR",
        "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", NULL};
    /* A folder that history names is not one whose configuration may run a program. */
    static const char *const START[] = {"git",
                                        "--no-optional-locks",
                                        "--no-pager",
                                        "-c",
                                        "core.fsmonitor=false",
                                        "-c",
                                        "core.quotePath=false",
                                        "-c",
                                        "log.showSignature=false",
                                        "-c",
                                        "i18n.logOutputEncoding=UTF-8"};
    struct strings argv = {0};
    for (size_t i = 0; i < COUNT_OF(START); i++)
        LIST_ADD(argv, START[i]);
    do
        LIST_ADD(argv, *args);
    while (*args++);
    git->argv = argv.items;
    git->folder = folder;
    git->env = ENVIRONMENT;
    git->timeout_ms = git->timeout_ms ? git->timeout_ms : DEFAULT_TIMEOUT_MS;
    bool ran = process_run(git, err);
    git->argv = NULL;
    LIST_RELEASE(argv);
    return ran;
}

bool git_ask(const char *folder, const atomic_bool *cancel, const char *const args[], const struct buf *input,
             struct buf *out)
{
    struct process git = {.cancel = cancel, .timeout_ms = ASK_TIMEOUT_MS};
    if (input) {
        git.input = buf_text(input);
        git.input_length = input->length;
    }
    bool ok = git_run(folder, args, &git, NULL) && git.status == 0;
    buf_add(out, buf_text(&git.out), git.out.length);
    process_release(&git);
    return ok;
}

static const char *take_line(const char **rest, struct arena *arena)
{
    const char *line;
    size_t length;
    struct buf valid = {0};
    if (!text_next_line(rest, &line, &length) || !length)
        return NULL;
    text_add_valid(&valid, line, length);
    return arena_take(arena, &valid);
}

const char *git_line(const char *folder, const char *const args[], struct arena *arena)
{
    struct process git = {0};
    const char *out = git_run(folder, args, &git, NULL) && git.status == 0 ? git.out.data : NULL;
    const char *line = take_line(&out, arena);
    process_release(&git);
    return line;
}

/* That of `origin`, else of the first remote that names one. */
static const char *repository_of_remotes(const char *folder, struct arena *arena)
{
    struct process git = {0};
    const char *const args[] = {"config", "--get-regexp", "^remote\\..*\\.url$", NULL};
    const char *rest = git_run(folder, args, &git, NULL) ? git.out.data : NULL, *repository = NULL;
    for (const char *line; (line = take_line(&rest, arena));) {
        const char *named = arena_adopt(arena, path_repository_of_remote(line + strcspn(line, " ")));
        if (named && (!repository || text_starts_with(line, "remote.origin.url ")))
            repository = named;
    }
    process_release(&git);
    return repository;
}

/* The git folder that worktrees share is MAIN/.git, or NAME.git for a bare repository or a submodule. */
static const char *name_of_main_worktree(const char *folder, const char *common, struct arena *arena)
{
    char *path = arena_adopt(arena, path_resolve(folder, common));
    const char *name = path_name(*path_name(path) == '.' ? arena_adopt(arena, path_folder(path)) : path);
    return arena_strndup(arena, name, strlen(name) - (text_ends_with(name, ".git") ? strlen(".git") : 0));
}

bool git_describe_folder(const char *folder, struct arena *arena, struct git_folder *out)
{
    *out = (struct git_folder){0};
    struct process git = {0};
    const char *const args[] = {"rev-parse", "--show-toplevel", "--git-common-dir", NULL};
    bool told = folder && *folder == '/' && git_run(folder, args, &git, NULL) &&
                (git.status == 0 || strstr(buf_text(&git.errors), "not a git repository"));
    const char *rest = told && git.status == 0 ? git.out.data : NULL;
    out->root = take_line(&rest, arena);
    const char *common = take_line(&rest, arena);
    if (out->root && common && !(out->repository = repository_of_remotes(folder, arena)))
        out->repository = name_of_main_worktree(folder, common, arena);
    process_release(&git);
    return told;
}
