#include "tests/support/made_up.h"

#include "store/util/timestamp.h"
#include "tests/support/support.h"

static void end_log(void *log)
{
    log_end(log, NULL);
}

struct log_writer *made_up_begin(enum log_client client, const char *id, const char *repository, int hours_ago)
{
    struct log_writer *log =
        log_begin(home_path(""), &(struct log_start){.client = client,
                                                     .id = id,
                                                     .cwd = home_path(format("src/%s", repository)),
                                                     .repository = repository,
                                                     .branch = "main",
                                                     .time_ms = time_now() - hours_ago * HOUR_MS});
    at_test_end(end_log, log);
    return log;
}

void made_up_flush(struct log_writer *log)
{
    struct error err;
    require(log_flush(log, &err), &err);
}

void made_up_turn(struct log_writer *log, const char *prompt, const char *reply)
{
    log_prompt(log, prompt);
    log_usage(log, (struct log_tokens){.input = 1000, .output = 10});
    log_reply(log, reply);
    made_up_flush(log);
}

struct log_writer *made_up_session(enum log_client client, const char *id, const char *prompt, const char *reply)
{
    struct log_writer *log = made_up_begin(client, id, "acme/shop", 2);
    made_up_turn(log, prompt, reply);
    return log;
}
