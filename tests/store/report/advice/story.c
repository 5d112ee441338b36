#include "tests/store/report/advice/story.h"

#include "store/util/file.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

static int64_t cached;

struct log_writer *story_begin_with(struct log_start start, int hours_ago)
{
    if (!file_exists(home_path("shop/.git"))) {
        git_ok(NULL, "init", "-q", home_path("shop"));
        git_ok(home_path("shop"), "remote", "add", "origin", "https://github.com/acme/shop.git");
    }
    start.cwd = text_or(start.cwd, home_path("shop"));
    start.branch = text_or(start.branch, "main");
    start.model = text_or(start.model, "claude-sonnet-4.6");
    start.time_ms = time_parse(TEST_NOW) - hours_ago * HOUR_MS;
    cached = 0;
    return log_begin(home_path(""), &start);
}

struct log_writer *story_begin(int hours_ago)
{
    return story_begin_with((struct log_start){.client = LOG_CLAUDE}, hours_ago);
}

void story_end(struct log_writer *log)
{
    struct error err;
    if (!log_end(log, &err))
        fail_msg("%s", err.message);
}

void story_request(struct log_writer *log, int64_t context)
{
    int64_t read = MIN(cached, context);
    log_usage(log,
              (struct log_tokens){.input = context, .cache_read = read, .cache_write = context - read, .output = 100});
    cached = context;
}

void story_cold_request(struct log_writer *log, int64_t context)
{
    cached = 0;
    story_request(log, context);
}

void story_turn(struct log_writer *log, const char *prompt, int64_t context, int requests)
{
    log_prompt(log, prompt);
    for (int i = 0; i < requests; i++)
        story_request(log, context);
    log_reply(log, "Done.");
}

void story_chat(int hours_ago, const char *first, const char *second)
{
    struct log_writer *log = story_begin(hours_ago);
    story_turn(log, first, 0, 0);
    story_turn(log, second, 0, 0);
    story_end(log);
}

void story_retry(int hours_ago, const char *failing, const char *working)
{
    struct log_writer *log = story_begin(hours_ago);
    log_prompt(log, "Check it");
    log_shell(log, failing, "it went wrong", 1);
    log_shell(log, working, "fine", 0);
    log_reply(log, "Done.");
    story_end(log);
}

const char *story_filler(size_t bytes)
{
    struct buf text = {0};
    buf_repeat(&text, "\nsome text", (int)(bytes / 10));
    *text.data = 'A';
    return arena_take(test_arena(), &text);
}

const cJSON *story_advice(const char *command, const char *kind)
{
    const cJSON *all = parse_json(succeed(story_run(command, "--json"))), *advice;
    cJSON_ArrayForEach (advice, all)
        if (json_is(advice, "kind", kind))
            return advice;
    return NULL;
}
