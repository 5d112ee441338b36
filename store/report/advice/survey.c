#include "store/report/advice/survey.h"

#include "store/util/number.h"
#include "store/util/text.h"

#include <math.h>

enum {
    QUOTE_CHARACTERS = 200,
    PHRASE_CHARACTERS = 60,
    MOST_EVIDENCE = 5,
};

static const unsigned PARTS[ADVICE_TOPIC_COUNT] = {
    [ADVICE_TIPS] = PART_TURNS | PART_CALLS | PART_TOUCHES | PART_REFS,
    [ADVICE_COST] = PART_TURNS | PART_CALLS | PART_TOUCHES | PART_CHECKPOINTS | PART_USAGE,
    [ADVICE_IMPROVE] = PART_TURNS | PART_CALLS,
};

static int compare_turn(const void *index, const void *turn)
{
    return COMPARE(*(const int *)index, ((const struct turn *)turn)->index);
}

const struct turn *survey_turn(const struct survey *survey, int index)
{
    const struct history *history = &survey->history;
    if (!history->turns.count)
        return NULL;
    return bsearch(&index, history->turns.items, history->turns.count, sizeof *history->turns.items, compare_turn);
}

void survey_note(struct survey *survey, struct finding finding)
{
    const struct turn *turn = survey_turn(survey, finding.turn);
    finding.time_ms = turn && turn->time_ms ? turn->time_ms : survey->session->updated_ms;
    if (!turn || !filter_covers(&survey->window, finding.time_ms))
        return;
    finding.session = survey->session;
    finding.quote = arena_adopt(&survey->arena, text_line(text_or(finding.quote, turn->prompt), QUOTE_CHARACTERS));
    finding.subject = arena_strdup(&survey->arena, finding.subject);
    finding.detail = arena_strdup(&survey->arena, finding.detail);
    finding.other = arena_strdup(&survey->arena, finding.other);
    LIST_ADD(survey->notebook->findings, finding);
}

struct setup *survey_setup(struct survey *survey, const struct session *session)
{
    return setups_get(&survey->setups, session->git_root ? session_local_folder(session) : NULL);
}

static void survey_session(struct survey *survey)
{
    if (survey->topic == ADVICE_COST)
        replay_init(&survey->replay, &survey->history, survey->prices, &survey->window);
    else
        survey_setup(survey, survey->session)->users |= agent_bit(survey->session->source);
    survey->agents |= agent_bit(survey->session->source);
    survey->sessions++;
    survey->estimated_sessions += survey->replay.estimated;
    for (size_t i = 0; DETECTORS[i].kind; i++) {
        if (DETECTORS[i].topic != survey->topic)
            continue;
        survey->notebook = &survey->notebooks[i];
        replay_reset_claims(&survey->replay);
        DETECTORS[i].find(survey);
    }
    replay_release(&survey->replay);
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    double a_worth = saving_worth(a->saving), b_worth = saving_worth(b->saving);
    if (a->key != b->key)
        return COMPARE(a->key, b->key);
    if (a_worth != b_worth)
        return COMPARE(b_worth, a_worth);
    if (a->time_ms != b->time_ms)
        return COMPARE(b->time_ms, a->time_ms);
    return a->session != b->session ? COMPARE(a->session, b->session) : COMPARE(a->turn, b->turn);
}

void group_tally(struct group *group)
{
    struct map sessions = {0};
    *group = (struct group){.items = group->items, .count = group->count};
    list_sort(group->items, group->count, sizeof *group->items, compare_findings);
    LIST_EACH (const struct finding, finding, *group) {
        group->sessions += map_add(&sessions, (uint64_t)finding->session->key);
        group->agents |= agent_bit(finding->session->source);
        group->count_sum += finding->count;
        group->total_sum += finding->total;
        group->saving = saving_plus(group->saving, finding->saving, 1);
    }
    map_release(&sessions);
}

static double known_usd(struct saving saving)
{
    return saving.usd > 0 || saving.unpriced <= 0 ? saving.usd : NAN;
}

static int64_t whole_tokens(struct saving saving)
{
    return llround(fmax(0, fmin(saving.tokens, 1e18)));
}

static void add_candidate(struct survey *survey, const struct detector *detector, struct group group)
{
    struct advice advice = {.kind = detector->kind, .tokens_saved = UNKNOWN, .usd_saved = NAN};
    group_tally(&group);
    if (!detector->advise(survey, &group, &advice))
        return;
    if (survey->topic == ADVICE_COST) {
        advice.tokens_saved = whole_tokens(group.saving);
        advice.usd_saved = known_usd(group.saving);
    }
    LIST_ADD(survey->candidates, (struct candidate){advice, group});
}

static void gather_candidates(struct survey *survey, const struct detector *detector)
{
    struct finding *findings = survey->notebook->findings.items;
    size_t count = survey->notebook->findings.count;
    LIST_SORT(survey->notebook->findings, compare_findings);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && findings[end].key == findings[first].key)
            end++;
        add_candidate(survey, detector, (struct group){.items = findings + first, .count = end - first});
    }
}

static size_t detector_count(void)
{
    size_t count = 0;
    while (DETECTORS[count].kind)
        count++;
    return count;
}

bool survey_run(struct survey *survey, struct query *query, const struct session_list *sessions, struct error *err)
{
    survey->notebooks = arena_alloc(&survey->arena, detector_count() * sizeof *survey->notebooks);
    survey->settings = query_settings(query);
    if (survey->topic == ADVICE_COST)
        survey->prices = query_prices(query, err);
    bool ok = survey->topic == ADVICE_COST ? survey->prices != NULL : roll_call_take(query, 0, &survey->roll, err);
    /* Oldest first, so that a new session never changes how the earlier ones were grouped. */
    for (size_t i = sessions->count; ok && i-- > 0;) {
        survey->session = &sessions->items[i];
        ok = query_history(query, survey->session->id, PARTS[survey->topic], &survey->history, err);
        if (ok)
            survey_session(survey);
        history_release(&survey->history);
    }
    for (size_t i = 0; ok && DETECTORS[i].kind; i++) {
        survey->notebook = &survey->notebooks[i];
        gather_candidates(survey, &DETECTORS[i]);
    }
    return ok;
}

void survey_add_evidence(struct survey *survey, const struct group *group, struct advice *advice)
{
    LIST_EACH (const struct finding, finding, *group) {
        bool is_new = true;
        LIST_EACH (const struct evidence, shown, advice->evidence)
            is_new &= shown->turn != finding->turn || !text_equal(shown->session_id, finding->session->id);
        advice->occurrences += is_new;
        bool saves = saving_worth(finding->saving) > 0 || finding->saving.tokens > 0;
        if (is_new && advice->evidence.count < MOST_EVIDENCE)
            LIST_ADD(advice->evidence,
                     (struct evidence){.session_id = arena_strdup(survey->output, finding->session->id),
                                       .session_title = arena_strdup(survey->output, finding->session->title),
                                       .turn = finding->turn,
                                       .time_ms = finding->time_ms,
                                       .quote = arena_strdup(survey->output, finding->quote),
                                       .tokens_saved = saves ? whole_tokens(finding->saving) : UNKNOWN,
                                       .usd_saved = saves ? known_usd(finding->saving) : NAN});
    }
}

void survey_release(struct survey *survey)
{
    for (size_t i = 0; survey->notebooks && DETECTORS[i].kind; i++) {
        LIST_RELEASE(survey->notebooks[i].findings);
        clusters_release(&survey->notebooks[i].clusters);
        map_release(&survey->notebooks[i].memory);
    }
    LIST_RELEASE(survey->candidates);
    setups_release(&survey->setups);
    roll_call_release(&survey->roll);
    arena_release(&survey->arena);
}

const char *say(struct survey *survey, const char *format, ...)
{
    struct buf text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    return arena_take(survey->output, &text);
}

const char *say_quoted(struct survey *survey, const char *text)
{
    return say(survey, "“%s”", arena_adopt(&survey->arena, text_line(text, PHRASE_CHARACTERS)));
}

const char *say_place(struct survey *survey, const struct finding *finding)
{
    return say(survey, "turn %d of %s", finding->turn + survey->first_turn,
               say_quoted(survey, finding->session->title));
}

const char *say_saving(struct survey *survey, struct saving saving)
{
    struct buf text = {0};
    advice_add_saving(&text, whole_tokens(saving), known_usd(saving));
    const char *amount = arena_take(&survey->arena, &text);
    return say(survey, "%s%s", *amount == '<' ? "" : "about ", amount);
}

const char *say_times(struct survey *survey, int64_t count)
{
    return count == 1 ? "once" : count == 2 ? "twice" : say(survey, "%s", number_of(count, "time").text);
}
