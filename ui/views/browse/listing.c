#include "ui/views/browse/listing.h"

#include "store/util/text.h"

enum {
    MOST_SUBAGENTS_SHOWN = 3,
    ROWS_FETCHED_AHEAD = 16
};

uint64_t entry_key(const struct list_entry *entry)
{
    return entry->kind == ENTRY_GROUP ? ~hash_text(entry->group->repository) : entry->session->id_hash;
}

/* A table of places would cost each keystroke more than this costs when it is needed. */
bool listing_find(const struct listing *listing, uint64_t key, int64_t *place)
{
    LIST_EACH (const struct list_entry, entry, listing->entries) {
        bool has_key = entry->kind == ENTRY_GROUP || entry->kind == ENTRY_SESSION || entry->kind == ENTRY_SUBAGENT;
        if (has_key && entry_key(entry) == key) {
            *place = entry - listing->entries.items;
            return true;
        }
    }
    return false;
}

static void add_entry(struct listing *listing, struct list_entry entry)
{
    LIST_ADD(listing->entries, entry);
}

static void add_session(struct listing *listing, struct list_entry entry, const struct folds *folds, bool nests)
{
    int subagents = 0;
    for (const struct session_row *row = entry.session->first_subagent; row && nests; row = row->next_subagent)
        subagents++;
    bool starts_open = subagents <= MOST_SUBAGENTS_SHOWN && !listing->has_snippets && !listing->style.one_line;
    bool open = subagents && starts_open != folds_toggled(folds, entry_key(&entry));
    entry.folded = open ? 0 : subagents;
    add_entry(listing, entry);
    entry.kind = ENTRY_DETAIL;
    if (!listing->style.one_line)
        add_entry(listing, entry);
    for (const struct session_row *row = entry.session->first_subagent; row && open; row = row->next_subagent)
        add_entry(listing, (struct list_entry){row, ENTRY_SUBAGENT, 0, entry.group});
}

static bool is_pinned(const struct listing *listing, const struct session_row *session)
{
    return listing->pinned.count && map_get(&listing->pinned, session->id_hash, NULL);
}

/* Running sessions leave their places for the top, in the roll call's order. */
static void add_pinned(struct listing *listing, const struct strings *running, const struct folds *folds, bool nests)
{
    struct map places = {0};
    for (size_t place = 0; place < running->count; place++)
        map_put(&places, hash_text(running->items[place]), (int64_t)place);
    const struct session_row **rows = xcalloc(running->count, sizeof *rows);
    int64_t place;
    LIST_EACH (const struct session_row *const, hit, listing->result.hits)
        if (map_get(&places, (*hit)->id_hash, &place))
            rows[place] = *hit;
    for (size_t i = 0; i < running->count; i++) {
        if (!rows[i])
            continue;
        if (!listing->pinned.count && !listing->result.flat)
            add_entry(listing, (struct list_entry){.session = rows[i], .kind = ENTRY_RUNNING_HEADING});
        map_add(&listing->pinned, rows[i]->id_hash);
        add_session(listing, (struct list_entry){.session = rows[i], .kind = ENTRY_SESSION}, folds, nests);
    }
    free(rows);
    map_release(&places);
}

size_t listing_group_size(const struct listing *listing, const struct search_group *group)
{
    size_t size = group->count;
    for (size_t i = 0; i < listing->entries.count && listing->pinned.count; i++) {
        const struct list_entry *entry = &listing->entries.items[i];
        if (entry->group)
            break;
        size -= entry->kind == ENTRY_SESSION && text_equal(entry->session->repository, group->repository);
    }
    return size;
}

static void add_group(struct listing *listing, const struct search_group *group, const struct list_folds *folds,
                      bool nests)
{
    const struct search_result *result = &listing->result;
    size_t size = listing_group_size(listing, group);
    if (!size)
        return;
    struct list_entry heading = {result->hits.items[group->first], ENTRY_GROUP, 0, group};
    heading.folded = folds->all != folds_toggled(&folds->folds, entry_key(&heading)) ? (int)size : 0;
    add_entry(listing, heading);
    if (heading.folded)
        return;
    for (size_t hit = group->first; hit < MIN(group->first + group->count, result->hits.count); hit++)
        if (!is_pinned(listing, result->hits.items[hit]))
            add_session(listing, (struct list_entry){result->hits.items[hit], ENTRY_SESSION, 0, group}, &folds->folds,
                        nests);
}

static void add_flat(struct listing *listing, const struct folds *folds, bool nests)
{
    const struct session_rows *hits = &listing->result.hits;
    for (size_t i = 0; i < hits->count; i++) {
        /* Ranked rows lie all over memory, and to wait for each would be a millisecond of a keystroke. */
        if (i + ROWS_FETCHED_AHEAD < hits->count)
            __builtin_prefetch(&hits->items[i + ROWS_FETCHED_AHEAD]->first_subagent);
        if (!is_pinned(listing, hits->items[i]))
            add_session(listing, (struct list_entry){.session = hits->items[i], .kind = ENTRY_SESSION}, folds, nests);
    }
}

/* They are few, and their matches are read at once, since those tell where a label is due. */
static bool add_near_hits(struct listing *listing, struct query *query, const struct folds *folds, bool nests,
                          struct error *err)
{
    const struct search_result *result = &listing->result;
    const char *last_changes = NULL;
    LIST_EACH (const struct session_row *const, hit, result->near) {
        struct search_match match;
        bool ok = query_search_match(query, result, *hit, false, &match, err);
        if (hit == result->near.items)
            add_entry(listing, (struct list_entry){.session = *hit, .kind = ENTRY_NEAR_HEADING});
        if (hit == result->near.items || !text_equal(match.changes, last_changes))
            add_entry(listing, (struct list_entry){.session = *hit, .kind = ENTRY_CHANGES});
        add_session(listing, (struct list_entry){.session = *hit, .kind = ENTRY_SESSION}, folds, nests);
        last_changes = match.changes;
        listing_add_match(listing, *hit, &match);
        if (!ok)
            return false;
    }
    return true;
}

bool listing_build(struct query *query, const struct search_request *request, struct list_style style,
                   const struct list_folds *folds, struct listing **out, struct error *err)
{
    struct listing *listing = *out = xcalloc(1, sizeof *listing);
    listing->holders = 1;
    listing->text = xstrdup(request->text);
    listing->style = style;
    struct search_request styled = *request;
    styled.flat = style.flat;
    const struct search_result *result = &listing->result;
    if (!query_search(query, &styled, &listing->result, err))
        return false;
    listing->has_snippets = pattern_has_text(&result->pattern);

    bool nests = !request->filter.all;
    if (request->running.ids.count && !listing->has_snippets)
        add_pinned(listing, &request->running.ids, &folds->folds, nests);
    if (result->flat)
        add_flat(listing, &folds->folds, nests);
    LIST_EACH (const struct search_group, group, result->groups)
        if (group->first < result->hits.count)
            add_group(listing, group, folds, nests);
    return add_near_hits(listing, query, &folds->folds, nests, err);
}

const struct search_match *listing_match(const struct listing *listing, const struct session_row *session)
{
    int64_t place;
    return map_get(&listing->match_places, (uint64_t)session->key, &place) ? &listing->matches.items[place] : NULL;
}

void listing_add_match(struct listing *listing, const struct session_row *session, struct search_match *match)
{
    map_put(&listing->match_places, (uint64_t)session->key, (int64_t)listing->matches.count);
    LIST_ADD(listing->matches, *match);
    *match = (struct search_match){0};
}

void listing_drop(struct listing *listing)
{
    if (!listing || --listing->holders)
        return;
    free(listing->text);
    search_result_release(&listing->result);
    LIST_RELEASE(listing->entries);
    map_release(&listing->pinned);
    LIST_EACH (struct search_match, match, listing->matches)
        search_match_release(match);
    LIST_RELEASE(listing->matches);
    map_release(&listing->match_places);
    free(listing);
}
