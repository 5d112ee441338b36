#include "store/record/record_match.h"

#include "store/util/map.h"

static uint64_t turn_key(const void *record, bool loose)
{
    const struct turn *turn = record;
    return hash_mix((uint64_t)turn->time_ms, loose ? 0 : hash_text(turn->prompt));
}

static uint64_t prompt_key(const void *record, bool loose)
{
    (void)loose;
    return hash_text(((const struct turn *)record)->prompt);
}

uint64_t call_key(const void *record, bool loose)
{
    const struct call *call = record;
    return hash_mix(hash_text(call->id ? call->id : call->name), (uint64_t)(loose ? call->turn : call->time_ms));
}

uint64_t thought_key(const void *record, bool loose)
{
    const struct thought *thought = record;
    return loose ? (uint64_t)thought->turn : hash_text(thought->text);
}

uint64_t touch_key(const void *record, bool loose)
{
    const struct touch *touch = record;
    return hash_mix((uint64_t)touch->time_ms, loose ? (uint64_t)touch->turn : hash_text(touch->path));
}

uint64_t checkpoint_key(const void *record, bool loose)
{
    const struct checkpoint *checkpoint = record;
    return hash_mix((uint64_t)checkpoint->time_ms, loose ? 0 : (uint64_t)checkpoint->turn);
}

uint64_t usage_key(const void *record, bool loose)
{
    const struct usage *usage = record;
    return hash_mix((uint64_t)usage->time_ms, loose ? 0 : hash_mix((uint64_t)usage->input, (uint64_t)usage->turn));
}

/* Our free records of each key form a chain, from which each of the other's takes the first. */
static void match_by(const struct record_array *ours, const struct record_array *other, record_key *key, bool loose,
                     size_t *matches, bool *taken)
{
    struct map first = {0};
    int64_t *next = xcalloc(ours->count, sizeof *next);
    for (size_t i = ours->count; i-- > 0;) {
        if (taken[i])
            continue;
        int64_t *head = map_at(&first, key(record_at(ours, i), loose), -1);
        next[i] = *head;
        *head = (int64_t)i;
    }
    for (size_t i = 0; i < other->count; i++) {
        if (matches[i] != NO_MATCH)
            continue;
        int64_t *head = map_at(&first, key(record_at(other, i), loose), -1);
        if (*head < 0)
            continue;
        matches[i] = (size_t)*head;
        taken[*head] = true;
        *head = next[*head];
    }
    free(next);
    map_release(&first);
}

size_t *records_match(const struct record_array *ours, const struct record_array *other, record_key *key)
{
    size_t *matches = xcalloc(other->count, sizeof *matches);
    bool *taken = xcalloc(ours->count, sizeof *taken);
    for (size_t i = 0; i < other->count; i++)
        matches[i] = NO_MATCH;
    match_by(ours, other, key, false, matches, taken);
    match_by(ours, other, key, true, matches, taken);
    free(taken);
    return matches;
}

size_t *turns_match(const struct history *ours, const struct history *other)
{
    struct record_array our_turns = RECORD_ARRAY(ours->turns), other_turns = RECORD_ARRAY(other->turns);
    size_t *matches = records_match(&our_turns, &other_turns, turn_key);
    size_t *by_prompt = xcalloc(other_turns.count, sizeof *by_prompt);
    bool *taken = xcalloc(our_turns.count, sizeof *taken);
    for (size_t i = 0; i < other_turns.count; i++) {
        by_prompt[i] = matches[i];
        if (matches[i] != NO_MATCH)
            taken[matches[i]] = true;
    }
    match_by(&our_turns, &other_turns, prompt_key, true, by_prompt, taken);
    for (size_t i = 0; i < other_turns.count; i++)
        if (by_prompt[i] != NO_MATCH && (!other->turns.items[i].time_ms || !ours->turns.items[by_prompt[i]].time_ms))
            matches[i] = by_prompt[i];
    free(taken);
    free(by_prompt);
    return matches;
}
