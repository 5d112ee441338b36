#include "store/report/advice/selection.h"

#include "store/query/repositories.h"
#include "store/util/file.h"
#include "store/util/number.h"
#include "store/util/text.h"

struct use {
    const char *source;
    int64_t sessions, turns;
};

static int compare_uses(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    return a->turns != b->turns ? COMPARE(b->turns, a->turns) : compare_strings(&a->source, &b->source);
}

static const char *mix_left_out(const struct use *uses, size_t count, const char *subject, struct arena *arena)
{
    struct buf text = {0};
    int64_t turns = 0;
    for (size_t i = 0; i < count; i++)
        turns += uses[i].turns;
    for (size_t i = 0; i < count; i++)
        if (!text_equal(uses[i].source, subject))
            buf_printf(
                &text, "%s%s (%s, %d%% of turns)", text.length ? ", " : "Left out: ", agent_of(uses[i].source).name,
                number_of(uses[i].sessions, "session").text, (int)((200 * uses[i].turns + turns) / MAX(2 * turns, 1)));
    buf_puts(&text, text.length ? "." : "");
    return arena_take(arena, &text);
}

void scope_cost_tips(const struct filter *filter, struct session_list *sessions, struct advice_report *report)
{
    LIST(struct use) uses = {0};
    struct map places = {0}, asked_for = {0};
    LIST_EACH (const struct session, session, *sessions) {
        size_t place = (size_t)*map_at(&places, hash_text(session->source), (int64_t)uses.count);
        if (place >= uses.count)
            LIST_ADD(uses, (struct use){.source = arena_strdup(&report->arena, session->source)});
        uses.items[place].sessions++;
        uses.items[place].turns += session->turn_count;
        if (filter_accepts(filter, session))
            map_add(&asked_for, hash_text(session->source));
    }
    LIST_SORT(uses, compare_uses);
    LIST_EACH (const struct use, use, uses)
        if (!report->subject && map_get(&asked_for, hash_text(use->source), NULL))
            report->subject = use->source;
    size_t kept = 0;
    LIST_EACH (const struct session, session, *sessions)
        if (text_equal(session->source, report->subject) && filter_accepts(filter, session))
            sessions->items[kept++] = *session;
    sessions->count = kept;
    report->title = report->subject ? arena_printf(&report->arena, "Cost tips for %s", agent_of(report->subject).name)
                                    : "Cost tips";
    report->left_out = text_or(mix_left_out(uses.items, uses.count, report->subject, &report->arena), NULL);
    LIST_RELEASE(uses);
    map_release(&places);
    map_release(&asked_for);
}

static bool has_history(const struct session_list *sessions, const char *repository)
{
    LIST_EACH (const struct session, session, *sessions)
        if (repository && text_equal(session->repository, repository))
            return true;
    return false;
}

static const char *latest_repository(const struct session_list *sessions)
{
    LIST_EACH (const struct session, session, *sessions)
        if (session->repository)
            return session->repository;
    return NULL;
}

static bool choose_named_repository(const struct filter *filter, const struct session_list *sessions,
                                    struct advice_report *report, struct error *err)
{
    if (has_history(sessions, filter->repository)) {
        report->subject = arena_strdup(&report->arena, filter->repository);
        return true;
    }
    LIST_EACH (const struct session, session, *sessions) {
        if (!session->repository || !filter_accepts(filter, session) ||
            text_equal(session->repository, report->subject))
            continue;
        if (report->subject)
            return error_set(err, ERROR_USAGE, "--repo %s fits both %s and %s; improve takes one repository",
                             filter->repository, report->subject, session->repository);
        report->subject = arena_strdup(&report->arena, session->repository);
    }
    return true;
}

/* A folder that history names may hold another repository by now, and we are about to write there. */
static const char *find_checkout(struct query *query, const struct session_list *sessions, struct advice_report *report)
{
    struct map tried = {0};
    struct git_folder folder = {0};
    bool found = false;
    LIST_EACH (const struct session, session, *sessions)
        found = found || (session_local_folder(session) && file_is_folder(session->git_root) &&
                          map_add(&tried, hash_text(session->git_root)) &&
                          query_describe_folder(query, session->git_root, &report->arena, &folder) &&
                          text_equal(folder.repository, report->subject));
    map_release(&tried);
    return found ? folder.root : NULL;
}

bool scope_improve(struct query *query, const struct advice_request *request, struct session_list *sessions,
                   struct advice_report *report, struct error *err)
{
    const char *latest = latest_repository(sessions);
    struct git_folder here = {0};
    const char *folder = arena_adopt(&report->arena, realpath(text_or(request->folder, "."), NULL));
    if (folder)
        query_describe_folder(query, folder, &report->arena, &here);
    if (!request->filter.repository) {
        bool falls_back = request->any_repository && latest && !has_history(sessions, here.repository);
        report->subject = falls_back ? arena_strdup(&report->arena, latest) : here.repository;
    } else if (!choose_named_repository(&request->filter, sessions, report, err)) {
        return false;
    }
    size_t kept = 0;
    LIST_EACH (const struct session, session, *sessions)
        if (report->subject && text_equal(session->repository, report->subject))
            sessions->items[kept++] = *session;
    sessions->count = kept;
    if (report->subject)
        report->root =
            text_equal(here.repository, report->subject) ? here.root : find_checkout(query, sessions, report);
    else if (!request->filter.repository && latest)
        report->shortfall =
            text_or(here.refusal, "This folder is not in a git repository. Run it in one, or name one with --repo.");
    report->title = report->subject ? arena_printf(&report->arena, "Instructions to add for %s", report->subject)
                                    : "Instructions to add";
    return true;
}
