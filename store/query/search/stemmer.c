#include "store/query/search/stemmer.h"

#include "store/schema/tokenizer.h"

#include <string.h>

struct stemmer {
    fts5_tokenizer methods;
    Fts5Tokenizer *porter;
    struct buf stem;
};

struct stemmer *stemmer_new(struct query *query)
{
    struct stemmer *stemmer = xcalloc(1, sizeof *stemmer);
    const char *splits_words[] = {"ascii"};
    void *context;
    fts5_api *api = query_fts_api(query);
    if (!api || api->xFindTokenizer(api, "porter", &context, &stemmer->methods) != SQLITE_OK ||
        stemmer->methods.xCreate(context, splits_words, 1, &stemmer->porter) != SQLITE_OK) {
        free(stemmer);
        return NULL;
    }
    return stemmer;
}

static int take_stem(void *context, int flags, const char *token, int length, int start, int end)
{
    (void)flags, (void)start, (void)end;
    buf_add(context, token, (size_t)length);
    return SQLITE_OK;
}

const char *stemmer_stem(struct stemmer *stemmer, const char *word)
{
    buf_truncate(&stemmer->stem, 0);
    stemmer->methods.xTokenize(stemmer->porter, &stemmer->stem, FTS5_TOKENIZE_DOCUMENT, word, (int)strlen(word),
                               take_stem);
    return buf_text(&stemmer->stem);
}

void stemmer_free(struct stemmer *stemmer)
{
    stemmer->methods.xDelete(stemmer->porter);
    buf_release(&stemmer->stem);
    free(stemmer);
}
