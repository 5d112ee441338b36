/* The words that start with `checko` but not with `checkout` branch off on the way from the one to the other: checko,
 * checkof…, checkor…, checkou, checkous…. The word list tells which branches there are. Their documents are the only
 * ones that can be lost, and each is read to see whether it has the longer term too. */
#include "store/query/search/narrowing.h"

#include "store/query/search/terms.h"
#include "store/util/text.h"

#include <string.h>

/* The list's first word from `from` on that starts with `start`; NULL if there is none. */
static const char *next_word(struct search *search, const char *start, const char *from)
{
    struct stmt *next = search_select(search, "SELECT text FROM word WHERE text >= ?1 LIMIT 1", VALUES(from));
    const char *word = stmt_next(next) ? stmt_copy(next, 0, &search->arena) : NULL;
    search_done(search, next);
    return word && text_starts_with(word, start) ? word : NULL;
}

static void add_documents(struct search *search, const struct term *branch, size_t most, struct numbers *documents)
{
    char *expression = term_expression(branch);
    struct stmt *hits = search_select(search, "SELECT rowid FROM search_index(?1)", VALUES(expression));
    while (documents->count <= most && stmt_next(hits))
        LIST_ADD(*documents, stmt_int(hits, 0));
    search_done(search, hits);
    free(expression);
}

/* Stops when it has more than `most`. */
static struct numbers documents_of_branches(struct search *search, const struct term *wider, const struct term *term,
                                            size_t most)
{
    struct numbers documents = {0};
    const char *start = term_last_word(wider), *kept = term_last_word(term), *from = start, *word;
    while (documents.count <= most && !search_failed(search) && (word = next_word(search, start, from))) {
        size_t shared = words_shared_start(word, kept);
        bool is_kept = !kept[shared] && (term->prefix || !word[shared]);
        size_t length = is_kept ? shared : shared + text_prefix_bytes(word + shared, 1);
        struct term branch = term_with_last_word(term, word, length, &search->arena);
        branch.prefix = is_kept ? term->prefix : length > shared;
        if (!is_kept)
            add_documents(search, &branch, most, &documents);
        from = arena_printf(&search->arena, "%s%s", term_last_word(&branch), branch.prefix ? "\xff" : "\x01");
    }
    return documents;
}

static bool document_has(struct search *search, int64_t id, const struct term *term)
{
    struct stmt *document = search_select(search, "SELECT content FROM document WHERE id = ?1", VALUES(id));
    bool has = stmt_next(document) && term_is_in(term, stmt_text(document, 0));
    search_done(search, document);
    return has;
}

bool narrowing_find_lost(struct search *search, const struct term *wider, const struct term *term, size_t most,
                         struct numbers *lost)
{
    struct numbers doubtful = documents_of_branches(search, wider, term, most);
    bool are_few = doubtful.count <= most;
    LIST_SORT(doubtful, compare_numbers);
    for (size_t i = 0; are_few && i < doubtful.count; i++) {
        bool is_repeated = i && doubtful.items[i] == doubtful.items[i - 1];
        if (!is_repeated && !document_has(search, doubtful.items[i], term))
            LIST_ADD(*lost, doubtful.items[i]);
    }
    LIST_RELEASE(doubtful);
    return are_few;
}
