#include "store/index/documents.h"

static const char DOCUMENTS[] = "SELECT id, content FROM document WHERE id BETWEEN ?1 AND ?2";

static void take_in(struct index *index, struct row_range range)
{
    struct stmt *documents = index_select(index, DOCUMENTS, VALUES(range.first, range.last));
    while (index_next(index, documents))
        index_write(index, "INSERT INTO search_index (rowid, content) VALUES (?1, ?2)",
                    VALUES(stmt_int(documents, 0), stmt_text(documents, 1)));
}

static int by_first(const void *a, const void *b)
{
    return COMPARE(((const struct row_range *)a)->first, ((const struct row_range *)b)->first);
}

void documents_flush(struct index *index)
{
    LIST_SORT(index->unindexed, by_first);
    int64_t done = -1;
    LIST_EACH (struct row_range, range, index->unindexed) {
        if (range->last > done)
            take_in(index, (struct row_range){MAX(range->first, done + 1), range->last});
        done = MAX(done, range->last);
    }
    index->unindexed.count = 0;
}

void documents_add(struct index *index, int64_t first, int64_t last)
{
    struct row_range *previous = index->unindexed.count ? LIST_LAST(index->unindexed) : NULL;
    if (previous && previous->last + 1 == first && row_session(previous->last) == row_session(first))
        previous->last = last;
    else
        LIST_ADD(index->unindexed, (struct row_range){first, last});
}

static bool awaits_flush(const struct index *index, int64_t first, int64_t last)
{
    LIST_EACH (const struct row_range, range, index->unindexed)
        if (range->first <= last && range->last >= first)
            return true;
    return false;
}

void documents_remove(struct index *index, int64_t first, int64_t last)
{
    if (awaits_flush(index, first, last))
        documents_flush(index);
    struct stmt *documents = index_select(index, DOCUMENTS, VALUES(first, last));
    while (index_next(index, documents))
        index_write(index, "INSERT INTO search_index (search_index, rowid, content) VALUES ('delete', ?1, ?2)",
                    VALUES(stmt_int(documents, 0), stmt_text(documents, 1)));
}
