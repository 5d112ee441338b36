#include "store/index/bulk_shelves.h"

#include "store/schema/bulk_filter.h"

/* A look-up reads a row of every shelf, so they should be large, but rows much over a fifth of a page leave pages part
 * empty. And to add to a shelf is to write all of it again, so a later refresh adds only to a small one. */
enum {
    FULL_SHELF_BYTES = 320 * 1024,
    SMALL_SHELF_BYTES = 160 * 1024
};

struct shelf {
    int64_t number;
    int places; /* taken */
    size_t size;
    struct buf rows[BULK_SLICES];
};

static void shelf_free(struct shelf *shelf)
{
    for (int slice = 0; shelf && slice < BULK_SLICES; slice++)
        buf_release(&shelf->rows[slice]);
    free(shelf);
}

static struct bulk_slices slices_of(const struct buf *bytes)
{
    return (struct bulk_slices){(const unsigned char *)bytes->data, bytes->length};
}

/* Empty if the index has none of this number. */
static struct shelf *read_shelf(struct index *index, int64_t number)
{
    struct shelf *shelf = xcalloc(1, sizeof *shelf);
    shelf->number = number;
    int64_t first = number * BULK_SLICES;
    struct stmt *rows = index_select(index, "SELECT id, slices FROM bulk_shelf WHERE id >= ?1 AND id < ?2",
                                     VALUES(first, first + BULK_SLICES));
    while (index_next(index, rows)) {
        const void *slices = stmt_blob(rows, 1);
        buf_add(&shelf->rows[stmt_int(rows, 0) - first], slices, stmt_length(rows, 1));
        shelf->size += stmt_length(rows, 1);
    }
    struct bulk_slices rest = slices_of(&shelf->rows[0]), slice;
    while (bulk_next_slice(&rest, &slice))
        shelf->places++;
    return shelf;
}

static void write_shelf(struct index *index, const struct shelf *shelf)
{
    int64_t first = shelf->number * BULK_SLICES;
    index_write(index, "DELETE FROM bulk_shelf WHERE id >= ?1 AND id < ?2", VALUES(first, first + BULK_SLICES));
    for (int slice = 0; shelf->places && slice < BULK_SLICES; slice++)
        index_write(index, "INSERT INTO bulk_shelf VALUES (?1, ?2)",
                    VALUES(first + slice, db_blob(shelf->rows[slice].data, shelf->rows[slice].length)));
}

static bool is_full(const struct shelf *shelf)
{
    return shelf->size >= FULL_SHELF_BYTES || shelf->places >= STRETCHES_PER_SHELF;
}

static struct shelf *shelf_with_room(struct index *index)
{
    int64_t last = index_number(index, "SELECT max(id) FROM bulk_shelf", NO_VALUES) / BULK_SLICES;
    int64_t row_bytes =
        index_number(index, "SELECT length(slices) FROM bulk_shelf WHERE id = ?1", VALUES(last * BULK_SLICES));
    /* Each stretch has a byte in every row, so a small shelf has places left too. */
    if (row_bytes < SMALL_SHELF_BYTES / BULK_SLICES)
        return read_shelf(index, last);
    return read_shelf(index, last + 1);
}

static void put_open_shelf_away(struct index *index)
{
    if (index->open_shelf)
        write_shelf(index, index->open_shelf);
    shelf_free(index->open_shelf);
    index->open_shelf = NULL;
}

void bulk_shelves_add(struct index *index, int64_t session_key, const struct bulk_stretch *stretch)
{
    if (!index->open_shelf)
        index->open_shelf = shelf_with_room(index);
    struct shelf *shelf = index->open_shelf;
    int64_t id = shelf->number * STRETCHES_PER_SHELF + shelf->places++;
    index_write(index, "INSERT INTO bulk_stretch VALUES (?1, ?2, ?3, ?4)",
                VALUES(id, session_key, stretch->first_call, stretch->last_call));
    struct bulk_slices rest = slices_of(&stretch->filter), slice;
    for (int number = 0; number < BULK_SLICES && bulk_next_slice(&rest, &slice); number++)
        buf_add(&shelf->rows[number], slice.bytes, slice.size);
    shelf->size += stretch->filter.length;
    if (is_full(shelf))
        put_open_shelf_away(index);
}

void bulk_shelves_remove(struct index *index, int64_t session_key)
{
    struct stmt *stretches = index_select(index, "SELECT id FROM bulk_stretch WHERE session = ?1", VALUES(session_key));
    while (index_next(index, stretches))
        LIST_ADD(index->shelves_to_sweep, stmt_int(stretches, 0) / STRETCHES_PER_SHELF);
    index_write(index, "DELETE FROM bulk_stretch WHERE session = ?1", VALUES(session_key));
}

void bulk_shelves_rewind(struct index *index, int64_t session_key, int kept_turns)
{
    static const char CUT_OFF[] =
        "SELECT id FROM bulk_stretch WHERE session = ?1 AND iif(first_call < 0, last_call <= ?3,"
        " NOT EXISTS (SELECT 1 FROM call WHERE call.id BETWEEN ?2 + first_call AND ?2 + last_call))";
    struct numbers ids = {0};
    struct stmt *stretches = index_select(
        index, CUT_OFF, VALUES(session_key, row_id(session_key, ROW_CALL, 0), stretch_turn_mark(kept_turns)));
    while (index_next(index, stretches))
        LIST_ADD(ids, stmt_int(stretches, 0));
    LIST_EACH (const int64_t, id, ids) {
        index_write(index, "DELETE FROM bulk_stretch WHERE id = ?1", VALUES(*id));
        LIST_ADD(index->shelves_to_sweep, *id / STRETCHES_PER_SHELF);
    }
    /* At once, so that the stretches that replace them take their places and leave no gaps. */
    if (ids.count)
        bulk_shelves_flush(index);
    LIST_RELEASE(ids);
}

/* A stretch's id tells its place, so one that is gone leaves empty slices, unless it stood at the end. */
static void sweep(struct index *index, int64_t number)
{
    bool stays[STRETCHES_PER_SHELF] = {false};
    int64_t first = number * STRETCHES_PER_SHELF;
    struct shelf *before = read_shelf(index, number), *after = xcalloc(1, sizeof *after);
    after->number = number;
    struct stmt *stretches = index_select(index, "SELECT id FROM bulk_stretch WHERE id >= ?1 AND id < ?2 ORDER BY id",
                                          VALUES(first, first + STRETCHES_PER_SHELF));
    while (index_next(index, stretches)) {
        int place = (int)(stmt_int(stretches, 0) - first);
        stays[place] = true;
        after->places = place + 1;
    }
    for (int row = 0; row < BULK_SLICES; row++) {
        struct bulk_slices rest = slices_of(&before->rows[row]), slice;
        for (int place = 0; place < after->places && bulk_next_slice(&rest, &slice); place++)
            if (stays[place])
                buf_add(&after->rows[row], slice.bytes, slice.size);
            else
                buf_putc(&after->rows[row], 0);
    }
    write_shelf(index, after);
    shelf_free(before);
    shelf_free(after);
}

void bulk_shelves_flush(struct index *index)
{
    put_open_shelf_away(index);
    struct numbers *shelves = &index->shelves_to_sweep;
    LIST_SORT(*shelves, compare_numbers);
    for (size_t i = 0; i < shelves->count; i++)
        if (i == 0 || shelves->items[i] != shelves->items[i - 1])
            sweep(index, shelves->items[i]);
    shelves->count = 0;
}

void bulk_shelves_release(struct index *index)
{
    shelf_free(index->open_shelf);
    LIST_RELEASE(index->shelves_to_sweep);
}
