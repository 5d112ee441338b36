#include "store/ops/opening.h"

#include "store/util/file.h"

#include <pthread.h>

/* The browser's threads may meet one damaged index together, and only the first may throw it away. */
static pthread_mutex_t replacing = PTHREAD_MUTEX_INITIALIZER;

bool history_open(const struct settings *settings, const struct refresh_options *options, struct refresh_result *result,
                  struct query **query, struct error *err)
{
    if (!index_refresh(settings, options, result, err))
        return false;
    if (!*query)
        *query = query_open(settings, err);
    return *query != NULL;
}

bool history_open_as_is(const struct settings *settings, struct query **query, enum index_loss *loss, struct error *err)
{
    if (*query && !query_index_is_gone(*query))
        return true;
    query_close(*query);
    *query = NULL;

    pthread_mutex_lock(&replacing);
    bool existed = file_exists(settings->index_path);
    bool created = false;
    if (index_provide(settings, &created, err))
        *query = query_open(settings, err);
    pthread_mutex_unlock(&replacing);

    if (created && loss)
        *loss = existed ? INDEX_DAMAGED : INDEX_MISSING;
    return *query != NULL;
}

bool history_recover(const struct settings *settings, struct query **query, const struct error *failure)
{
    if (failure->kind != ERROR_INDEX_CORRUPT)
        return false;
    pthread_mutex_lock(&replacing);
    bool replaced_already = *query && query_index_is_gone(*query);
    query_close(*query);
    *query = NULL;
    if (!replaced_already)
        index_discard(settings);
    pthread_mutex_unlock(&replacing);
    return true;
}
