#include "src/marking.h"

#include "src/output/output.h"
#include "store/query/changes.h"
#include "store/query/last_copy.h"
#include "store/util/number.h"
#include "store/util/text.h"

enum {
    TITLE_LIMIT = 56
};

/* The ids of the sessions that are starred or bound, or have a subagent that is. */
static bool find_spared(struct query *query, const struct session_list *sessions, struct map *spared, struct error *err)
{
    struct change_log log = {0};
    bool ok = query_commit_links(query, &log, err);
    LIST_EACH (const struct commit_link, link, log.links)
        if (change_log_link(&log, link->at.top, link->hash) == LINK_BOUND)
            map_add(spared, hash_text(link->at.top->id));
    LIST_EACH (const struct session, session, *sessions)
        if (session->starred)
            map_add(spared, hash_text(session->id));
    for (size_t known = 0; known != spared->count;) {
        known = spared->count;
        LIST_EACH (const struct session, session, *sessions)
            if (session->parent_id && map_get(spared, hash_text(session->id), NULL))
                map_add(spared, hash_text(session->parent_id));
    }
    change_log_release(&log);
    return ok;
}

static bool choose(struct invocation *invocation, int64_t before_ms, struct session_list *sessions,
                   int64_t *spared_count, struct error *err)
{
    struct filter filter = invocation->filter;
    filter.all = true;
    struct map spared = {0};
    bool ok = query_sessions(invocation->query, &filter, sessions, err) &&
              find_spared(invocation->query, sessions, &spared, err);
    size_t kept = 0;
    LIST_EACH (const struct session, session, *sessions) {
        if (session->parent_id || !session->updated_ms || session->updated_ms >= before_ms)
            continue;
        if (map_get(&spared, hash_text(session->id), NULL))
            ++*spared_count;
        else
            sessions->items[kept++] = *session;
    }
    sessions->count = kept;
    map_release(&spared);
    return ok;
}

/* Whoever types 3m may well mean months, and that slip must not cost what `unhide` cannot bring back. */
static bool spare_last_copies(struct query *query, struct session_list *sessions, int64_t *count, struct error *err)
{
    size_t kept = 0;
    LIST_EACH (const struct session, session, *sessions) {
        bool is_last;
        if (!query_is_last_copy(query, session, &is_last, err))
            return false;
        if (is_last)
            ++*count;
        else
            sessions->items[kept++] = *session;
    }
    sessions->count = kept;
    return true;
}

struct cutoff {
    int64_t before_ms;
    struct duration age; /* zeroed for a date */
    int64_t spared, spared_last_copies;
};

static void print_cutoff(size_t sessions, const struct cutoff *cutoff)
{
    const struct duration *age = &cutoff->age;
    print_styled(STYLE_STRONG, "%s%s to hide, last active before %s", sessions ? "\n" : "",
                 number_of((int64_t)sessions, "session").text, time_local(cutoff->before_ms, "%Y-%m-%d %H:%M").text);
    if (age->unit)
        print_styled(STYLE_STRONG, " (%s ago)", number_of(age->count, age->unit).text);
    print_styled(STYLE_STRONG, ".\n");
    if (age->unit_ms == MINUTE_MS)
        print_styled(STYLE_WARNING, "%dm is minutes. For months, write %dmo.\n", age->count, age->count);
    if (cutoff->spared)
        print_styled(STYLE_PLAIN, "Sparing %s.\n", number_of(cutoff->spared, "starred or bound session").text);
    if (cutoff->spared_last_copies)
        print_styled(STYLE_PLAIN, "Sparing %s: an age in minutes never deletes an only copy.\n",
                     number_of(cutoff->spared_last_copies, "archived session").text);
}

static bool print_plan(struct invocation *invocation, const struct session_list *sessions, const struct cutoff *cutoff,
                       struct error *err)
{
    struct arena *arena = &invocation->arena;
    int64_t last_copies = 0;
    LIST_EACH (const struct session, session, *sessions) {
        bool is_last;
        if (!query_is_last_copy(invocation->query, session, &is_last, err))
            return false;
        print_styled(STYLE_MUTED, "%s  %s  %-8s  ", session_short_id(session->id, arena),
                     time_local(session->updated_ms, "%Y-%m-%d").text, agent_of(session->source).badge);
        print_styled(STYLE_PLAIN, "%s", arena_adopt(arena, text_line(session->title, TITLE_LIMIT)));
        print_styled(STYLE_WARNING, "%s\n",
                     !is_last            ? ""
                     : session->archived ? "  (only in the archive)"
                                         : "  (partly only in the archive)");
        last_copies += is_last;
    }
    print_cutoff(sessions->count, cutoff);
    if (last_copies)
        print_styled(STYLE_WARNING, "This deletes the only copy of %s for good.\n",
                     number_of(last_copies, "archived session").text);
    return true;
}

static bool run(struct invocation *invocation, struct error *err)
{
    const char *age = invocation_option(invocation, "older-than");
    struct cutoff cutoff = {0};
    if (!age || !time_parse_bound(age, time_now(), TIME_START, &cutoff.before_ms))
        return error_set(err, ERROR_USAGE, "prune needs --older-than with an age or a date, such as 90d or 2026-09-01");
    time_parse_duration(age, &cutoff.age);
    struct session_list sessions = {0};
    bool ok = choose(invocation, cutoff.before_ms, &sessions, &cutoff.spared, err);
    if (ok && cutoff.age.unit_ms == MINUTE_MS)
        ok = spare_last_copies(invocation->query, &sessions, &cutoff.spared_last_copies, err);
    ok = ok && print_plan(invocation, &sessions, &cutoff, err);
    if (ok && sessions.count && !invocation_option(invocation, "dry-run"))
        ok = user_agrees(invocation, "Hide them?", "hidden", err) && hide_sessions(invocation, &sessions, err);
    session_list_release(&sessions);
    return ok;
}

const struct command prune_command = {
    .name = "prune",
    .summary = "Hide old sessions in bulk",
    .details =
        "Shows what it would hide and asks. Starred sessions and those bound to a commit are spared. The agents' "
        "own files are not touched, and prune says where they are.",
    .options =
        (const struct option_info[]){
            {"older-than", "AGE", "Sessions last active before this: 90d, 12w, 3mo, 2026-09-01"},
            {"dry-run", NULL, "Only show what would be hidden"},
            {"yes", NULL, "Do not ask"},
            {0},
        },
    .flags = READS_HISTORY | TAKES_FILTERS,
    .run = run,
};
