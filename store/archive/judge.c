#include "store/archive/judge.h"

#include "store/archive/dropped.h"
#include "store/util/jsonl.h"
#include "store/util/text.h"

#include <string.h>

/* While the log still begins with the very lines that were read, nothing is lost, whatever a reader makes of them now:
 * it may tell turns apart better, find a rewind, or give a fork's copied messages to the original. The side files and
 * the earlier part that went into the old copy must still be there too. */
bool judge_is_same_log(const struct provenance *held, const struct provenance *next)
{
    if (!next->log_path || !held->log.lines || held->log.lines > next->log.lines || held->roles & ~next->roles)
        return false;
    if (held->side_lines > next->side_lines)
        return false;
    if (held->earlier_part && held->earlier_part != next->earlier_part)
        return false;
    if (held->log.lines == next->log.lines)
        return held->log.hash == next->log.hash;
    return jsonl_hash_start(next->log_path, held->log.lines) == held->log.hash;
}

static bool has_reply(const struct history *history, const char *reply)
{
    LIST_EACH (const struct turn, turn, history->turns)
        if (strstr(text_or(turn->reply, ""), reply))
            return true;
    return false;
}

/* No reader can have left out a turn that began after the end of what it read. */
static bool lacks_later_turn(const struct history *held, const struct history *next, const struct numbers *missing)
{
    LIST_EACH (const int64_t, turn, *missing)
        if (*turn != NO_TURN && held->turns.items[*turn].time_ms > next->session.updated_ms)
            return true;
    return false;
}

/* For a copy that names no log, or a session that is in a database. Readers differ in what they take for a prompt and
 * in how they word things, but not in which calls and requests the agent made. A turn that had neither has only its
 * reply to be known by. */
static bool has_all_work(const struct history *held, const struct history *next, const struct difference *difference)
{
    struct map settled = {0};
    LIST_EACH (const struct call, call, held->calls)
        if (!call->by_user)
            map_add(&settled, (uint64_t)call->turn);
    LIST_EACH (const struct usage, usage, held->usage)
        if (!(usage->flags & USAGE_DERIVED))
            map_add(&settled, (uint64_t)usage->turn);
    bool has_all = !difference->missing_work && !lacks_later_turn(held, next, &difference->missing);
    const struct numbers *lists[] = {&difference->missing, &difference->changed};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        LIST_EACH (const int64_t, turn, *lists[i])
            if (has_all && *turn != NO_TURN && map_add(&settled, (uint64_t)*turn) && held->turns.items[*turn].reply)
                has_all = has_reply(next, held->turns.items[*turn].reply);
    map_release(&settled);
    return has_all;
}

struct verdict judge_copies(const struct settings *settings, const struct history *held, const struct history *next)
{
    if (judge_is_same_log(&held->provenance, &next->provenance))
        return (struct verdict){0};
    struct difference difference;
    history_compare(next, held, &difference);
    if (difference.missing.count || difference.changed.count) {
        struct dropped dropped;
        dropped_load(settings, next->session.id, &dropped);
        dropped_forgive(&dropped, held, next, &difference);
        dropped_release(&dropped);
    }
    struct verdict verdict = {difference.missing.count > 0, difference.changed.count > 0};
    if (held->provenance.reader < next->provenance.reader && has_all_work(held, next, &difference))
        verdict = (struct verdict){0};
    difference_release(&difference);
    return verdict;
}
