#include "tests/src/model/words.h"

#include "store/util/file.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

const char *word_text(int word)
{
    assert_true(word < MOST_WORDS);
    return format("w%dw", word);
}

void words_add_all(struct words *words, const struct words *more)
{
    for (int word = 0; word < MOST_WORDS; word++)
        words->has[word] |= more->has[word];
}

void words_scan(struct words *words, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        if (bytes[at] != 'w')
            continue;
        size_t end = at + 1;
        int word = 0;
        while (end < length && isdigit((unsigned char)bytes[end]) && word < MOST_WORDS)
            word = word * 10 + bytes[end++] - '0';
        if (end > at + 1 && end < length && bytes[end] == 'w' && word < MOST_WORDS)
            words->has[word] = true;
    }
}

struct buf bytes_or_none(const char *path)
{
    struct buf read = {0};
    file_read(path, SIZE_MAX / 2, &read, NULL);
    struct buf kept = {arena_alloc(test_arena(), read.length + 1), read.length, 0};
    if (read.length)
        memcpy(kept.data, read.data, read.length);
    buf_release(&read);
    return kept;
}

void files_below(const char *folder, struct strings *out)
{
    struct strings names = {0};
    if (!folder_list(folder, test_arena(), &names, NULL) && file_exists(folder))
        LIST_ADD(*out, folder);
    LIST_EACH (const char *const, name, names)
        if (**name != '.')
            files_below(format("%s/%s", folder, *name), out);
    LIST_RELEASE(names);
}

void words_scan_path(struct words *words, const char *path)
{
    struct strings names = {0};
    if (!folder_list(path, test_arena(), &names, NULL)) {
        struct buf bytes = bytes_or_none(path);
        words_scan(words, bytes.data, bytes.length);
    }
    LIST_EACH (const char *const, name, names)
        words_scan_path(words, format("%s/%s", path, *name));
    LIST_RELEASE(names);
}

void each_whole_line(const char *path, void (*take)(void *context, const cJSON *line), void *context)
{
    struct buf bytes = bytes_or_none(path);
    for (size_t start = 0, length; start < bytes.length; start += length + 1) {
        const char *end = memchr(bytes.data + start, '\n', bytes.length - start);
        length = end ? (size_t)(end - bytes.data) - start : bytes.length - start;
        bytes.data[start + length] = '\0';
        cJSON *line = strlen(bytes.data + start) == length ? cJSON_ParseWithOpts(bytes.data + start, NULL, true) : NULL;
        if (cJSON_IsObject(line))
            take(context, line);
        cJSON_Delete(line);
    }
}

static void take_turn(void *words, const cJSON *line)
{
    const char *prompt = json_text(line, "prompt"), *reply = text_or(json_text(line, "reply"), "");
    if (!json_is(line, "type", "turn") || !prompt)
        return;
    words_scan(words, prompt, strlen(prompt));
    words_scan(words, reply, strlen(reply));
}

void words_of_copies(struct words *words, const char *path)
{
    struct strings files = {0};
    files_below(path, &files);
    LIST_EACH (const char *const, file, files)
        each_whole_line(*file, take_turn, words);
    LIST_RELEASE(files);
}
