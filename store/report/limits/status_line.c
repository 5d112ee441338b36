#include "store/report/limits/limits.h"

#include "store/report/limits/kept_limits.h"
#include "store/source/kit/discovery.h"
#include "store/util/file.h"
#include "store/util/number.h"
#include "store/util/text.h"

enum {
    LONGEST_MODEL = 40
};

static void add_session(struct buf *out, const struct status_line_input *input)
{
    text_add_line(out, input->model, LONGEST_MODEL);
    if (input->context_tokens > 0) {
        buf_join(out, " · ", "context ");
        buf_puts(out, number_short(input->context_tokens).text);
        if (input->context_window >= input->context_tokens)
            buf_printf(out, " of %s", number_short(input->context_window).text);
    }
    if (input->usd > 0) {
        buf_join(out, " · ", "~");
        buf_puts(out, number_dollars(input->usd).text);
    }
}

/* A long window's reset matters only once the window is filling. */
static void add_shares(struct buf *out, const struct plan_limits *limits, int64_t now_ms)
{
    LIST_EACH (const struct plan_limit, limit, *limits) {
        if (!plan_limit_holds(limits, limit, now_ms))
            continue;
        struct arena arena = {0};
        struct gauge_words words = gauge_words(&(struct gauge){GAUGE_SHARE, .limit = *limit}, now_ms, &arena);
        buf_join(out, " · ", words.window);
        buf_printf(out, " %d%%", limit_percent(limit));
        if (limit->resets_ms && (limit->window_minutes < WEEK_MINUTES || words.level != LEVEL_FINE))
            buf_printf(out, ", %s", words.reset);
        arena_release(&arena);
    }
}

static const char *usual_home(const struct settings *settings, const struct source *source, struct arena *arena)
{
    struct discovery discovery = {.settings = settings, .source = source};
    struct strings places = {0};
    discovery_places(&discovery, &places);
    const char *home = arena_strdup(arena, places.count ? places.items[0] : "");
    LIST_RELEASE(places);
    discovery_release(&discovery);
    return home;
}

bool status_line_build(const struct settings *settings, const char *json, struct buf *out, struct error *err)
{
    const struct source *const *source = SOURCES;
    while (*source && !((*source)->plan && (*source)->plan->read_status_line))
        source++;
    cJSON *tree = json_parse(json, NULL);
    if (!*source || !cJSON_IsObject(tree)) {
        cJSON_Delete(tree);
        buf_puts(out, "daybook: no status was handed over");
        return error_set(err, ERROR_USAGE, "statusline reads a JSON object from its input; see `daybook setup`");
    }
    struct status_line_input input = {0};
    (*source)->plan->read_status_line(tree, time_now(), &input);
    add_session(out, &input);

    /* A session without shares may be paying by the token, so it is not shown those of another. */
    struct plan_limits all = {0};
    bool ok = true, keeps = input.limits.count && settings->data_folder;
    if (keeps) {
        bool shows_home = input.home && file_is_folder(input.home);
        const char *home = shows_home ? input.home : usual_home(settings, *source, &all.arena);
        ok = kept_limits_update(settings, source_name(*source), home, &input.limits, &all, err);
    }
    add_shares(out, keeps ? &all : &input.limits, time_now());
    if (!out->length)
        buf_puts(out, (*source)->agent->name);
    plan_limits_release(&all);
    plan_limits_release(&input.limits);
    cJSON_Delete(tree);
    return ok;
}
