/* Tips about tools that fail and tools that lie idle. */
#include "store/report/advice/detectors.h"

#include "store/report/advice/readers.h"
#include "store/report/advice/recipe.h"
#include "store/report/outcome.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LEAST_FAILURES = 3,
    IDLE_SESSIONS = 5,
    NAMED_ASSETS = 3,
    SERVER_NAME_BYTES = 10, /* clients cut a server's name short inside its tools' names */
    SEARCHING_CALLS = 15,
    SEARCHING_TURNS = 3,
};

/* A finding for each tool and session: `count` failures in `total` calls. `tag` is set if it runs tests. */
void find_failing_tool(struct survey *survey)
{
    struct arena scratch = {0};
    struct map places = {0};
    LIST(struct finding) tools = {0};
    LIST_EACH (const struct call, call, survey->history.calls) {
        if (call->by_user || (call->status != CALL_OK && call->status != CALL_FAILED) ||
            (call->time_ms && !filter_covers(&survey->window, call->time_ms)))
            continue;
        bool is_shell = call->kind == CALL_SHELL;
        const char *name = is_shell ? command_name(call->subject, &scratch) : call->name;
        if (!name)
            continue;
        uint64_t key = hash_mix(hash_text(name), is_shell ? hash_text(survey->session->repository) : 1);
        size_t place = (size_t)*map_at(&places, key, (int64_t)tools.count);
        if (place >= tools.count)
            LIST_ADD(tools, (struct finding){.key = key, .subject = name, .detail = CALL_KIND_NAMES[call->kind]});
        struct finding *tool = &tools.items[place];
        tool->turn = tool->count ? tool->turn : call->turn;
        tool->total++;
        if (call->status == CALL_FAILED && !tool->count++) {
            tool->quote = text_or(call->output, text_or(call->subject, name));
            tool->tag = is_shell && command_runs_tests(call->subject);
        }
    }
    LIST_EACH (const struct finding, tool, tools)
        survey_note(survey, *tool);
    LIST_RELEASE(tools);
    map_release(&places);
    arena_release(&scratch);
}

static const char *remedy_for(struct survey *survey, const struct finding *failure, uint64_t agents)
{
    if (text_equal(failure->detail, CALL_KIND_NAMES[CALL_OTHER]) ||
        text_equal(failure->detail, CALL_KIND_NAMES[CALL_WEB]))
        return "Check its setup and credentials, or turn it off so that the agent stops trying it.";
    if (!text_equal(failure->detail, CALL_KIND_NAMES[CALL_SHELL]))
        return "Look for a common cause in the errors, such as a path that moved or a formatter that rewrites files.";
    const struct setup *setup = survey_setup(survey, failure->session);
    const char *file = setup_file_saying(setup, say(survey, "`%s`", failure->subject), failure->subject);
    if (file)
        return say(survey, "%s tells the agent to run it. Correct that line, or mend the command.", file);
    return say(survey, "Mend it, or name the command that works in %s.",
               readers_files_in_words(setup, agents, &survey->arena));
}

bool advise_failing_tool(struct survey *survey, struct group *group, struct advice *out)
{
    int64_t failures = group->count_sum, calls = group->total_sum;
    size_t kept = 0;
    LIST_EACH (const struct finding, finding, *group)
        if (finding->count)
            group->items[kept++] = *finding;
    group->count = kept;
    group_tally(group);
    const struct finding *latest = group->items;
    /* Tests that fail and then pass are doing their job. */
    if (failures < LEAST_FAILURES || group->sessions < 2 || 2 * failures < calls || (latest->tag && failures < calls))
        return false;
    bool is_local = text_equal(latest->detail, CALL_KIND_NAMES[CALL_SHELL]) && latest->session->repository;
    out->title = say(survey, "%s keeps failing", say_quoted(survey, latest->subject));
    out->finding = say(survey, "It failed %s of %s, in %s%s%s.", number_grouped(failures).text,
                       number_of(calls, "time").text, number_of((int64_t)group->sessions, "session").text,
                       is_local ? " of " : "", is_local ? latest->session->repository : "");
    out->action = remedy_for(survey, latest, group->agents);
    group->problem = is_local ? latest->subject : NULL;
    return true;
}

static bool call_uses(const struct call *call, const struct asset *asset, const char *short_name)
{
    if (asset->kind == ASSET_SERVER)
        return call->kind != CALL_SHELL && text_contains_folded(call->name, short_name);
    if (call->kind == CALL_SKILL || call->kind == CALL_AGENT)
        return text_contains_folded(call->subject, asset->name) || text_contains_folded(call->arguments, asset->name);
    /* Some clients load a skill by reading its file. */
    return call->subject && strstr(call->subject, asset->path);
}

static bool session_uses(const struct history *history, const struct asset *asset)
{
    char *short_name = xstrndup(asset->name, MIN(strcspn(asset->name, " ./"), SERVER_NAME_BYTES));
    bool used = text_equal(history->session.agent_name, asset->name);
    LIST_EACH (const struct call, call, history->calls)
        used = used || call_uses(call, asset, short_name);
    LIST_EACH (const struct turn, turn, history->turns)
        used |= turn->prompt && *turn->prompt && strchr("/$@", *turn->prompt) &&
                text_starts_with(turn->prompt + 1, asset->name);
    free(short_name);
    return used;
}

void find_unused_tool(struct survey *survey)
{
    const struct history *history = &survey->history;
    struct setup *setup = survey_setup(survey, survey->session);
    bool had_a_chance = false;
    LIST_EACH (struct asset, asset, setup->assets) {
        bool is_loaded = history->calls.count && asset_is_loaded_by(asset, survey->session->source);
        asset->used = asset->used || session_uses(history, asset);
        asset->chances += is_loaded;
        had_a_chance |= is_loaded;
    }
    if (had_a_chance && history->turns.count)
        survey_note(survey, (struct finding){.key = hash_text(setup->root), .turn = LIST_LAST(history->turns)->index});
}

bool advise_unused_tool(struct survey *survey, struct group *group, struct advice *out)
{
    const struct session *session = group->items->session;
    struct buf names = {0};
    int idle = 0, sessions = INT32_MAX;
    LIST_EACH (const struct asset, asset, survey_setup(survey, session)->assets) {
        if (asset->used || asset->chances < IDLE_SESSIONS)
            continue;
        sessions = MIN(sessions, asset->chances);
        group->problem = idle ? NULL : asset->path;
        if (idle++ < NAMED_ASSETS)
            buf_printf(&names, "%sthe %s %s (%s)", names.length ? ", " : "", ASSET_KIND_NAMES[asset->kind],
                       say_quoted(survey, asset->name), asset->path);
    }
    if (!idle)
        return false;
    if (idle > NAMED_ASSETS)
        buf_printf(&names, " or %d more", idle - NAMED_ASSETS);
    out->title = "Use or remove the tools that lie idle";
    out->finding = say(survey, "None of %s in %s used %s.", number_of(sessions, "session").text,
                       text_or(session->repository, "the repository"), arena_take(&survey->arena, &names));
    out->action =
        "Each is described to the model in every session. Say in its description when to use it, or remove it.";
    return true;
}

/* The notebook remembers the agents that did use one. */
void find_unused_subagents(struct survey *survey)
{
    struct finding search = {.key = hash_text(survey->session->source)};
    LIST_EACH (const struct call, call, survey->history.calls) {
        if (call->kind == CALL_AGENT)
            map_add(&survey->notebook->memory, search.key);
        search.count = call->turn == search.turn ? search.count : 0;
        search.turn = call->turn;
        bool looks = call->kind == CALL_READ || call->kind == CALL_SEARCH || call->kind == CALL_WEB;
        if (looks && ++search.count == SEARCHING_CALLS)
            survey_note(survey, search);
    }
}

bool advise_unused_subagents(struct survey *survey, struct group *group, struct advice *out)
{
    const struct session *session = group->items->session;
    if (group->count < SEARCHING_TURNS || map_get(&survey->notebook->memory, group->items->key, NULL))
        return false;
    out->title = "Try a subagent for long searches";
    out->finding = say(survey, "%zu turns made %d or more reads and searches each, and %s never used a subagent.",
                       group->count, SEARCHING_CALLS, agent_of(session->source).name);
    out->action = "Begin such prompts with “Use a subagent to find out…”, and only the answer stays in the context.";
    return true;
}
