#include "store/index/claims.h"

#include "store/util/text.h"

#include <string.h>

struct claims {
    struct claim *items;
    size_t count, capacity;
};

struct contender {
    int64_t unit;
    const char *id, *copied_from;
    struct claims claims;
    bool holds_copy, shares;
    int64_t family; /* the same for those that copied from each other */
    int forks_deep;
    int64_t first_ms, first_unshared_ms;
};

struct contest {
    struct arena arena;
    LIST(struct contender) contenders;
};

static void read_claims(struct index *index, int64_t unit, struct claims *out)
{
    struct stmt *lists = index_select(index, "SELECT claims FROM claim_list WHERE id BETWEEN ?1 AND ?2",
                                      VALUES(row_first(unit), row_last(unit)));
    while (index_next(index, lists)) {
        const char *bytes = stmt_blob(lists, 0);
        struct claim claim;
        for (size_t at = 0; at + sizeof claim <= stmt_length(lists, 0); at += sizeof claim) {
            memcpy(&claim, bytes + at, sizeof claim);
            LIST_ADD(*out, claim);
        }
    }
}

static void reopen_if_contender(struct index *index, int64_t unit)
{
    if (index_number(index, "SELECT 1 FROM contender WHERE unit = ?1", VALUES(unit)))
        index_set_meta(index, "unsettled", 1);
}

void claims_add(struct index *index, int64_t unit, const struct history *batch)
{
    static const char ADD_CONTENDER[] = "INSERT OR IGNORE INTO contender (unit) VALUES (?1)";
    if (!batch->claims.count)
        return;
    int64_t last = index_number(index, "SELECT max(id) FROM claim_list WHERE id BETWEEN ?1 AND ?2",
                                VALUES(row_first(unit), row_last(unit)));
    index_write(index, "INSERT INTO claim_list (id, claims) VALUES (?1, ?2)",
                VALUES(last ? last + 1 : row_first(unit),
                       db_blob(batch->claims.items, batch->claims.count * sizeof(struct claim))));
    LIST_EACH (const struct claim, claim, batch->claims) {
        int64_t rival = index_number(index, "SELECT unit FROM claim WHERE uid = ?1 AND unit <> ?2",
                                     VALUES((int64_t)claim->uid, unit));
        index_write(index, "INSERT OR IGNORE INTO claim (uid, unit) VALUES (?1, ?2)",
                    VALUES((int64_t)claim->uid, unit));
        if (rival) {
            index_write(index, ADD_CONTENDER, VALUES(rival));
            index_write(index, ADD_CONTENDER, VALUES(unit));
        }
    }
    reopen_if_contender(index, unit);
}

void claims_remove(struct index *index, int64_t unit)
{
    struct claims claims = {0};
    read_claims(index, unit, &claims);
    LIST_EACH (const struct claim, claim, claims)
        index_write(index, "DELETE FROM claim WHERE uid = ?1 AND unit = ?2", VALUES((int64_t)claim->uid, unit));
    if (claims.count)
        index_write(index, "DELETE FROM claim_list WHERE id BETWEEN ?1 AND ?2",
                    VALUES(row_first(unit), row_last(unit)));
    reopen_if_contender(index, unit);
    LIST_RELEASE(claims);
}

void claims_recall(struct index *index, int64_t unit, struct history *out)
{
    struct claims claims = {0};
    struct map lost = {0};
    read_claims(index, unit, &claims);
    claims_lost(index, unit, &lost, &out->arena);
    LIST_EACH (const struct claim, claim, claims)
        if (!map_get(&lost, claim->uid, NULL))
            LIST_ADD(out->claims, *claim);
    map_release(&lost);
    LIST_RELEASE(claims);
}

const char *claims_lost(struct index *index, int64_t unit, struct map *lost, struct arena *arena)
{
    const char *winner = NULL;
    struct stmt *row = index_select(index, "SELECT lost, lost_to FROM contender WHERE unit = ?1", VALUES(unit));
    while (index_next(index, row)) {
        const void *uids = stmt_blob(row, 0);
        map_add_all(lost, uids, stmt_length(row, 0));
        winner = stmt_copy(row, 1, arena);
    }
    return winner;
}

static void read_contest(struct index *index, struct contest *contest)
{
    struct stmt *row = index_select(
        index, "SELECT key, id, coalesce(copied_from, parent_id), holds_copy FROM contender JOIN unit ON key = unit",
        NO_VALUES);
    while (index_next(index, row))
        LIST_ADD(contest->contenders, (struct contender){.unit = stmt_int(row, 0),
                                                         .id = stmt_copy(row, 1, &contest->arena),
                                                         .copied_from = stmt_copy(row, 2, &contest->arena),
                                                         .holds_copy = stmt_int(row, 3)});
    LIST_EACH (struct contender, contender, contest->contenders)
        read_claims(index, contender->unit, &contender->claims);
}

static int64_t head_of_family(const struct contest *contest, int64_t member)
{
    while (contest->contenders.items[member].family != member)
        member = contest->contenders.items[member].family;
    return member;
}

static void join_families(struct contest *contest, int64_t one, int64_t other)
{
    one = head_of_family(contest, one);
    other = head_of_family(contest, other);
    contest->contenders.items[MAX(one, other)].family = MIN(one, other);
}

/* A copy names its original, or begins with one of its messages. Sessions that only have a later id in common are
 * strangers, as when a gateway gives every response the same one. Times tell nothing: some copies have new ones. */
static void find_families(struct contest *contest)
{
    struct contender *all = contest->contenders.items;
    int64_t count = (int64_t)contest->contenders.count, other;
    struct map by_id = {0}, by_first_claim = {0};
    for (int64_t i = 0; i < count; i++) {
        all[i].family = i;
        map_put(&by_id, hash_text(all[i].id), i);
        if (all[i].claims.count)
            map_put(&by_first_claim, all[i].claims.items[0].uid, i);
    }
    for (int64_t i = 0; i < count; i++) {
        if (all[i].copied_from && map_get(&by_id, hash_text(all[i].copied_from), &other))
            join_families(contest, i, other);
        LIST_EACH (const struct claim, claim, all[i].claims)
            if (map_get(&by_first_claim, claim->uid, &other))
                join_families(contest, i, other);
    }
    for (int64_t i = 0; i < count; i++)
        all[i].family = head_of_family(contest, i);
    map_release(&by_id);
    map_release(&by_first_claim);
}

static uint64_t message_of(const struct contender *contender, const struct claim *claim)
{
    return hash_mix(claim->uid, (uint64_t)contender->family);
}

static void weigh(struct contest *contest)
{
    struct map claimers = {0}, by_id = {0};
    LIST_EACH (const struct contender, contender, contest->contenders) {
        map_put(&by_id, hash_text(contender->id), contender - contest->contenders.items);
        LIST_EACH (const struct claim, claim, contender->claims)
            ++*map_at(&claimers, message_of(contender, claim), 0);
    }
    LIST_EACH (struct contender, contender, contest->contenders) {
        LIST_EACH (const struct claim, claim, contender->claims) {
            bool shared = *map_at(&claimers, message_of(contender, claim), 0) > 1;
            contender->shares |= shared;
            contender->first_ms = contender->first_ms ? contender->first_ms : claim->time_ms;
            if (!shared && !contender->first_unshared_ms)
                contender->first_unshared_ms = claim->time_ms;
        }
        int64_t at;
        for (const char *origin = contender->copied_from;
             origin && (size_t)contender->forks_deep < contest->contenders.count &&
             map_get(&by_id, hash_text(origin), &at);
             origin = contest->contenders.items[at].copied_from)
            contender->forks_deep++;
    }
    map_release(&claimers);
    map_release(&by_id);
}

/* An archived copy cannot give anything up. Then the original comes first: by what the logs say, else by which began
 * earlier, else by which went its own way earlier. */
static int by_right_to_keep(const void *left, const void *right)
{
    const struct contender *a = left, *b = right;
    int orders[] = {COMPARE(b->holds_copy, a->holds_copy), COMPARE(a->forks_deep, b->forks_deep),
                    COMPARE(a->first_ms, b->first_ms), COMPARE(a->first_unshared_ms, b->first_unshared_ms),
                    COMPARE(a->claims.count, b->claims.count)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(a->id, b->id);
}

static void record_outcome(struct index *index, const struct contender *contender, const struct numbers *lost,
                           const char *winner)
{
    size_t size = lost->count * sizeof *lost->items;
    struct stmt *row =
        index_select(index, "SELECT lost, lost_to FROM contender WHERE unit = ?1", VALUES(contender->unit));
    bool same = false;
    while (index_next(index, row)) {
        const void *before = stmt_blob(row, 0);
        same = stmt_length(row, 0) == size && (!size || memcmp(before, lost->items, size) == 0) &&
               text_equal(stmt_text(row, 1), winner);
    }
    if (!same) {
        index_write(index, "UPDATE contender SET lost = ?2 WHERE unit = ?1",
                    VALUES(contender->unit, db_blob(lost->items, size)));
        index_write(index, "UPDATE contender SET lost_to = ?2 WHERE unit = ?1", VALUES(contender->unit, winner));
        index_write(index, "UPDATE unit SET signature = 0, base_signature = 0 WHERE key = ?1", VALUES(contender->unit));
    }
    if (!contender->shares)
        index_write(index, "DELETE FROM contender WHERE unit = ?1", VALUES(contender->unit));
}

void claims_settle(struct index *index)
{
    if (!index_meta(index, "unsettled"))
        return;
    struct contest contest = {0};
    struct map keeper = {0};
    read_contest(index, &contest);
    find_families(&contest);
    weigh(&contest);
    LIST_SORT(contest.contenders, by_right_to_keep);
    LIST_EACH (struct contender, contender, contest.contenders) {
        struct numbers lost = {0};
        const char *winner = NULL;
        int64_t own = contender - contest.contenders.items;
        LIST_EACH (const struct claim, claim, contender->claims) {
            int64_t kept_by = *map_at(&keeper, message_of(contender, claim), own);
            if (kept_by != own && !contender->holds_copy) {
                LIST_ADD(lost, (int64_t)claim->uid);
                winner = contest.contenders.items[kept_by].id;
            }
        }
        record_outcome(index, contender, &lost, winner);
        LIST_RELEASE(lost);
        LIST_RELEASE(contender->claims);
    }
    index_set_meta(index, "unsettled", 0);
    map_release(&keeper);
    LIST_RELEASE(contest.contenders);
    arena_release(&contest.arena);
}
