/* Cost tips about a context that was carried further than it had to be. */
#include "store/report/advice/detectors.h"

#include "store/util/number.h"
#include "store/util/text.h"

#include <math.h>

enum {
    LONG_CONTEXT = 120000,
    LONG_TURNS = 20,
    GROWING_TURNS = 6,
    LEAST_GROWTH = 20000,
    TURNS_TO_GAIN_FROM = 2, /* a cut is only suggested with at least so many turns to go */
    SUMMARY_TOKENS = 5000,
    RESEARCH_CALLS = 8,
    RESEARCH_TOKENS = 15000,
    ANSWER_TOKENS = 1000,
};

static const double LEAST_SHARE_SAVED = 0.15;

/* The steps from one cut of the context to the next. */
struct stretch {
    size_t first, end;
    int turns, growing_turns; /* the latter is the longest run of turns that each ended larger than the last */
    int64_t peak;
    double tokens;
    bool compacted;
};

static struct stretch stretch_at(const struct replay *replay, size_t first)
{
    const struct replay_step *steps = replay->steps.items;
    struct stretch stretch = {.first = first, .end = steps[first].stretch_end};
    stretch.compacted = stretch.end < replay->steps.count;
    int run = 0;
    int64_t last_turn_context = 0;
    for (size_t i = first; i < stretch.end; i++) {
        stretch.peak = MAX(stretch.peak, steps[i].context);
        stretch.tokens += steps[i].whole.tokens;
        if (i + 1 < stretch.end && steps[i + 1].turn == steps[i].turn)
            continue;
        run = steps[i].context > last_turn_context ? run + 1 : 1;
        last_turn_context = steps[i].context;
        stretch.turns++;
        stretch.growing_turns = MAX(stretch.growing_turns, run);
    }
    return stretch;
}

/* What every request carries, such as the system prompt: no more than the smallest first request of a stretch. */
static int64_t fixed_context(const struct replay *replay, size_t first)
{
    return replay->estimated ? 0 : MIN(replay->steps.items[0].context, replay->steps.items[first].context);
}

/* Had a summary replaced the conversation before this step. Making the summary and sending it anew are paid for. */
static struct saving saving_of_cut(const struct replay_step *step, int64_t fixed)
{
    double conversation = (double)(step[-1].context - fixed), summary = fmin(conversation / 5, SUMMARY_TOKENS);
    struct saving saving = saving_plus((struct saving){0}, step->carried_token, conversation - summary);
    saving = saving_plus(saving, step->old_token, summary - (double)step[-1].context);
    saving = saving_plus(saving, step->output_token, -summary);
    return saving_plus(saving, step->new_token, -summary);
}

static void note_best_cut(struct survey *survey, const struct stretch *stretch)
{
    const struct replay_step *steps = survey->replay.steps.items;
    struct finding best = {.count = stretch->turns, .total = stretch->peak};
    int64_t fixed = fixed_context(&survey->replay, stretch->first);
    for (size_t i = stretch->first + 1; i < stretch->end; i++) {
        if (steps[i].turn == steps[i - 1].turn || steps[i].whole.tokens <= 0 || steps[i - 1].context <= fixed ||
            steps[stretch->end - 1].turn - steps[i].turn + 1 < TURNS_TO_GAIN_FROM)
            continue;
        struct saving saving = saving_of_cut(&steps[i], fixed);
        if (saving.usd >= 0 && saving_worth(saving) > saving_worth(best.saving)) {
            best.saving = saving;
            best.turn = steps[i].turn;
        }
    }
    if (best.saving.tokens <= LEAST_SHARE_SAVED * stretch->tokens)
        return;
    best.detail = stretch->compacted ? "before it was compacted" : "without being compacted";
    survey_note(survey, best);
}

static bool is_long(const struct stretch *stretch)
{
    return stretch->peak >= LONG_CONTEXT || (stretch->turns >= LONG_TURNS && !stretch->compacted);
}

void find_late_compaction(struct survey *survey)
{
    for (size_t first = 0; first < survey->replay.steps.count;) {
        struct stretch stretch = stretch_at(&survey->replay, first);
        if (is_long(&stretch))
            note_best_cut(survey, &stretch);
        first = stretch.end;
    }
}

bool advise_late_compaction(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *worst = group->items;
    out->title = "Compact long sessions sooner";
    out->finding = say(survey, "Compacting at %s would have saved %s. Its context grew to %s tokens over %s %s.",
                       say_place(survey, worst), say_saving(survey, worst->saving), number_short(worst->total).text,
                       number_of(worst->count, "turn").text, worst->detail);
    out->action = "Run /compact when one part of the job is done, instead of waiting for the context to fill.";
    return true;
}

void find_context_growth(struct survey *survey)
{
    for (size_t first = 0; first < survey->replay.steps.count;) {
        struct stretch stretch = stretch_at(&survey->replay, first);
        int64_t start = survey->replay.steps.items[first].context;
        if (!is_long(&stretch) && !stretch.compacted && stretch.growing_turns >= GROWING_TURNS &&
            stretch.peak >= MAX(2 * start, start + LEAST_GROWTH)) {
            stretch.turns = stretch.growing_turns;
            note_best_cut(survey, &stretch);
        }
        first = stretch.end;
    }
}

bool advise_context_growth(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *worst = group->items;
    out->title = "Start afresh when the context keeps growing";
    out->finding = say(survey,
                       "Starting a new session from a summary at %s would have saved %s. Its context grew for %s in a "
                       "row, to %s tokens, and every request sent all of it again.",
                       say_place(survey, worst), say_saving(survey, worst->saving),
                       number_of(worst->count, "turn").text, number_short(worst->total).text);
    out->action = "When the subject changes, ask for a short summary and open a new session with it.";
    return true;
}

/* The numbers of the calls that read a file which the session also changed: it needed those in its own context. */
static void mark_reads_of_edited_files(const struct history *history, struct map *calls)
{
    struct map edited = {0};
    LIST_EACH (const struct touch, touch, history->touches)
        if (touch->kind != TOUCH_READ)
            map_add(&edited, hash_text(touch->path));
    LIST_EACH (const struct touch, touch, history->touches)
        if (touch->kind == TOUCH_READ)
            map_put(calls, (uint64_t)touch->call, map_get(&edited, hash_text(touch->path), NULL));
    map_release(&edited);
}

static bool is_research(const struct call *call, const struct map *reads)
{
    int64_t needed = false;
    bool read_a_file = map_get(reads, (uint64_t)call->number, &needed);
    return !call->agent && !needed &&
           (read_a_file || call->kind == CALL_READ || call->kind == CALL_SEARCH || call->kind == CALL_WEB);
}

/* The subagent would have done the same reading, so only the later turns gain. It needs its own system prompt. */
static void note_research(struct survey *survey, struct finding research)
{
    const struct replay *replay = &survey->replay;
    size_t next = replay_turn_start(replay, research.turn + 1);
    if (research.count < RESEARCH_CALLS || research.total < RESEARCH_TOKENS || next >= replay->steps.count ||
        replay->steps.items[next].starts_stretch)
        return;
    const struct replay_step *step = &replay->steps.items[next];
    research.saving = saving_plus(research.saving, step->carried_token, (double)(research.total - ANSWER_TOKENS));
    research.saving = saving_plus(research.saving, step->new_token, -(double)fixed_context(replay, 0));
    if (research.saving.tokens > 0 && research.saving.usd >= 0)
        survey_note(survey, research);
}

void find_inline_research(struct survey *survey)
{
    struct map reads = {0};
    mark_reads_of_edited_files(&survey->history, &reads);
    struct finding research = {0};
    LIST_EACH (const struct call, call, survey->history.calls) {
        if (call->turn != research.turn) {
            note_research(survey, research);
            research = (struct finding){.turn = call->turn};
        }
        if (!is_research(call, &reads))
            continue;
        size_t step = replay_step_after(&survey->replay, call);
        research.count++;
        research.total += replay_claim(&survey->replay, &step, call->output_size / BYTES_PER_TOKEN);
    }
    note_research(survey, research);
    map_release(&reads);
}

bool advise_inline_research(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *worst = group->items;
    out->title = "Hand research to a subagent";
    out->finding = say(survey,
                       "At %s, %s reads and searches put %s tokens into the context, and later turns carried them. A "
                       "subagent that brought back only the answer would have saved %s.",
                       say_place(survey, worst), number_grouped(worst->count).text, number_short(worst->total).text,
                       say_saving(survey, worst->saving));
    out->action = "Begin such prompts with “Use a subagent to find out…”.";
    return true;
}
