#include "store/ops/kept_copies.h"

#include "store/query/originals.h"
#include "store/query/sessions.h"
#include "store/record/history_join.h"
#include "store/util/map.h"
#include "store/util/text.h"

bool kept_copies_find(const struct settings *settings, const char *id_start, struct kept_copies *out, struct error *err)
{
    archive_list_copies(settings, NULL, out);
    if (!id_start)
        return true;
    /* They are sorted, so a whole id comes before those that go on from it, as its subagents' do. */
    const char *id = NULL;
    size_t staying = 0;
    LIST_EACH (const struct kept_copy, copy, *out) {
        if (!*id_start || !text_starts_with(copy->id, id_start))
            continue;
        id = id ? id : copy->id;
        if (text_equal(copy->id, id))
            out->items[staying++] = *copy;
        else if (!text_equal(id, id_start) && !text_starts_with(text_after(copy->id, id), ":"))
            return error_set(err, ERROR_USAGE, "'%s' could be %s or %s", id_start, id, copy->id);
    }
    out->count = staying;
    return id || error_set(err, ERROR_MISSING, "no copy of a session '%s' is set aside or joined", id_start);
}

/* Leaves `out` without an id if nothing else is left of the session. */
static bool load_remaining(struct query *query, const struct kept_copy *copy, struct history *out, struct error *err)
{
    struct arena arena = {0};
    struct session session;
    bool is_known = query_find_session(query, copy->id, &arena, &session, NULL) && text_equal(session.id, copy->id) &&
                    !session.device;
    arena_release(&arena);
    *out = (struct history){0};
    if (!is_known)
        return true;
    if (copy->number == EARLIER_PART)
        return query_history_without_earlier_part(query, copy->id, out, err);
    return query_original_history(query, copy->id, DETAIL_EDITS, out, err);
}

static int64_t count_turns(const struct numbers *turns)
{
    struct map distinct = {0};
    LIST_EACH (const int64_t, turn, *turns)
        if (*turn != NO_TURN)
            map_add(&distinct, (uint64_t)*turn);
    int64_t count = (int64_t)distinct.count;
    map_release(&distinct);
    return count;
}

bool kept_copy_describe(struct query *query, const struct kept_copy *copy, struct arena *arena, struct copy_facts *out,
                        struct error *err)
{
    struct history kept, remaining = {0};
    bool ok = archive_load_copy(copy, &kept, err) && load_remaining(query, copy, &remaining, err);
    if (ok) {
        struct difference difference;
        history_compare(&remaining, &kept, &difference);
        const char *title = text_or(remaining.session.title, kept.turns.count ? kept.turns.items[0].prompt : "");
        *out = (struct copy_facts){arena_strdup(arena, title), (int64_t)kept.turns.count,
                                   count_turns(&difference.missing), count_turns(&difference.changed)};
        difference_release(&difference);
    }
    history_release(&remaining);
    history_release(&kept);
    return ok;
}

bool kept_copy_drop(struct query *query, const struct kept_copy *copy, struct error *err)
{
    struct history remaining;
    bool ok = load_remaining(query, copy, &remaining, err);
    remaining.session.id = copy->id;
    ok = ok && archive_drop(query_settings(query), copy, &remaining, err);
    history_release(&remaining);
    return ok;
}
