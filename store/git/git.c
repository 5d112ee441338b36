#include "store/git/git.h"

#include "store/record/git_names.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <stdio.h>
#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 10000,
    ASK_TIMEOUT_MS = 3000,
    DESCRIBE_TIMEOUT_MS = 5000,
    PROBE_TIMEOUT_MS = 1000,
    HUNG_REST_MINUTES = 5,
    REFUSAL_BYTES = 1024
};

/* For the whole process, whose threads would otherwise each wait in turn. */
static atomic_int_fast64_t hung_until_us;
static atomic_bool hang_is_news;

bool git_is_hung(void)
{
    return time_monotonic_us() < atomic_load(&hung_until_us);
}

/* Only the first of a process is told, so it never changes under a reader. */
static char first_refusal[REFUSAL_BYTES];
static atomic_bool has_refusal, refusal_is_news;

void git_note_refusal(const char *refusal)
{
    if (!refusal || atomic_exchange(&has_refusal, true))
        return;
    snprintf(first_refusal, sizeof first_refusal, "%s", refusal);
    atomic_store(&refusal_is_news, true);
}

const char *git_take_warning(void)
{
    if (atomic_exchange(&hang_is_news, false))
        return "git did not answer in time, so repositories and commits may be missing; it will be asked again later";
    return atomic_exchange(&refusal_is_news, false) ? first_refusal : NULL;
}

static void note_hang(void)
{
    atomic_store(&hung_until_us, time_monotonic_us() + HUNG_REST_MINUTES * MINUTE_MS * 1000);
    atomic_store(&hang_is_news, true);
}

/* Inside a hook, the first four would point every call at the repository that is committing. GIT_FLUSH=0 would hold
 * back a dialogue's answers. */
static const char *const ENVIRONMENT[] = {"GIT_DIR",   "GIT_WORK_TREE", "GIT_INDEX_FILE",        "GIT_COMMON_DIR",
                                          "GIT_FLUSH", "LC_ALL=C",      "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1",
                                          NULL};

static struct strings command_line(const char *const args[])
{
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
    return argv;
}

static bool spawn(const char *folder, const char *const args[], struct process *git, struct error *err)
{
    struct strings argv = command_line(args);
    git->argv = argv.items;
    git->folder = folder;
    git->env = ENVIRONMENT;
    git->timeout_ms = git->timeout_ms ? git->timeout_ms : DEFAULT_TIMEOUT_MS;
    bool ran = process_run(git, err);
    git->argv = NULL;
    LIST_RELEASE(argv);
    return ran;
}

/* A long history can outlast its timeout too, so only a second, trivial question tells that git hangs. */
static bool hangs_in(const char *folder, const atomic_bool *cancel)
{
    struct process probe = {.cancel = cancel, .timeout_ms = PROBE_TIMEOUT_MS};
    struct error cause;
    bool hangs = !spawn(folder, NAMES("rev-parse", "--git-dir"), &probe, &cause) && cause.kind == ERROR_LIMIT;
    process_release(&probe);
    return hangs;
}

bool git_run(const char *folder, const char *const args[], struct process *git, struct error *err)
{
    struct error cause;
    if (git_is_hung())
        return error_set(err, ERROR_LIMIT, "git did not answer in time");
    if (spawn(folder, args, git, &cause))
        return true;
    if (cause.kind == ERROR_LIMIT && hangs_in(folder, git->cancel))
        note_hang();
    return error_set(err, cause.kind, "%s", cause.message);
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

bool git_converse(const char *folder, const char *const args[], struct dialogue *git, const char *question,
                  answer_test *is_whole, struct buf *answer)
{
    if (git->timed_out || git_is_hung())
        return false;
    struct strings argv = command_line(args);
    struct process program = {.argv = argv.items, .folder = folder, .env = ENVIRONMENT};
    struct error cause = {0};
    bool ok = (git->pid || dialogue_start(git, &program, &cause)) &&
              dialogue_ask(git, question, is_whole, ASK_TIMEOUT_MS, answer, &cause);
    LIST_RELEASE(argv);
    if (cause.kind == ERROR_LIMIT && hangs_in(folder, NULL))
        note_hang();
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

/* For a question that takes git no work. */
static enum git_answer ask_trivially(const char *folder, const char *const args[], struct process *git)
{
    struct error cause;
    git->timeout_ms = DESCRIBE_TIMEOUT_MS;
    if (git_is_hung())
        return GIT_HUNG;
    if (spawn(folder, args, git, &cause))
        return GIT_TOLD;
    if (cause.kind != ERROR_LIMIT)
        return GIT_CANNOT_TELL;
    note_hang();
    return GIT_HUNG;
}

/* A path, by which clones of one folder or bare repository know each other. NULL for a remote on a host. */
static const char *local_origin(const char *root, const char *remote, struct arena *arena)
{
    if (*remote != '.' && *remote != '/' && !text_starts_with(remote, "file:"))
        return NULL;
    char *path = arena_adopt(arena, path_resolve(root, remote));
    return text_ends_with(path, "/.git") ? arena_adopt(arena, path_folder(path)) : path;
}

/* That of `origin`, else of the first remote that names one. */
static enum git_answer ask_remotes(const char *folder, struct arena *arena, struct git_folder *out)
{
    struct process git = {0};
    enum git_answer answer = ask_trivially(folder, NAMES("config", "--get-regexp", "^remote\\..*\\.url$"), &git);
    if (answer == GIT_TOLD && git.status > 1) /* 1: there is none */
        answer = GIT_CANNOT_TELL;
    const char *rest = answer == GIT_TOLD ? git.out.data : NULL;
    for (const char *line; (line = take_line(&rest, arena));) {
        const char *remote = text_skip_space(line + strcspn(line, " "));
        const char *named = arena_adopt(arena, git_repository_of_remote(remote));
        bool is_origin = text_starts_with(line, "remote.origin.url ");
        if (named && (!out->repository || is_origin))
            out->repository = named;
        if (is_origin)
            out->origin = local_origin(out->main, remote, arena);
    }
    if (out->repository)
        out->origin = strchr(out->repository, '/') ? NULL : out->repository;
    process_release(&git);
    return answer;
}

/* Git's own advice ends its message, and names the repository's top folder. */
static const char *refusal_in(const char *errors, struct arena *arena)
{
    const char *advice = strstr(errors, "git config --global --add safe.directory ");
    advice = take_line(&advice, arena);
    if (!advice)
        return NULL;
    return arena_printf(arena, "git refuses a repository that another user owns; if you trust it, run: %s", advice);
}

/* The git folder that worktrees share is MAIN/.git, or NAME.git for a bare repository. A submodule's lies in that of
 * its parent, and only its own folder is of any use. */
static const char *main_worktree(const char *folder, const char *root, const char *common, struct arena *arena)
{
    char *spelt = path_resolve(folder, common);
    /* Git counts its ".." from the folder's real place, which a link hides. */
    char *joined = *common == '/' ? xstrdup(common) : path_join(folder, common), *real = realpath(joined, NULL);
    const char *path = real ? real : spelt;
    const char *main = *path_name(path) == '.'         ? arena_adopt(arena, path_folder(path))
                       : strstr(path, ".git/modules/") ? root
                                                       : arena_strdup(arena, path);
    free(real);
    free(joined);
    free(spelt);
    return main;
}

static const char *repository_named_after(const char *main, struct arena *arena)
{
    const char *name = path_name(main);
    return arena_strndup(arena, name, strlen(name) - (text_ends_with(name, ".git") ? strlen(".git") : 0));
}

enum git_answer git_ask_about_folder(const char *folder, struct arena *arena, struct git_folder *out)
{
    *out = (struct git_folder){0};
    if (!folder || *folder != '/')
        return GIT_CANNOT_TELL;
    struct process git = {0};
    enum git_answer answer = ask_trivially(folder, NAMES("rev-parse", "--show-toplevel", "--git-common-dir"), &git);
    /* A worktree whose main checkout is gone gets "not a git repository: PATH", which tells nothing. */
    if (answer == GIT_TOLD && git.status != 0 && !strstr(buf_text(&git.errors), "not a git repository (or any"))
        answer = GIT_CANNOT_TELL;
    out->refusal = refusal_in(buf_text(&git.errors), arena);
    const char *rest = answer == GIT_TOLD && git.status == 0 ? git.out.data : NULL;
    out->root = take_line(&rest, arena);
    const char *common = take_line(&rest, arena);
    if (out->root && common) {
        out->main = main_worktree(folder, out->root, common, arena);
        answer = ask_remotes(folder, arena, out);
        out->repository = text_or(out->repository, repository_named_after(out->main, arena));
    }
    process_release(&git);
    return answer;
}

bool git_describe_folder(const char *folder, struct arena *arena, struct git_folder *out)
{
    return git_ask_about_folder(folder, arena, out) == GIT_TOLD;
}
