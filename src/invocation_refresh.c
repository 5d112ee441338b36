/* Bringing the index up to date before a command, with something to look at meanwhile. */
#include "src/invocation.h"

#include "src/output/output.h"
#include "store/ops/opening.h"
#include "store/ops/session_id.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    QUIET_US = 300 * 1000,
    REDRAW_US = 100 * 1000,
    BAR_CELLS = 24
};

struct bar {
    int64_t next_draw_us;
    bool drawn;
};

static void draw_bar(void *context, const struct refresh_progress *progress)
{
    struct bar *bar = context;
    if (time_monotonic_us() < bar->next_draw_us || (!progress->waiting && !progress->sessions_total))
        return;
    bar->next_draw_us = time_monotonic_us() + REDRAW_US;
    bar->drawn = true;
    int filled = (int)(progress->bytes_total ? progress->bytes_done * BAR_CELLS / progress->bytes_total
                                             : progress->sessions_done * BAR_CELLS / MAX(progress->sessions_total, 1));
    struct buf line = {0};
    if (progress->waiting) {
        buf_puts(&line, "Waiting for another daybook to finish indexing");
    } else {
        buf_puts(&line, "Indexing [");
        buf_repeat(&line, "#", filled);
        buf_repeat(&line, " ", BAR_CELLS - filled);
        buf_printf(&line, "] %s of %s", number_grouped(progress->sessions_done).text,
                   number_of(progress->sessions_total, "session").text);
    }
    fprintf(stderr, "\r%s\033[K", buf_text(&line));
    buf_release(&line);
}

bool invocation_refresh(struct invocation *invocation, struct refresh_options options, struct refresh_result *result,
                        struct error *err)
{
    struct bar bar = {.next_draw_us = time_monotonic_us() + QUIET_US};
    options.on_progress = isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb") ? draw_bar : NULL;
    options.context = &bar;
    bool ok = history_open(&invocation->settings, &options, result, &invocation->query, err);
    if (bar.drawn)
        fputs("\r\033[K", stderr);
    /* `doctor` is about to list them itself. */
    if (text_equal(invocation->command->name, "doctor")) {
        if (result->was_damaged)
            print_warning("the index was damaged, and has been built again");
        return ok;
    }
    LIST_EACH (const char *const, warning, result->warnings)
        print_warning("%s", *warning);
    if (result->more_warnings)
        print_warning("and %s more; `daybook doctor` lists them", number_grouped(result->more_warnings).text);
    return ok;
}

static bool open_history(struct invocation *invocation, struct error *err)
{
    /* The demo starts without an index. */
    bool skips = (invocation->command->flags & SKIPS_REFRESH) && !invocation_option(invocation, "demo");
    bool as_it_is = (skips || invocation_option(invocation, "no-refresh")) && !invocation->must_refresh;
    if (as_it_is && !invocation->query && (invocation->command->flags & READS_HISTORY)) {
        enum index_loss loss = INDEX_KEPT;
        if (!history_open_as_is(&invocation->settings, &invocation->query, &loss, err))
            return false;
        if (loss != INDEX_DAMAGED)
            return true;
        as_it_is = false; /* or the empty index in its place would pass for an answer */
    }
    struct refresh_result result = {0};
    bool ok = invocation_refresh(invocation, (struct refresh_options){.journal_only = as_it_is}, &result, err);
    refresh_result_release(&result);
    return ok;
}

/* The usage line tells which operands are ids: all with "ID…", or the first if it opens with "ID". */
static size_t count_id_operands(const struct invocation *invocation)
{
    const char *usage = text_or(invocation->command->operands, "");
    if (strstr(usage, "ID" ELLIPSIS))
        return invocation->operands.count;
    return text_starts_with(usage + (*usage == '['), "ID") ? MIN(invocation->operands.count, 1) : 0;
}

/* So that no command has to think of `last`. */
static bool spell_out_last(struct invocation *invocation, struct error *err)
{
    for (size_t i = 0; i < count_id_operands(invocation); i++) {
        if (!text_equal(invocation->operands.items[i], LAST_SESSION))
            continue;
        const char *id = session_find_id(invocation->query, LAST_SESSION, &invocation->arena, err);
        if (!id)
            return false;
        invocation->operands.items[i] = id;
    }
    return true;
}

bool invocation_open_history(struct invocation *invocation, struct error *err)
{
    return open_history(invocation, err) && spell_out_last(invocation, err);
}
