#include "tests/bench/vocabulary.h"

#include "store/util/text.h"
#include "tests/support/random.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    WORDS = 200000,
    PLAIN_WORDS = 400,
    FILE_NAMES = 3000,
    CJK_CHARACTERS = 3000
};

static const char COMMONEST[] =
    "the to a and is in of it that for this with on not be i test file as now we are so from an if but by when can "
    "error add fix run use change function should value all then which code tests check new update return call type "
    "user data request config build set line case after before because only each first two make name path state "
    "retry checkout token cache query index session branch commit merge timeout handler server client module";

/* From 0, with a chance that falls as 1 / (rank + 1). */
static size_t zipf(uint64_t *random, size_t count)
{
    size_t rank = (size_t)exp(random_fraction(random) * log((double)count + 1)) - 1;
    return MIN(rank, count - 1);
}

static void add_syllables(uint64_t *random, struct buf *out)
{
    static const char *const ONSETS[] = {"s", "c", "p", "t", "r",  "m",  "d",  "b",  "f", "l", "h",
                                         "w", "g", "n", "v", "st", "pr", "ch", "tr", "",  ""};
    static const char *const RHYMES[] = {"a",  "e",  "i",  "o",  "u",   "an", "er", "in",
                                         "on", "al", "es", "or", "ent", "ic", "um"};
    for (size_t syllables = 2 + random_below(random, 3); syllables; syllables--) {
        buf_puts(out, RANDOM_ITEM(random, ONSETS));
        buf_puts(out, RANDOM_ITEM(random, RHYMES));
    }
}

static void add_identifier(struct vocabulary *vocabulary, bool camel_case, struct buf *out)
{
    for (size_t part = 0, parts = 2 + random_below(&vocabulary->random, 2); part < parts; part++) {
        buf_puts(out, part && !camel_case ? "_" : "");
        size_t start = out->length;
        buf_puts(out, vocabulary->words.items[16 + random_below(&vocabulary->random, PLAIN_WORDS - 16)]);
        if (part && camel_case)
            out->data[start] = (char)toupper((unsigned char)out->data[start]);
    }
}

void vocabulary_init(struct vocabulary *vocabulary, uint64_t seed)
{
    *vocabulary = (struct vocabulary){.random = seed};
    for (const char *word = COMMONEST; *word; word += strcspn(word, " "), word += *word == ' ')
        LIST_ADD(vocabulary->words, arena_strndup(&vocabulary->arena, word, strcspn(word, " ")));
    while (vocabulary->words.count < WORDS) {
        struct buf word = {0};
        size_t kind = vocabulary->words.count < PLAIN_WORDS ? 0 : random_below(&vocabulary->random, 20);
        if (kind < 14)
            add_syllables(&vocabulary->random, &word);
        else if (kind < 19)
            add_identifier(vocabulary, kind < 17, &word);
        for (size_t length = 2 + random_below(&vocabulary->random, 6); kind == 19 && length; length--)
            text_add_character(&word, 0x4e00 + 3 * (int32_t)zipf(&vocabulary->random, CJK_CHARACTERS));
        LIST_ADD(vocabulary->words, arena_take(&vocabulary->arena, &word));
    }
}

void vocabulary_release(struct vocabulary *vocabulary)
{
    LIST_RELEASE(vocabulary->words);
    arena_release(&vocabulary->arena);
}

static const char *any_word(struct vocabulary *vocabulary)
{
    return vocabulary->words.items[zipf(&vocabulary->random, WORDS)];
}

static void add_path(struct vocabulary *vocabulary, struct buf *out)
{
    static const char *const FOLDERS[] = {"src", "src/api", "src/components", "src/checkout", "lib", "test", "docs"};
    static const char *const ENDINGS[] = {"ts", "ts", "py", "go", "c", "md"};
    size_t file = zipf(&vocabulary->random, FILE_NAMES);
    buf_printf(out, "%s/%s.%s", FOLDERS[file % COUNT_OF(FOLDERS)], vocabulary->words.items[60 + file],
               ENDINGS[file % COUNT_OF(ENDINGS)]);
}

const char *vocabulary_path(struct vocabulary *vocabulary, struct buf *out)
{
    buf_truncate(out, 0);
    add_path(vocabulary, out);
    return buf_text(out);
}

const char *vocabulary_prose(struct vocabulary *vocabulary, size_t bytes, struct buf *out)
{
    buf_truncate(out, 0);
    while (out->length < bytes) {
        size_t turn = random_below(&vocabulary->random, 120);
        if (turn == 0)
            add_path(vocabulary, out);
        else
            buf_puts(out, any_word(vocabulary));
        buf_puts(out, turn == 1 ? ".\n\n" : turn < 9 ? ". " : turn < 15 ? ", " : " ");
    }
    return buf_text(out);
}

const char *vocabulary_code(struct vocabulary *vocabulary, size_t bytes, struct buf *out)
{
    static const char *const GLUE[] = {" = ", "(", ", ", ".", ");\n    ", " {\n        ", " \"", "\";\n    ", " ", " "};
    buf_truncate(out, 0);
    while (out->length < bytes) {
        buf_puts(out, any_word(vocabulary));
        buf_puts(out, RANDOM_ITEM(&vocabulary->random, GLUE));
    }
    buf_putc(out, '\n');
    return buf_text(out);
}

size_t vocabulary_size(struct vocabulary *vocabulary, double median, double sigma)
{
    double radius = sqrt(-2 * log(random_fraction(&vocabulary->random)));
    double normal = radius * cos(2 * M_PI * random_fraction(&vocabulary->random));
    return 1 + (size_t)(median * exp(sigma * fmin(normal, 3.5)));
}
