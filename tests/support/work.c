#include "tests/support/work.h"

#include "store/util/timestamp.h"

#include <string.h>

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
