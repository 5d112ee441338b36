#include "tests/screen/histories.h"

#include "store/util/timestamp.h"
#include "tests/screen/screen.h"

struct log_writer *begin_session(enum log_client client, const char *repository, int hours_ago)
{
    return log_begin(home_path(""), &(struct log_start){.client = client,
                                                        .cwd = home_path(format("src/%s", repository)),
                                                        .repository = repository,
                                                        .branch = "main",
                                                        .time_ms = time_now() - hours_ago * HOUR_MS - MINUTE_MS});
}

const char *end_session(struct log_writer *log)
{
    const char *id = format("%s", log_id(log));
    struct error err;
    require(log_end(log, &err), &err);
    return id;
}

const char *add_session(enum log_client client, const char *repository, int hours_ago, const char *prompt,
                        const char *reply)
{
    struct log_writer *log = begin_session(client, repository, hours_ago);
    log_prompt(log, prompt);
    log_reply(log, reply);
    return end_session(log);
}

const char *add_three_sessions(void)
{
    add_session(LOG_CODEX, "acme/infra", 75, "Raise gateway timeouts", "The retry budget is now ten seconds.");
    add_session(LOG_COPILOT, "acme/shop", 26, "Add coupon codes", "Coupons take a percentage off.");
    return add_session(LOG_COPILOT, "acme/shop", 2, "Fix the flaky checkout", "The retry loop never reset.");
}

const char *browse_three_sessions(int columns, int rows)
{
    const char *id = add_three_sessions();
    screen_start(columns, rows);
    screen_wait_selected("Fix the flaky checkout");
    screen_wait("The retry loop never reset.");
    return id;
}

const char *add_shop_repository(void)
{
    const char *shop = "src/acme/shop";
    write_file("src/acme/shop/cart.js", "export const total = 0;\n");
    git_ok(shop, "init", "-q");
    git_ok(shop, "remote", "add", "origin", "https://github.com/acme/shop.git");
    git_ok(shop, "add", ".");
    git_ok(shop, "commit", "-qm", "Add the cart");
    return format("%.40s", git_ok(shop, "rev-parse", "HEAD"));
}

void write_config(const char *text)
{
    write_file(".config/daybook/config.ini", text);
}
