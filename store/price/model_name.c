#include "store/price/model_name.h"

#include "store/util/map.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define SEPARATORS " .-_@()[]"

static bool is_number_of(const char *word, size_t digits)
{
    return strlen(word) == digits && strspn(word, DIGITS) == digits;
}

/* copilot/…, litellm/anthropic/…, us-gov.anthropic.…, aws.… */
static char *skip_providers(char *name)
{
    char *slash = strrchr(name, '/');
    name = slash ? slash + 1 : name;
    char *maker = strstr(name, "anthropic.");
    name = maker ? maker : name;
    for (size_t length;; name += length + 1) {
        length = strspn(name, "abcdefghijklmnopqrstuvwxyz");
        if (!length || name[length] != '.' || !isalpha((unsigned char)name[length + 1]))
            return name;
    }
}

/* Bedrock adds -v1 or -v1:0, and Vertex -v2. Without the colon only Claude's is taken for that, since deepseek-v3 is a
 * model of its own. */
static bool is_revision(const char *word, bool of_claude)
{
    size_t digits = *word == 'v' ? strspn(word + 1, DIGITS) : 0;
    return digits && (word[digits + 1] == ':' || (of_claude && !word[digits + 1]));
}

static bool tells_nothing(const char *word, bool of_claude)
{
    return is_number_of(word, 8) || is_revision(word, of_claude) ||
           text_is_one_of(word, (const char *const[]){"preview", "mode", NULL}) ||
           (of_claude && text_is_one_of(word, (const char *const[]){"default", "latest", "internal", NULL}));
}

/* The words that tell one model from another: no provider, release date, revision, context size or "preview". */
static void split_name(char *spelling, struct strings *words, struct model_name *out)
{
    for (char *at = spelling; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    out->has_million = strstr(spelling, "[1m]");
    spelling[strcspn(spelling, "[")] = '\0';
    char *name = skip_providers(spelling), *state;
    out->is_claude = text_starts_with(name, "claude");
    for (char *word = strtok_r(name, SEPARATORS, &state); word; word = strtok_r(NULL, SEPARATORS, &state)) {
        if (text_equal(word, "1m"))
            out->has_million = true;
        else if (!tells_nothing(word, out->is_claude))
            LIST_ADD(*words, word);
    }
    if (words->count <= 3)
        return;
    const char **date = words->items + words->count - 3;
    if (is_number_of(date[0], 4) && is_number_of(date[1], 2) && is_number_of(date[2], 2))
        words->count -= 3;
}

/* Claude's version stands before or after its family, so there it counts apart. */
static uint64_t key_of(const struct strings *words, size_t count, bool is_claude)
{
    uint64_t family = 0, version = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t *key = is_claude && isdigit((unsigned char)*words->items[i]) ? &version : &family;
        *key = hash_mix(*key, hash_text(words->items[i]));
    }
    return hash_mix(family, version);
}

struct model_name model_name_parse(const char *spelling)
{
    struct model_name name = {0};
    char *copy = xstrdup(text_or(spelling, ""));
    struct strings words = {0};
    split_name(copy, &words, &name);
    bool is_fast = words.count && text_equal(*LIST_LAST(words), "fast");
    name.key = key_of(&words, words.count, name.is_claude);
    name.standard_key = key_of(&words, words.count - is_fast, name.is_claude);
    LIST_RELEASE(words);
    free(copy);
    return name;
}
