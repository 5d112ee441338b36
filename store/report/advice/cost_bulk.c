/* Cost tips about text that need not have entered the context. */
#include "store/report/advice/detectors.h"

#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LARGE_PASTE_TOKENS = 2500,
    LARGE_OUTPUT_TOKENS = 5000,
    EXCERPT_TOKENS = 1000, /* what is taken to be worth keeping of either */
    REPEATED_READS = 3,
};

static void note_bulk(struct survey *survey, struct finding bulk, size_t step, int64_t least_tokens)
{
    if (bulk.total / BYTES_PER_TOKEN < least_tokens)
        return;
    bulk.count = replay_claim(&survey->replay, &step, bulk.total / BYTES_PER_TOKEN);
    bulk.saving = replay_without(&survey->replay, step, bulk.count - EXCERPT_TOKENS);
    /* Tokens are only estimated from bytes, so some shortfall is no sign that the client cut the text. */
    if (bulk.count >= least_tokens / 2)
        survey_note(survey, bulk);
}

void find_large_paste(struct survey *survey)
{
    LIST_EACH (const struct turn, turn, survey->history.turns) {
        struct finding paste = {.turn = turn->index, .total = (int64_t)strlen(text_or(turn->prompt, ""))};
        note_bulk(survey, paste, replay_turn_start(&survey->replay, turn->index), LARGE_PASTE_TOKENS);
    }
}

bool advise_large_paste(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *worst = group->items;
    out->title = "Paste less";
    out->finding = say(survey, "The prompt at %s was %s long. An excerpt of %s tokens would have saved %s.",
                       say_place(survey, worst), number_bytes(worst->total).text, number_grouped(EXCERPT_TOKENS).text,
                       say_saving(survey, worst->saving));
    out->action = "Save logs and dumps to a file and give its path, so that the agent can search it.";
    return true;
}

void find_large_output(struct survey *survey)
{
    LIST_EACH (const struct call, call, survey->history.calls) {
        if (call->agent || call->kind == CALL_EDIT || call->kind == CALL_SKILL || call->kind == CALL_AGENT)
            continue;
        const char *subject = text_or(call->subject, call->name);
        if (call->kind == CALL_READ)
            subject = path_shorten(survey->session->cwd, subject);
        struct finding output = {
            .turn = call->turn, .quote = subject, .total = call->output_size, .detail = CALL_KIND_NAMES[call->kind]};
        note_bulk(survey, output, replay_step_after(&survey->replay, call), LARGE_OUTPUT_TOKENS);
    }
}

bool advise_large_output(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *worst = group->items;
    bool is_read = text_equal(worst->detail, CALL_KIND_NAMES[CALL_READ]);
    out->title = "Keep tool output short";
    out->finding =
        say(survey, "%s%s returned %s at %s. An excerpt of %s tokens would have saved %s.", is_read ? "Reading " : "",
            say_quoted(survey, worst->quote), number_bytes(worst->total).text, say_place(survey, worst),
            number_grouped(EXCERPT_TOKENS).text, say_saving(survey, worst->saving));
    if (text_equal(worst->detail, CALL_KIND_NAMES[CALL_SHELL]))
        out->action = "Put a quiet form of the command in the instructions, or have it piped through tail or grep.";
    else if (is_read)
        out->action = "Name the function or the lines that you mean, so that the agent reads only that part.";
    else
        out->action = "Ask for a narrower query, or have a subagent make the call and sum up the result.";
    return true;
}

static int compare_call(const void *number, const void *call)
{
    return COMPARE(*(const int *)number, ((const struct call *)call)->number);
}

static const struct call *call_of(const struct history *history, const struct touch *touch)
{
    if (!history->calls.count)
        return NULL;
    return bsearch(&touch->call, history->calls.items, history->calls.count, sizeof *history->calls.items,
                   compare_call);
}

/* Equal for reads that asked for the same part of the same version of a file, while the first was still in context. */
static uint64_t identity_of_read(const struct call *call, uint64_t file, int64_t version, size_t stretch_end)
{
    uint64_t asked = hash_text(call->kind == CALL_SHELL ? call->subject : call->arguments);
    return hash_mix(hash_mix(hash_mix(hash_mix(file, asked), (uint64_t)version), (uint64_t)call->output_size),
                    stretch_end);
}

void find_repeated_read(struct survey *survey)
{
    struct replay *replay = &survey->replay;
    struct map versions = {0}, places = {0};
    LIST(struct finding) reads = {0};
    LIST_EACH (const struct touch, touch, survey->history.touches) {
        uint64_t file = hash_text(touch->path);
        int64_t version = *map_at(&versions, file, 0) += touch->kind != TOUCH_READ;
        const struct call *call = touch->kind == TOUCH_READ ? call_of(&survey->history, touch) : NULL;
        size_t step = call && !call->agent ? replay_step_after(replay, call) : SIZE_MAX;
        if (!call || step >= replay->steps.count)
            continue;
        uint64_t identity = identity_of_read(call, file, version, replay->steps.items[step].stretch_end);
        size_t place = (size_t)*map_at(&places, identity, (int64_t)reads.count);
        if (place >= reads.count)
            LIST_ADD(reads, (struct finding){.quote = path_shorten(survey->session->cwd, touch->path)});
        struct finding *read = &reads.items[place];
        read->turn = touch->turn;
        int64_t tokens = replay_claim(replay, &step, call->output_size / BYTES_PER_TOKEN);
        if (read->count++)
            read->saving = saving_plus(read->saving, replay_without(replay, step, tokens), 1);
    }
    LIST_EACH (const struct finding, read, reads)
        if (read->count >= REPEATED_READS && read->saving.tokens > 0)
            survey_note(survey, *read);
    LIST_RELEASE(reads);
    map_release(&versions);
    map_release(&places);
}

bool advise_repeated_read(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *worst = group->items;
    out->title = "Have each file read once";
    out->finding = say(survey, "By %s, %s had been read %s without changing. Reading it once would have saved %s.",
                       say_place(survey, worst), say_quoted(survey, worst->quote), say_times(survey, worst->count),
                       say_saving(survey, worst->saving));
    out->action = "Add to the instructions: “Do not read a file again unless it has changed.”";
    return true;
}
