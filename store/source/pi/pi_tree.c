/* A Pi log is a tree, and the conversation is its last entry with that entry's ancestors. The user can go back to the
 * middle of a turn, and later return to the branch that they left, so which entries count is known only at the end of
 * the file. A first pass therefore takes only the links. */
#include "store/source/pi/pi.h"

#include "store/util/jsonl.h"

enum {
    NO_PARENT = -1
};

struct tree_entry {
    uint64_t id;
    int64_t parent; /* always an earlier entry, so there are no circles */
};

/* A parent that is not there was on a damaged line. The entry before stands in, or that line would cost all before it.
 */
static int64_t parent_of(const struct pi_tree *tree, const cJSON *line, int64_t previous)
{
    if (cJSON_IsNull(json_get(line, "parentId")))
        return NO_PARENT;
    int64_t parent;
    return map_get(&tree->known, hash_text(json_text(line, "parentId")), &parent) ? parent : previous;
}

void pi_tree_load(struct pi_tree *tree, const char *path)
{
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){0}, NULL);
    if (!file)
        return; /* the read itself says why */
    LIST(struct tree_entry) entries = {0};
    for (struct jsonl_record record; jsonl_next(file, &record);) {
        const char *id = json_text(record.value, "id");
        if (!id || json_is(record.value, "type", "session") || map_get(&tree->known, hash_text(id), NULL))
            continue;
        int64_t place = (int64_t)entries.count;
        LIST_ADD(entries, (struct tree_entry){hash_text(id), parent_of(tree, record.value, place - 1)});
        map_put(&tree->known, hash_text(id), place);
    }
    jsonl_close(file, NULL);

    int64_t ancestor = (int64_t)entries.count - 1;
    for (int64_t place = ancestor; place >= 0; place--) {
        if (place == ancestor)
            ancestor = entries.items[place].parent;
        else
            map_add(&tree->abandoned, entries.items[place].id);
    }
    LIST_RELEASE(entries);
}

void pi_tree_release(struct pi_tree *tree)
{
    map_release(&tree->known);
    map_release(&tree->abandoned);
}
