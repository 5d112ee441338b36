#include "src/command.h"

#include "src/demo/demo_home.h"
#include "src/help.h"
#include "src/invocation.h"
#include "src/output/output.h"
#include "store/ops/news.h"
#include "store/ops/opening.h"
#include "store/util/db.h"
#include "store/util/process.h"
#include "store/util/text.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

/* What happened on the way, whichever part of the command met it. */
static void print_news(struct invocation *invocation)
{
    struct strings news = {0};
    news_take(&invocation->settings, &invocation->arena, &news);
    LIST_EACH (const char *, message, news)
        print_warning("%s", *message);
    LIST_RELEASE(news);
}

static bool run_once(struct invocation *invocation, struct error *err)
{
    return (!(invocation->command->flags & READS_HISTORY) || invocation_open_history(invocation, err)) &&
           invocation->command->run(invocation, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
    if (!settings_load(&invocation->settings, err) && !(invocation->command->flags & SERVES_A_CLIENT))
        return false;
    invocation->settings.offline |= invocation_option(invocation, "offline") || invocation_option(invocation, "demo");
    if (run_once(invocation, err))
        return true;
    if (!history_recover(&invocation->settings, &invocation->query, err))
        return false;
    invocation->must_refresh = true;
    if (output_has_begun())
        return error_set(err, ERROR_FAILED, "%s; the next command builds it again", err->message);
    return run_once(invocation, err);
}

static bool run_in_demo(struct invocation *invocation, struct error *err)
{
    char *home = demo_home_enter(!(invocation->command->flags & TAKES_PATHS), err);
    bool ok = home && run(invocation, err);
    query_close(invocation->query);
    invocation->query = NULL;
    demo_home_leave(home);
    return ok;
}

int main(int argc, char **argv)
{
    process_set_self(argv[0]);
    text_use_utf8();
    db_count_memory(false);
    /* A closed pipe and a file size limit are then errors to handle, after which the demo's folder is still removed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct invocation invocation = {0};
    struct error err = {0};
    bool ok = invocation_parse(&invocation, argc, argv, &err);
    if (ok && invocation_option(&invocation, "version"))
        print_text("daybook " DAYBOOK_VERSION "\n");
    else if (ok && invocation_option(&invocation, "help"))
        help_print(invocation.command);
    else if (ok)
        ok = invocation_option(&invocation, "demo") ? run_in_demo(&invocation, &err) : run(&invocation, &err);
    if (invocation.settings.home && !invocation_option(&invocation, "demo") &&
        !(invocation.command->flags & SERVES_A_CLIENT))
        print_news(&invocation);
    invocation_release(&invocation);
    /* A reader that has seen enough, as `head` has, is no failure. */
    int write_failure = output_finish();
    if (ok && write_failure && write_failure != EPIPE)
        ok = error_set(&err, ERROR_FAILED, "cannot write the output: %s", strerror(write_failure));
    if (!ok)
        print_warning("%s", err.message);
    return ok ? EXIT_SUCCESS : err.kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}
