#include "store/report/advice/selection.h"

#include "store/report/advice/detectors.h"
#include "store/report/advice/instructions.h"
#include "store/report/advice/readers.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>
#include <strings.h>

struct proposal {
    const struct candidate *candidate;
    const struct candidate *twin; /* another detector's candidate that teaches the same */
    const struct finding *lesson;
    int64_t since_ms;
};

struct proposals {
    struct proposal *items;
    size_t count, capacity;
};

/* When a second session bore it out. Later sessions cannot change that, so they cannot change a proposal's number. */
static int64_t confirmed_ms(const struct group *group)
{
    const struct finding *oldest = &group->items[group->count - 1], *second = oldest;
    while (second > group->items && second->session == oldest->session)
        second--;
    return second->time_ms;
}

static int compare_proposals(const void *left, const void *right)
{
    const struct proposal *a = left, *b = right;
    return a->since_ms != b->since_ms ? COMPARE(a->since_ms, b->since_ms)
                                      : strcmp(a->lesson->subject, b->lesson->subject);
}

static void gather_proposals(const struct survey *survey, struct proposals *out)
{
    struct map by_choice = {0};
    LIST_EACH (const struct candidate, candidate, survey->candidates) {
        if (text_equal(candidate->advice.kind, WORKING_COMMAND))
            continue;
        const struct finding *lesson = clearest_lesson(&candidate->group);
        size_t place =
            (size_t)*map_at(&by_choice, hash_text(text_or(lesson->detail, lesson->subject)), (int64_t)out->count);
        if (place >= out->count)
            LIST_ADD(*out, (struct proposal){.candidate = candidate, .lesson = lesson, .since_ms = INT64_MAX});
        else
            out->items[place].twin = candidate;
        out->items[place].since_ms = MIN(out->items[place].since_ms, confirmed_ms(&candidate->group));
    }
    map_release(&by_choice);
    LIST_SORT(*out, compare_proposals);
}

static bool is_discouraged(const struct proposals *proposals, const char *program)
{
    LIST_EACH (const struct proposal, proposal, *proposals)
        if (proposal->lesson->other && strcasecmp(proposal->lesson->other, program) == 0)
            return true;
    return false;
}

/* The one that worked in most sessions, then the shortest. */
static void add_working_command(const struct survey *survey, const struct proposals *proposals, const char *purpose,
                                struct advice_report *report)
{
    const struct candidate *best = NULL;
    LIST_EACH (const struct candidate, candidate, survey->candidates) {
        const struct finding *command = candidate->group.items;
        if (!text_equal(candidate->advice.kind, WORKING_COMMAND) || !text_equal(command->detail, purpose) ||
            is_discouraged(proposals, command->other))
            continue;
        int order = best ? COMPARE(candidate->group.sessions, best->group.sessions) : 1;
        if (order > 0 || (!order && strlen(candidate->advice.title) < strlen(best->advice.title)))
            best = candidate;
    }
    if (best)
        LIST_ADD(report->commands, best->advice.title);
}

/* Returns the agents that no file can reach. */
static uint64_t place_line(const struct setup *setup, uint64_t agents, struct advice *advice,
                           struct advice_report *report)
{
    struct strings files = {0};
    uint64_t unreached = readers_choose_files(setup, agents, &files);
    const char **kept = arena_alloc(&report->arena, (files.count + 1) * sizeof *kept);
    for (size_t i = 0; i < files.count; i++) {
        kept[i] = files.items[i];
        if (!strings_contain(&report->files, kept[i]))
            LIST_ADD(report->files, kept[i]);
    }
    advice->files = kept;
    LIST_RELEASE(files);
    return unreached;
}

static void show(struct survey *survey, const struct proposal *proposal, struct advice advice,
                 struct advice_report *report)
{
    survey_add_evidence(survey, &proposal->candidate->group, &advice);
    if (proposal->twin) {
        advice.finding = say(survey, "%s %s", advice.finding, proposal->twin->advice.finding);
        survey_add_evidence(survey, &proposal->twin->group, &advice);
    }
    LIST_ADD(report->items, advice);
}

static void add_notes(struct survey *survey, struct advice_report *report, size_t said)
{
    if (said)
        LIST_ADD(report->notes, say(survey, "Left out: %s that the instructions already give.",
                                    number_of((int64_t)said, "lesson").text));
    if (!report->root && report->items.count)
        LIST_ADD(report->notes, "The repository is not on this machine, so its instructions were not read.");
    if (!report->items.count)
        report->shortfall = said ? "Nothing new to add."
                                 : say(survey,
                                       "Nothing to propose from %s. A line takes the same correction, or the "
                                       "same way around a failing command, in two sessions.",
                                       number_of((int64_t)survey->sessions, "session").text);
}

static void note_unreached(struct survey *survey, uint64_t agents, struct advice_report *report)
{
    for (int i = 0; i < AGENT_COUNT; i++)
        if (agents >> i & 1 && AGENT_TABLE[i]->instruction_files)
            LIST_ADD(report->notes,
                     say(survey,
                         "%s gets no lines: making its %s would hide the present instructions from another agent. "
                         "Make it a link to them.",
                         AGENT_TABLE[i]->name, AGENT_TABLE[i]->instruction_files[0]));
}

static const char *usual_file(const struct setup *setup)
{
    struct strings files = {0};
    readers_choose_files(setup, setup->users, &files);
    const char *file = files.count ? files.items[0] : NULL;
    LIST_RELEASE(files);
    return file;
}

void select_proposals(struct survey *survey, struct advice_report *report)
{
    struct setup *setup = setups_get(&survey->setups, report->root);
    setup->users = survey->agents; /* also those of its other worktrees */
    struct proposals proposals = {0};
    gather_proposals(survey, &proposals);
    report->usual_file = usual_file(setup);
    /* A line that daybook wrote keeps its number, so that the same --apply never writes another line the next time. */
    int number = 0;
    uint64_t unreached = 0;
    LIST_EACH (const struct proposal, proposal, proposals) {
        const struct finding *lesson = proposal->lesson;
        uint64_t taught = proposal->candidate->group.agents | (proposal->twin ? proposal->twin->group.agents : 0);
        if (!readers_without_rule(setup, taught, lesson->subject, lesson->detail, false))
            continue;
        struct advice advice = proposal->candidate->advice;
        advice.number = ++number;
        uint64_t untold = readers_without_rule(setup, taught, lesson->subject, lesson->detail, true);
        unreached |= place_line(setup, untold, &advice, report);
        if (advice.files[0] || untold == taught)
            show(survey, proposal, advice, report);
        else
            LIST_ADD(report->written, number);
    }
    if (!setup->instructions.count) {
        add_working_command(survey, &proposals, "Build", report);
        add_working_command(survey, &proposals, "Test", report);
    }
    add_notes(survey, report, proposals.count - report->items.count);
    note_unreached(survey, unreached, report);
    LIST_RELEASE(proposals);
}
