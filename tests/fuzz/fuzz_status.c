/* What is read beside history: the files of running agents, their plans' limits, a status line's input, and prices. */
#include "tests/fuzz/harness.h"

#include "store/live/cut_off_memory.h"
#include "store/live/machines.h"
#include "store/live/wording.h"
#include "store/price/price_import.h"
#include "store/price/prices.h"
#include "store/report/limits/limits.h"
#include "store/source/kit/discovery.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <math.h>
#include <string.h>

#define ID "11111111-1111-4111-8111-111111111111"
#define CLAUDE_LOG ".claude/projects/-src-app/" ID ".jsonl"
#define COPILOT_SESSION ".copilot/session-state/" ID
#define COPILOT_LOG ".copilot/logs/process-1-12.log"
#define ROLLOUT ".codex/sessions/2026/12/25/rollout-2026-12-25T11-00-00-" ID ".jsonl"
#define CODEX_LOCK ".codex/thread-writer-locks/" ID ".lock"
#define PRICE_LIST "list.json"

/* The input's first parts. The limits that were kept and the status line's input follow. */
static const char *const PATHS[] = {
    ".claude/sessions/11.json",      CLAUDE_LOG,  ".copilot/open-sessions-state.json",
    COPILOT_SESSION "/events.jsonl", COPILOT_LOG, ROLLOUT,
    ".cache/daybook/cut-off.json",   PRICE_LIST,  ".local/share/daybook/prices.json",
};

static void start_clients(void)
{
    write_file("machine.json", quoted("{'processes':[{'pid':11,'name':'claude','start_mark':'1'},"
                                      "{'pid':12,'name':'copilot','open':['" COPILOT_LOG "']},"
                                      "{'pid':13,'name':'codex','terminal':'pts/0','open':['" ROLLOUT "'],"
                                      "'locked':['" CODEX_LOCK "']}]}"));
    for (const char *const *path = NAMES(CODEX_LOCK, CLAUDE_LOG, COPILOT_LOG); *path; path++)
        write_file(*path, "");
    setenv(RECORDED_MACHINE_VARIABLE, home_path("machine.json"), 1);
}

static void check_line(const char *text)
{
    text = text_or(text, "");
    check_safe_for_terminal(text, strlen(text));
    assert_null(strchr(text, '\n'));
}

static void check_lives(const struct settings *settings)
{
    struct machine machine = machine_open();
    struct life_look look = {settings, &machine, time_now(), .wants_cut_off = true, .arena = test_arena()};
    for (const struct source *const *source = SOURCES; *source; source++)
        for (const char *const *root = NAMES(".claude", ".copilot", ".codex"); (*source)->look && *root; root++)
            (*source)->look(&look, arena_adopt(test_arena(), realpath(home_path(*root), NULL)));
    cut_off_recall(&look);
    LIST_EACH (const struct life, life, look.lives) {
        assert_true(text_is_valid(life->id, strlen(life->id)));
        check_line(life->detail);
        check_line(life->title);
        check_line(life->model);
        check_line(life_duration(life, look.now_ms).text);
        check_line(life_until(life, look.now_ms).text);
    }
    LIST_RELEASE(look.lives);
    LIST_RELEASE(look.watched);
    LIST_RELEASE(look.pids);
    machine_close(&machine);
}

static void check_logged_limits(const char *log)
{
    struct plan_limits limits = {0};
    for (const struct source *const *source = SOURCES; *source; source++)
        if ((*source)->plan && (*source)->plan->read_log)
            (*source)->plan->read_log(home_path(log), &limits);
    LIST_EACH (const struct plan_limit, limit, limits) {
        struct gauge gauge = {limit->is_refusal ? GAUGE_REFUSAL : GAUGE_SHARE, .limit = *limit};
        struct gauge_words words = gauge_words(&gauge, time_now(), test_arena());
        assert_true(words.filled >= UNKNOWN && words.filled <= GAUGE_BAR_CELLS);
    }
    plan_limits_release(&limits);
}

static void check_status_line(const struct settings *settings, const char *input)
{
    struct buf line = {0};
    struct error err;
    status_line_build(settings, input, &line, &err);
    assert_true(line.length > 0);
    assert_true(text_is_valid(line.data, line.length));
    assert_null(strchr(line.data, '\n'));
    buf_release(&line);
}

/* The file's name is a hash, so a status line is left to make it. */
static void write_kept_limits(const struct settings *settings, struct bytes kept)
{
    check_status_line(settings, quoted("{'rate_limits':{'five_hour':{'used_percentage':1}}}"));
    const char *folder = format("%s/limits", settings->data_folder);
    struct strings names = {0};
    folder_list(folder, test_arena(), &names, NULL);
    assert_int_equal(names.count, 1);
    LIST_EACH (const char *const, name, names)
        write_bytes(format("%s/%s", folder, *name), kept.data, kept.length);
    LIST_RELEASE(names);
}

static void check_prices(const struct settings *settings)
{
    struct price_import imported;
    struct error err;
    bool were_just_imported = prices_import(settings, home_path(PRICE_LIST), time_now(), &imported, &err);
    if (!file_exists(prices_imported_path(settings, test_arena())))
        return;
    struct prices *prices = prices_load(settings, &err);
    require(prices != NULL, &err);
    assert_false(were_just_imported && prices_trouble(prices));
    struct strings models = {0};
    prices_list_models(prices, &models);
    LIST_EACH (const char *const, model, models) {
        struct usage usage = {.model = *model, .input = 300000, .output = 1, .flags = USAGE_FAST};
        struct cost cost = prices_cost(prices, &usage);
        assert_true(isfinite(cost.usd) && cost.usd >= 0);
    }
    LIST_RELEASE(models);
    prices_free(prices);
}

static void check_commands(const char *status_input)
{
    for (const char *const *command = NAMES("status", "limits", "prices"); *command; command++) {
        const char *text = daybook_ok(*command);
        check_safe_for_terminal(text, strlen(text));
        daybook_json(*command, "--json");
    }
    const char *line = succeed(run_daybook(NULL, status_input, ARGS("statusline")));
    check_safe_for_terminal(line, strlen(line));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_enter_home();
    start_clients();
    struct bytes rest = {(const char *)data, size};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        struct bytes part = fuzz_next_part(&rest);
        if (part.length)
            write_bytes(PATHS[i], part.data, part.length);
    }
    const struct settings *settings = test_settings();
    write_kept_limits(settings, fuzz_next_part(&rest));
    const char *status_input = arena_adopt(test_arena(), fuzz_next_text(&rest));

    check_lives(settings);
    check_logged_limits(CLAUDE_LOG);
    check_logged_limits(ROLLOUT);
    check_status_line(settings, status_input);
    check_prices(settings);
    if (fuzz_goes_deep(data, size))
        check_commands(status_input);
    fuzz_leave_home();
    return 0;
}
