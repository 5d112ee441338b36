#include "tests/support/work.h"

#include "store/util/timestamp.h"

#include <string.h>

static const char *commit_all(const char *time)
{
    git_ok("shop", "add", "--all");
    succeed(run_program("shop", NULL,
                        ARGS("env", format("GIT_COMMITTER_DATE=%s", time), "git", "-c", "user.name=dev", "-c",
                             "user.email=dev@example.com", "commit", "--quiet", "--message", "Change")));
    const char *hash = git_ok("shop", "rev-parse", "HEAD");
    return format("%.*s", (int)strcspn(hash, "\n"), hash);
}

void shop_create(void)
{
    write_file("shop/README.md", "Shop\n");
    git_ok("shop", "init", "--quiet", "--initial-branch=main");
    git_ok("shop", "remote", "add", "origin", "https://github.com/acme/shop.git");
    commit_all("2026-12-01T09:00:00Z");
}

const char *shop_commit(const char *branch, const char *path, const char *time)
{
    if (run_program("shop", NULL, ARGS("git", "checkout", "--quiet", branch)).status != 0)
        git_ok("shop", "checkout", "--quiet", "-b", branch, "main");
    write_file(format("shop/%s", path), format("%s at %s\n", branch, time));
    return commit_all(time);
}

struct log_writer *work_begin(enum log_client client, const char *branch, const char *time, const char *prompt)
{
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){.client = client,
                                                                           .cwd = home_path("shop"),
                                                                           .repository = "acme/shop",
                                                                           .branch = branch,
                                                                           .time_ms = time_parse(time)});
    log_prompt(log, prompt);
    return log;
}

void work_edit(struct log_writer *log, const char *path)
{
    log_edit(log, path, "old\n", "new\n");
}

void work_commit(struct log_writer *log, const char *hash)
{
    log_shell(log, "git commit -am Change", format("[topic %.7s] Change\n 1 file changed\n", hash), 0);
}

void work_open_pr(struct log_writer *log, const char *url)
{
    log_shell(log, "gh pr create --fill", format("%s\n", url), 0);
}

const char *work_end(struct log_writer *log, const char *reply)
{
    const char *id = format("%s", log_id(log));
    if (reply)
        log_reply(log, reply);
    assert_true(log_end(log, NULL));
    return id;
}

void gh_answers(const char *view, const char *list)
{
    write_file("gh.view", quoted(view));
    write_file("gh.list", quoted(list));
    write_program("gh", "echo \"$*\" >>\"$HOME/gh.log\"\ncat \"$HOME/gh.$2\"\n");
}

const char *gh_pr(int number, const char *state, const char *closed_at)
{
    bool draft = strcmp(state, "DRAFT") == 0;
    return format(
        "{'number':%d,'url':'https://github.com/acme/shop/pull/%d','state':'%s','isDraft':%s,'closedAt':%s,"
        "'isCrossRepository':false,'headRepositoryOwner':{'login':'acme'}}",
        number, number, draft ? "OPEN" : state, draft ? "true" : "false",
        closed_at ? format("'%s'", closed_at) : "null");
}
