#include "store/index/places.h"

#include "store/index/grouping.h"
#include "store/util/text.h"

enum {
    NO_FOLDER = 1 /* in place of a folder's hash */
};

/* The meta row 'placed' is this while the groups stand, and 0 once they may not. */
static int64_t placed_stamp(const struct index *index)
{
    return (int64_t)index->folders.memory.facts.count + 1;
}

static int64_t hash_clues(const struct session *session)
{
    const char *const texts[] = {session->device, session->cwd, session->git_root, session->branch,
                                 session->repository};
    uint64_t hash = hash_mix((uint64_t)session->created_ms, session->repository_guessed);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_mix(hash, hash_text(texts[i]));
    return (int64_t)(hash | 1);
}

static void write_place(struct index *index, int64_t key, int64_t clues, const char *repository, bool guessed)
{
    index_write(index,
                "INSERT OR REPLACE INTO place (key, clues, given, given_guessed, settled, settled_guessed)"
                " VALUES (?1, ?2, ?3, ?4, ?3, ?4)",
                VALUES(key, clues, repository, guessed));
    index_write(index, "UPDATE meta SET value = 0 WHERE name = 'placed' AND value", NO_VALUES);
}

static void copy_to_session(struct index *index, int64_t key)
{
    index_write(index,
                "UPDATE session SET repository = p.settled, repository_guessed = p.settled_guessed FROM place p"
                " WHERE session.key = ?1 AND p.key = ?1"
                "  AND (repository IS NOT p.settled OR repository_guessed <> p.settled_guessed)",
                VALUES(key));
}

static int64_t known_clues(struct index *index, int64_t key)
{
    return index_number(index, "SELECT clues FROM place WHERE key = ?1", VALUES(key));
}

void places_note(struct index *index, int64_t key, const struct session *session)
{
    int64_t clues = hash_clues(session);
    if (known_clues(index, key) == clues)
        copy_to_session(index, key);
    else
        write_place(index, key, clues, session->repository, session->repository_guessed);
}

void places_note_withheld(struct index *index, int64_t key, const struct session *session,
                          const struct admission *admission)
{
    bool is_by_name = admission->withheld == WITHHELD_EXCLUDED && !session->repository_guessed &&
                      config_matches(index->settings, "history", "exclude", session->repository, NULL);
    bool marks_folder = is_by_name && (session->cwd || session->git_root);
    int64_t folder = marks_folder ? (int64_t)grouping_folder_key(session) : NO_FOLDER;
    if (!marks_folder && !admission->is_surely_excluded)
        places_forget(index, key);
    else if (known_clues(index, key) != folder)
        write_place(index, key, folder, NULL, false);
}

void places_forget(struct index *index, int64_t key)
{
    if (!known_clues(index, key))
        return;
    index_write(index, "DELETE FROM place WHERE key = ?1", VALUES(key));
    index_set_meta(index, "placed", 0);
}

struct settling {
    struct arena arena;
    LIST(struct placing) placings;
    LIST(struct placing) before; /* only their answers */
    struct numbers excluded_folders;
};

static void read_places(struct index *index, struct settling *out)
{
    enum {
        KEY,
        HAS_ROW,
        CLUES,
        GIVEN,
        GIVEN_GUESSED,
        SETTLED,
        SETTLED_GUESSED,
        CHECKOUT,
        DEVICE,
        CWD,
        ROOT,
        BRANCH,
        CREATED
    };
    struct stmt *row = index_select(index,
                                    "SELECT key, s.id NOT NULL, clues, given, given_guessed, settled, settled_guessed,"
                                    " checkout, device, cwd, git_root, branch, created_ms"
                                    " FROM place LEFT JOIN session s USING (key)",
                                    NO_VALUES);
    struct arena *arena = &out->arena;
    while (index_next(index, row)) {
        if (!stmt_int(row, HAS_ROW)) {
            LIST_ADD(out->excluded_folders, stmt_int(row, CLUES));
            continue;
        }
        struct session session = {.device = stmt_copy(row, DEVICE, arena),
                                  .cwd = stmt_copy(row, CWD, arena),
                                  .git_root = stmt_copy(row, ROOT, arena),
                                  .branch = stmt_copy(row, BRANCH, arena),
                                  .created_ms = stmt_int(row, CREATED),
                                  .repository = stmt_copy(row, GIVEN, arena),
                                  .repository_guessed = stmt_int(row, GIVEN_GUESSED)};
        LIST_ADD(out->placings, (struct placing){.key = stmt_int(row, KEY), .session = session});
        LIST_ADD(out->before, (struct placing){.repository = stmt_copy(row, SETTLED, arena),
                                               .guessed = stmt_int(row, SETTLED_GUESSED),
                                               .checkout = stmt_copy(row, CHECKOUT, arena)});
    }
}

static bool is_same_answer(const struct placing *one, const struct placing *other)
{
    return text_equal(one->repository, other->repository) && one->guessed == other->guessed &&
           text_equal(one->checkout, other->checkout);
}

void places_settle(struct index *index, struct numbers *excluded)
{
    if (index_meta(index, "placed") == placed_stamp(index) || index_failed(index))
        return;
    const struct settings *settings = index->settings;
    struct settling settling = {0};
    read_places(index, &settling);
    grouping_settle(&(struct grouping_input){settling.placings.items, settling.placings.count, &index->folders.memory,
                                             &settling.excluded_folders, settings->home},
                    &settling.arena);
    for (size_t i = 0; i < settling.placings.count; i++) {
        const struct placing *placing = &settling.placings.items[i];
        if (placing->excluded ||
            (placing->guessed && config_matches(settings, "history", "exclude", placing->repository, NULL)))
            LIST_ADD(*excluded, placing->key);
        if (is_same_answer(placing, &settling.before.items[i]))
            continue;
        index_write(index, "UPDATE place SET settled = ?2, settled_guessed = ?3, checkout = ?4 WHERE key = ?1",
                    VALUES(placing->key, placing->repository, placing->guessed, placing->checkout));
        copy_to_session(index, placing->key);
    }
    if (settling.placings.count)
        index_set_meta(index, "placed", placed_stamp(index));
    LIST_RELEASE(settling.placings);
    LIST_RELEASE(settling.before);
    LIST_RELEASE(settling.excluded_folders);
    arena_release(&settling.arena);
}
