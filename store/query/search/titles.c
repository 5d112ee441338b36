#include "store/query/search/titles.h"

#include "store/schema/tokenizer.h"
#include "store/util/bytes.h"

#include <string.h>

enum {
    SIGNED_BYTES = 2
};

struct title_in_hand {
    struct buf words;
    uint64_t signs;
};

void titles_init(struct titles *titles, const struct catalog *catalog)
{
    *titles = (struct titles){.catalog = catalog,
                              .words = xcalloc(catalog->entries.count, sizeof *titles->words),
                              .signs = xcalloc(catalog->entries.count, sizeof *titles->signs)};
}

static uint64_t sign_of(const char *word, size_t length)
{
    if (length < SIGNED_BYTES)
        return 0;
    return UINT64_C(1) << ((unsigned char)word[0] * 11U + (unsigned char)word[1]) % 64;
}

struct title_word title_word_of(const char *word, bool is_prefix, struct arena *arena)
{
    const char *spaced = arena_printf(arena, " %s%s", word, is_prefix ? "" : " ");
    return (struct title_word){spaced, strlen(spaced), sign_of(word, strlen(word))};
}

static bool add_word(void *context, const struct token *token)
{
    struct title_in_hand *title = context;
    buf_add(&title->words, token->text, token->length);
    buf_putc(&title->words, ' ');
    title->signs |= sign_of(token->text, token->length);
    return true;
}

static void take_apart(struct titles *titles, size_t entry)
{
    const char *text = titles->catalog->rows[entry].title;
    struct title_in_hand title = {0};
    buf_reserve(&title.words, 2 * strlen(text));
    buf_putc(&title.words, ' ');
    tokenize(text, strlen(text), TOKENS_WITH_PARTS, add_word, &title);
    titles->words[entry] = arena_take(&titles->arena, &title.words);
    titles->signs[entry] = title.signs;
}

void titles_prepare(struct titles *titles)
{
    for (size_t entry = 0; entry < titles->catalog->entries.count; entry++)
        if (!titles->words[entry])
            take_apart(titles, entry);
}

bool titles_have(struct titles *titles, size_t entry, const struct title_word *word)
{
    /* Too many titles have a word that starts with a given letter for that to count. */
    if (!word->sign && word->spaced[word->length - 1] != ' ')
        return false;
    if (!titles->words[entry])
        take_apart(titles, entry);
    if ((titles->signs[entry] & word->sign) != word->sign)
        return false;
    return bytes_find(titles->words[entry], strlen(titles->words[entry]), word->spaced, word->length);
}

void titles_release(struct titles *titles)
{
    free(titles->words);
    free(titles->signs);
    arena_release(&titles->arena);
}
