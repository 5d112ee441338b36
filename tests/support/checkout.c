#include "tests/support/checkout.h"

#include "store/util/text.h"
#include "store/util/timestamp.h"

static int64_t time_of(int minute)
{
    return time_parse(TEST_NOW) - 3 * HOUR_MS + minute * MINUTE_MS;
}

static const char *commit_at(const char *folder, int64_t time_ms, const char *message)
{
    setenv("GIT_AUTHOR_DATE", time_iso(time_ms).text, 1);
    setenv("GIT_COMMITTER_DATE", time_iso(time_ms).text, 1);
    git_ok(home_path(folder), "add", "--all");
    git_ok(home_path(folder), "commit", "--quiet", "--message", message);
    return format("%.40s", git_ok(home_path(folder), "rev-parse", "HEAD"));
}

static void init_with(const char *file, const char *text)
{
    write_file(format("shop/%s", file), text);
    git_ok(home_path("shop"), "init", "--quiet", "--initial-branch=main");
    git_ok(home_path("shop"), "remote", "add", "origin", "https://github.com/acme/shop.git");
}

void shop_begin(const char *file, const char *text)
{
    init_with(file, text);
    shop_commit("shop", 0);
}

void shop_create(void)
{
    init_with("README.md", "Shop\n");
    commit_at("shop", time_parse("2026-12-01T09:00:00Z"), "Start");
}

const char *shop_commit(const char *folder, int minute)
{
    return commit_at(folder, time_of(minute), format("Work of minute %d", minute));
}

const char *shop_commit_on(const char *branch, const char *path, const char *time)
{
    if (run_program("shop", NULL, ARGS("git", "checkout", "--quiet", branch)).status != 0)
        git_ok("shop", "checkout", "--quiet", "-b", branch, "main");
    write_file(format("shop/%s", path), format("%s at %s\n", branch, time));
    return commit_at("shop", time_parse(time), "Change");
}

struct log_writer *shop_session(enum log_client client, const char *id, const char *folder, int minute,
                                const char *prompt)
{
    struct log_start start = {.client = client,
                              .id = id,
                              .cwd = home_path(folder),
                              .repository = "acme/shop",
                              .branch = "main",
                              .time_ms = time_of(minute)};
    struct log_writer *log = log_begin(home_path(""), &start);
    log_prompt(log, prompt);
    return log;
}

void shop_session_end(struct log_writer *log)
{
    log_reply(log, "Done.");
    assert_true(log_end(log, NULL));
}

void shop_edit(const char *id, int minute, const char *file, const char *before, const char *after)
{
    struct log_writer *log = shop_session(LOG_COPILOT, id, "shop", minute, format("Prompt of %s", id));
    if (before)
        log_edit(log, file, before, after);
    else
        log_create(log, file, after);
    shop_session_end(log);
}

const char *json_rows(struct run run, const char *const fields[])
{
    struct buf out = {0};
    const cJSON *row, *rows = parse_json(succeed(run));
    cJSON_ArrayForEach (row, rows)
        for (size_t i = 0; fields[i]; i++) {
            const cJSON *value = json_get(row, fields[i]);
            buf_join(&out, i ? "|" : " ",
                     cJSON_IsNumber(value) ? format("%d", value->valueint) : text_or(json_text(value, ""), "null"));
        }
    return arena_take(test_arena(), &out);
}
