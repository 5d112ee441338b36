#include "store/index/spend_packs.h"

#include "store/schema/spend_pack.h"

struct open_pack {
    int64_t id;
    struct arena arena;
    const struct usage *usages[USAGES_PER_PACK];
};

static void open_pack(struct index *index, struct open_pack *pack, int64_t id)
{
    *pack = (struct open_pack){.id = id};
    struct stmt *stored = index_select(index, "SELECT usage FROM spend_pack WHERE id = ?1", VALUES(id));
    while (index_next(index, stored)) {
        struct spend_pack_reader reader = {.at = stmt_blob(stored, 0)};
        reader.left = stmt_length(stored, 0);
        while (spend_pack_next(&reader)) {
            struct usage *copy = arena_alloc(&pack->arena, sizeof *copy);
            *copy = reader.usage;
            copy->model = arena_strdup(&pack->arena, copy->model);
            pack->usages[copy->number % USAGES_PER_PACK] = copy;
        }
    }
}

static void close_pack(struct index *index, struct open_pack *pack)
{
    struct buf bytes = {0};
    const struct usage *before = NULL;
    for (size_t i = 0; i < USAGES_PER_PACK; i++)
        if (pack->usages[i]) {
            spend_pack_add(&bytes, pack->usages[i], before);
            before = pack->usages[i];
        }
    if (before)
        index_write(index, "INSERT OR REPLACE INTO spend_pack (id, usage) VALUES (?1, ?2)",
                    VALUES(pack->id, db_blob(bytes.data, bytes.length)));
    buf_release(&bytes);
    arena_release(&pack->arena);
}

void spend_packs_write(struct index *index, int64_t session_key, const struct history *batch)
{
    struct open_pack pack = {0};
    LIST_EACH (const struct usage, usage, batch->usage) {
        int64_t id = row_id(session_key, ROW_UNSEARCHED, usage->number / USAGES_PER_PACK);
        if (id != pack.id) {
            close_pack(index, &pack);
            open_pack(index, &pack, id);
        }
        pack.usages[usage->number % USAGES_PER_PACK] = usage;
    }
    close_pack(index, &pack);
}
