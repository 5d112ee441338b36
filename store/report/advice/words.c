#include "store/report/advice/words.h"

#include "store/schema/tokenizer.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LONGEST_TEXT = 2000, /* bytes */
    /* Texts that share most words are all but sure to share one of their few lowest hashes. */
    LOOKUP_WORDS = 3,
    MOST_COMPARED = 32, /* for each of those, so that a common word cannot make it quadratic */
};

/* Each word stands between spaces. */
static const char FILLER[] =
    " a an the and or but so then to of in on at for from with by as is are was be it its this that these those i me my"
    " we our us you your please pls can could would should must will do does did just also now again always here there"
    " s t ll re ve ok okay thanks any some 的 了 请 吧 啊 我 你 们 这 那 个 一 下 把 是 要 再 都 ";
static const char NEGATIONS[] = " not never don dont doesn shouldn avoid stop no without 不 别 勿 禁 ";

struct cluster_link {
    size_t founder;
    int64_t older; /* the link before it under the same word, or -1 */
};

static bool is_listed(const char *list, const struct token *token)
{
    char spaced[TOKEN_LONGEST_WORD + 3] = " ";
    size_t length = MIN(token->length, TOKEN_LONGEST_WORD);
    memcpy(spaced + 1, token->text, length);
    spaced[length + 1] = ' ';
    return strstr(list, spaced);
}

static bool is_number(const struct token *token)
{
    return *token->text >= '0' && *token->text <= '9';
}

static bool add_to_set(void *context, const struct token *token)
{
    struct word_set *words = context;
    bool is_plural = token->length > 3 && token->text[token->length - 1] == 's';
    if (is_number(token))
        words->numbers = hash_bytes(token->text, token->length, words->numbers);
    else if (is_listed(NEGATIONS, token))
        words->is_negative = true;
    else if (!is_listed(FILLER, token))
        LIST_ADD(words->hashes, (int64_t)(hash_bytes(token->text, token->length - is_plural, 0) >> 1));
    return true;
}

struct word_set word_set_of(const char *text, size_t length)
{
    struct word_set words = {.is_cut = length > LONGEST_TEXT};
    tokenize(text, words.is_cut ? text_floor(text, LONGEST_TEXT) : length, TOKENS_WORDS, add_to_set, &words);
    LIST_SORT(words.hashes, compare_numbers);
    size_t kept = 0;
    LIST_EACH (const int64_t, hash, words.hashes)
        if (!kept || words.hashes.items[kept - 1] != *hash)
            words.hashes.items[kept++] = *hash;
    words.hashes.count = kept;
    return words;
}

static size_t count_shared(const struct numbers *a, const struct numbers *b)
{
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        int order = COMPARE(a->items[i], b->items[j]);
        shared += !order;
        i += order <= 0;
        j += order >= 0;
    }
    return shared;
}

double word_set_coverage(const struct word_set *part, const struct word_set *whole)
{
    return part->hashes.count ? (double)count_shared(&part->hashes, &whole->hashes) / (double)part->hashes.count : 0;
}

void word_set_release(struct word_set *words)
{
    LIST_RELEASE(words->hashes);
}

struct spacing {
    struct buf *out;
    const char *text;
    size_t end; /* of the last word */
    int left;
};

static bool add_spaced(void *context, const struct token *token)
{
    struct spacing *spacing = context;
    for (size_t at = spacing->end; at < token->start; at++) {
        const char *mark = spacing->text + at;
        if ((strchr(",.;:!?", *mark) && mark[1] == ' ') || text_starts_with(mark, "，") ||
            text_starts_with(mark, "。") || text_starts_with(mark, "；"))
            buf_puts(spacing->out, ", ");
    }
    buf_add(spacing->out, token->text, token->length);
    buf_putc(spacing->out, ' ');
    spacing->end = token->end;
    return true;
}

void words_add_spaced(struct buf *out, const char *text, size_t length)
{
    tokenize(text, length, TOKENS_WORDS, add_spaced, &(struct spacing){.out = out, .text = text});
}

static bool add_to_slug(void *context, const struct token *token)
{
    struct spacing *slug = context;
    if (is_number(token) || is_listed(FILLER, token) || !text_is_ascii(token->text, token->length))
        return true;
    buf_puts(slug->out, slug->end ? "-" : "");
    buf_add(slug->out, token->text, MIN(token->length, 15));
    slug->end = token->end;
    return --slug->left > 0;
}

void words_add_slug(struct buf *out, const char *text, int most)
{
    tokenize(text, strlen(text), TOKENS_WORDS, add_to_slug, &(struct spacing){.out = out, .left = most});
}

static bool is_alike(const struct word_set *a, const struct word_set *b, double share)
{
    size_t shared = count_shared(&a->hashes, &b->hashes);
    return a->is_negative == b->is_negative &&
           (double)shared >= share * (double)(a->hashes.count + b->hashes.count - shared);
}

static size_t found_cluster(struct clusters *clusters, const struct word_set *words, uint64_t scope)
{
    struct word_set founder = {.is_negative = words->is_negative};
    LIST_EACH (const int64_t, hash, words->hashes) {
        if (founder.hashes.count < LOOKUP_WORDS) {
            int64_t *newest = map_at(&clusters->newest_link, hash_mix(scope, (uint64_t)*hash), -1);
            LIST_ADD(clusters->links, (struct cluster_link){clusters->founders.count, *newest});
            *newest = (int64_t)clusters->links.count - 1;
        }
        LIST_ADD(founder.hashes, *hash);
    }
    LIST_ADD(clusters->founders, founder);
    return clusters->founders.count - 1;
}

uint64_t clusters_key(struct clusters *clusters, const struct word_set *words, uint64_t scope, double share)
{
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < MIN(words->hashes.count, LOOKUP_WORDS); i++) {
        int64_t at = -1;
        map_get(&clusters->newest_link, hash_mix(scope, (uint64_t)words->hashes.items[i]), &at);
        for (int compared = 0; at >= 0 && compared < MOST_COMPARED; compared++) {
            const struct cluster_link *link = &clusters->links.items[at];
            if (link->founder < first && is_alike(words, &clusters->founders.items[link->founder], share))
                first = link->founder;
            at = link->older;
        }
    }
    return 1 + (first == SIZE_MAX ? found_cluster(clusters, words, scope) : first);
}

void clusters_release(struct clusters *clusters)
{
    LIST_EACH (struct word_set, founder, clusters->founders)
        word_set_release(founder);
    LIST_RELEASE(clusters->founders);
    LIST_RELEASE(clusters->links);
    map_release(&clusters->newest_link);
}
