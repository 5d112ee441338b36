#include "store/git/checkout.h"

#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

enum {
    BLAMED_FILE_LIMIT = 8 * 1024 * 1024
};

/* git puts an unusual name in quotes, with C's escapes. */
static void add_path(struct checkout *checkout, struct blamed_file *file, const char *name)
{
    struct buf path = {0};
    bool quoted = *name == '"';
    for (const char *at = name + quoted; *at && !(quoted && *at == '"'); at++) {
        char byte = *at;
        if (quoted && byte == '\\' && strspn(at + 1, "01234567") >= 3) {
            byte = (char)strtol((char[]){at[1], at[2], at[3], '\0'}, NULL, 8);
            at += 3;
        } else if (quoted && byte == '\\' && at[1]) {
            at++;
            byte = (char)(*at == 't' ? '\t' : *at == 'n' ? '\n' : *at);
        }
        buf_putc(&path, byte);
    }
    if (!strings_contain(&file->paths, buf_text(&path)))
        LIST_ADD(file->paths, arena_strdup(&checkout->arena, buf_text(&path)));
    buf_release(&path);
}

static void read_porcelain(struct checkout *checkout, const char *output, struct blamed_file *file)
{
    struct blamed_line blamed = {0};
    struct buf copy = {0};
    bool starts_entry = true;
    const char *line, *value;
    for (size_t length; text_next_line(&output, &line, &length); starts_entry = *line == '\t') {
        buf_truncate(&copy, 0);
        buf_add(&copy, line, length);
        if (starts_entry) {
            size_t digits = strcspn(copy.data, " ");
            blamed.hash = strspn(line, "0") == digits ? NULL : arena_strndup(&checkout->arena, line, digits);
        } else if (*line == '\t') {
            blamed.text = arena_strdup(&checkout->arena, copy.data + 1);
            LIST_ADD(file->lines, blamed);
        } else if ((value = text_after(copy.data, "author-time "))) {
            blamed.authored_ms = time_parse(value);
        } else if ((value = text_after(copy.data, "committer-time "))) {
            blamed.committed_ms = time_parse(value);
        } else if ((value = text_after(copy.data, "filename "))) {
            add_path(checkout, file, value);
        } else if ((value = text_after(copy.data, "previous ")) && (value = strchr(value, ' '))) {
            add_path(checkout, file, value + 1);
        }
    }
    buf_release(&copy);
}

static bool is_tracked(struct checkout *checkout, const char *path)
{
    const char *const head[] = {"rev-parse", "--verify", "--quiet", "HEAD", NULL};
    const char *const listed[] = {"--literal-pathspecs", "ls-files", "--", path, NULL};
    return checkout->in_git && git_line(checkout->root, listed, &checkout->arena) &&
           git_line(checkout->root, head, &checkout->arena);
}

/* A global blame.ignoreRevsFile names a file that most repositories lack, and git then gives up. */
static void ignore_only_by_files_that_exist(struct checkout *checkout, struct strings *args)
{
    struct buf names = {0};
    git_ask(checkout->root, checkout->cancel, NAMES("config", "--path", "--get-all", "blame.ignoreRevsFile"), NULL,
            &names);
    LIST_ADD(*args, "--no-ignore-revs-file");
    const char *rest = names.data, *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        const char *name = arena_strndup(&checkout->arena, line, length);
        name = text_or(text_after(name, ":(optional)"), name);
        const char *path = arena_adopt(&checkout->arena, path_resolve(checkout->root, name));
        if (length && file_exists(path))
            LIST_ADD(*args, arena_printf(&checkout->arena, "--ignore-revs-file=%s", path));
    }
    buf_release(&names);
}

static bool run_blame(struct checkout *checkout, const char *path, struct buf *out, struct error *err)
{
    struct strings args = {0};
    for (const char *const *word = NAMES("blame", "--line-porcelain", "--no-textconv", "-w"); *word; word++)
        LIST_ADD(args, *word);
    ignore_only_by_files_that_exist(checkout, &args);
    LIST_ADD(args, "--");
    LIST_ADD(args, path);
    LIST_ADD(args, NULL);
    bool ok = checkout_run(checkout, args.items, out, err);
    LIST_RELEASE(args);
    return ok;
}

bool checkout_blame(struct checkout *checkout, const char *path, struct blamed_file *out, struct error *err)
{
    *out = (struct blamed_file){0};
    if (checkout->refusal)
        return error_set(err, ERROR_FAILED, "%s", checkout->refusal);
    LIST_ADD(out->paths, arena_strdup(&checkout->arena, path));
    const char *whole_path = arena_adopt(&checkout->arena, path_join(checkout->root, path));
    struct buf text = {0};
    bool ok = file_read(whole_path, BLAMED_FILE_LIMIT, &text, err);
    if (ok && strlen(buf_text(&text)) != text.length)
        ok = error_set(err, ERROR_FAILED, "%s is not a text file", whole_path);
    if (ok && is_tracked(checkout, path)) {
        buf_truncate(&text, 0);
        ok = run_blame(checkout, path, &text, err);
        read_porcelain(checkout, text.data, out);
    } else if (ok) {
        const char *rest = text.data, *line;
        for (size_t length; text_next_line(&rest, &line, &length);)
            LIST_ADD(out->lines, (struct blamed_line){.text = arena_strndup(&checkout->arena, line, length)});
    }
    buf_release(&text);
    return ok;
}

void blamed_file_release(struct blamed_file *file)
{
    LIST_RELEASE(file->lines);
    LIST_RELEASE(file->paths);
}
