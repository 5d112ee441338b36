/* Mutates lines of JSON as trees. Changed bytes alone would mostly give lines that never get past the parser. */
#include "tests/fuzz/harness.h"

#include "store/util/file.h"
#include "store/util/text.h"
#include "tests/support/random.h"

#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

enum {
    TEXT_GROWTH = 64
};

static const char *const ODD_VALUES[] = {
    "null",
    "true",
    "false",
    "\"\"",
    "[]",
    "{}",
    "[null]",
    "[{}]",
    "[[]]",
    "0",
    "1",
    "-1",
    "0.5",
    "2147483647",
    "2147483648",
    "-2147483649",
    "9007199254740992",
    "-9007199254740992",
    "1e19",
    "1e308",
    "-1e308",
    "\"7\"",
    "\"0001-01-01T00:00:00Z\"",
    "\"9999-12-31T23:59:59.999Z\"",
    "\"2026-12-25T11:00:00Z\"",
    "\"\\u001b[2J\\r\\u009b\"",
    "\"é登🙂\"",
    "\"<script>![a](b)\"",
    "\"file:///%ff/%00/..\"",
    "\"C:\\\\a\\\\..\\\\b\"",
    "\" \\n\\n\"",
};

/* Those of libFuzzer's dictionary. */
static cJSON *words;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    struct buf dictionary = {0};
    for (int i = 1; i < *argc; i++)
        if (text_after((*argv)[i], "-dict="))
            file_read(text_after((*argv)[i], "-dict="), JSON_RECORD_LIMIT, &dictionary, NULL);
    words = cJSON_CreateArray();
    const char *rest = buf_text(&dictionary), *line;
    for (size_t length; text_next_line(&rest, &line, &length);)
        cJSON_AddItemToArray(words, cJSON_ParseWithLength(line, length));
    buf_release(&dictionary);
    return 0;
}

static const char *any_word(uint64_t *random)
{
    int place = (int)random_below(random, (size_t)cJSON_GetArraySize(words));
    return text_or(cJSON_GetStringValue(cJSON_GetArrayItem(words, place)), "a");
}

/* Without what ends it. */
static struct bytes any_line(struct bytes input, uint64_t *random)
{
    const char *start = input.data + random_below(random, input.length), *end = start;
    while (start > input.data && start[-1] != '\n' && start[-1] != PART_SEPARATOR)
        start--;
    while (end < input.data + input.length && *end != '\n' && *end != PART_SEPARATOR)
        end++;
    return (struct bytes){start, (size_t)(end - start)};
}

struct choice {
    cJSON *parent, *node;
    size_t seen;
};

static void choose_below(cJSON *parent, struct choice *choice, uint64_t *random)
{
    for (cJSON *node = parent ? parent->child : NULL; node; node = node->next) {
        if (random_below(random, ++choice->seen) == 0)
            *choice = (struct choice){parent, node, choice->seen};
        choose_below(node, choice, random);
    }
}

/* A copy of some value of the input, with its key. */
static cJSON *borrowed_value(struct bytes input, uint64_t *random)
{
    struct bytes line = any_line(input, random);
    cJSON *tree = cJSON_ParseWithLength(line.data, line.length);
    struct choice choice = {0};
    choose_below(tree, &choice, random);
    cJSON *copy = choice.node ? cJSON_Duplicate(choice.node, true) : cJSON_CreateNull();
    cJSON_Delete(tree);
    return copy;
}

static cJSON *mutated_text(const char *text)
{
    size_t length = strlen(text);
    char *room = xcalloc(length + TEXT_GROWTH + 1, 1);
    memcpy(room, text, length + 1);
    room[LLVMFuzzerMutate((uint8_t *)room, length, length + TEXT_GROWTH)] = '\0';
    cJSON *value = cJSON_CreateString(room);
    free(room);
    return value;
}

static cJSON *new_value(const cJSON *old, struct bytes input, uint64_t *random)
{
    switch (random_below(random, cJSON_IsString(old) ? 6 : 4)) {
    case 0:
    case 1:
        return cJSON_CreateRaw(RANDOM_ITEM(random, ODD_VALUES));
    case 2:
        return cJSON_CreateString(any_word(random));
    case 3:
        return borrowed_value(input, random);
    default:
        return mutated_text(old->valuestring);
    }
}

static void mutate_tree(cJSON *tree, struct bytes input, uint64_t *random)
{
    struct choice choice = {0};
    choose_below(tree, &choice, random);
    if (!choice.node)
        return;
    cJSON *value = new_value(choice.node, input, random);
    char *key = xstrdup(choice.node->string);
    size_t step = random_below(random, 8);
    if (step < 2)
        xreplace(&key, value->string && step ? value->string : any_word(random));
    else
        cJSON_Delete(cJSON_DetachItemViaPointer(choice.parent, choice.node));
    if (step == 2)
        cJSON_Delete(value);
    else
        cJSON_AddItemToObject(choice.parent, text_or(key, ""), value); /* an array prints no keys */
    free(key);
}

/* False if the line is no JSON. */
static bool add_mutated_line(struct buf *out, struct bytes line, struct bytes input, uint64_t *random)
{
    cJSON *tree = cJSON_ParseWithLength(line.data, line.length);
    if (!tree)
        return false;
    mutate_tree(tree, input, random);
    char *text = cJSON_PrintUnformatted(tree);
    buf_puts(out, text);
    cJSON_free(text);
    cJSON_Delete(tree);
    return true;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    uint64_t random = seed;
    struct bytes input = {(const char *)data, size}, line = any_line(input, &random), other = any_line(input, &random);
    size_t start = (size_t)(line.data - input.data), end = start + line.length, step = random_below(&random, 12);
    struct buf out = {0};
    buf_add(&out, data, start);
    bool done = step > 0;
    if (step == 1) {
        buf_add(&out, other.data, other.length);
        buf_putc(&out, '\n');
        end = start;
    } else if (step == 2) {
        end += end < size && data[end] == '\n';
    } else if (done) {
        done = add_mutated_line(&out, line, input, &random);
    }
    buf_add(&out, data + end, size - end);
    done = done && out.length <= most;
    if (done)
        memcpy(data, buf_text(&out), size = out.length);
    buf_release(&out);
    return done ? size : LLVMFuzzerMutate(data, size, most);
}
