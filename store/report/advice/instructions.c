#include "store/report/advice/instructions.h"

#include "store/record/secrets.h"
#include "store/report/advice/readers.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <utf8proc.h>

#define COMMANDS_HEADING "## Commands that work"
#define LESSONS_HEADING "## Lessons from past sessions"

enum {
    LONGEST_LINE = 400, /* bytes */
    CONTEXT_LINES = 3,
};

static bool is_visible(int32_t character)
{
    utf8proc_category_t category = utf8proc_category(character);
    bool is_selector = character >= 0xe0100 && character <= 0xe01ef;
    return category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_CF && category != UTF8PROC_CATEGORY_ZL &&
           category != UTF8PROC_CATEGORY_ZP && category != UTF8PROC_CATEGORY_CN && !is_selector && character != 0xfffd;
}

bool instructions_can_hold(const char *line)
{
    size_t length = strlen(line);
    if (length > LONGEST_LINE || strstr(line, "<!--"))
        return false;
    for (size_t at = 0; at < length;) {
        int32_t character;
        at += text_decode(line + at, length - at, &character);
        if (!is_visible(character))
            return false;
    }
    struct secrets secrets = {0};
    secrets_find(line, &secrets);
    bool is_safe = !secrets.count;
    LIST_RELEASE(secrets);
    return is_safe;
}

static bool line_is(const char *line, size_t length, const char *text)
{
    return length == strlen(text) && memcmp(line, text, length) == 0;
}

void instructions_add_foreign(struct buf *out, const char *text)
{
    bool is_ours = false;
    const char *line;
    for (size_t length; text_next_line(&text, &line, &length);) {
        if (*line == '#')
            is_ours = line_is(line, length, LESSONS_HEADING) || line_is(line, length, COMMANDS_HEADING);
        buf_add(out, line, is_ours ? 0 : length);
        buf_putc(out, '\n');
    }
}

/* The end of the last item of our list, before its line end; 0 if the file has no such list. */
static size_t end_of_lessons(const char *text)
{
    const char *rest = text, *line, *end = NULL;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        if (end && length && *line != '-' && *line != ' ')
            break;
        if (end ? length > 0 : line_is(line, length, LESSONS_HEADING))
            end = line + length;
    }
    return end ? (size_t)(end - text) : 0;
}

static bool has_item(const char *text, const char *item)
{
    const char *line;
    for (size_t length; text_next_line(&text, &line, &length);)
        if (text_starts_with(line, "- ") && line_is(line + 2, length - 2, item))
            return true;
    return false;
}

static bool holds_number(const struct numbers *numbers, int64_t number)
{
    LIST_EACH (const int64_t, item, *numbers)
        if (*item == number)
            return true;
    return false;
}

static struct file_change *change_of(struct instructions_change *change, const char *file)
{
    LIST_EACH (struct file_change, known, change->files)
        if (text_equal(known->file, file))
            return known;
    LIST_ADD(change->files, (struct file_change){.file = arena_strdup(&change->arena, file)});
    return LIST_LAST(change->files);
}

static void name_files(struct instructions_change *change)
{
    struct strings names = {0};
    LIST_EACH (const struct file_change, file, change->files)
        LIST_ADD(names, file->file);
    change->file_names = names_in_words(&names, &change->arena);
    LIST_RELEASE(names);
}

bool instructions_choose(const struct advice_report *report, const struct numbers *chosen,
                         struct instructions_change *out, struct error *err)
{
    *out = (struct instructions_change){0};
    LIST_EACH (const int64_t, number, *chosen) {
        bool exists = holds_number(&report->written, *number);
        LIST_EACH (const struct advice, advice, report->items)
            exists |= advice->number == *number;
        if (!exists)
            return error_set(err, ERROR_USAGE, "there is no proposal %" PRId64 "; nothing was written", *number);
    }
    if (!report->root)
        return error_set(err, ERROR_MISSING, "the repository's folder is not on this machine");
    out->root = arena_strdup(&out->arena, report->root);
    LIST_EACH (const char *, command, report->commands)
        LIST_ADD(out->commands, arena_strdup(&out->arena, *command));
    LIST_EACH (const struct advice, advice, report->items) {
        if (!holds_number(chosen, advice->number))
            continue;
        if (!advice->files[0])
            return error_set(err, ERROR_FAILED, "proposal %d has no file to go into; the report's note says why",
                             advice->number);
        for (const char *const *name = advice->files; *name; name++) {
            struct file_change *file = change_of(out, *name);
            LIST_ADD(file->lines, arena_strdup(&out->arena, advice->title));
        }
    }
    if (!out->files.count)
        change_of(out, report->usual_file);
    name_files(out);
    return true;
}

/* Where the bytes really are. A checkout is not trusted to lead us to any file that it likes. */
static const char *resolve(struct instructions_change *change, struct file_change *file, struct error *err)
{
    const char *path = arena_adopt(&change->arena, path_join(change->root, file->file));
    struct stat status;
    file->creates = lstat(path, &status) != 0 && errno == ENOENT;
    const char *folder = arena_adopt(&change->arena, path_folder(path));
    if (file->creates && strchr(file->file, '/') && lstat(folder, &status) == 0 && !S_ISDIR(status.st_mode)) {
        error_set(err, ERROR_FAILED, "cannot make %s: %s is a link or a file", path, folder);
        return NULL;
    }
    if (file->creates)
        return path;
    const char *root = arena_adopt(&change->arena, realpath(change->root, NULL));
    const char *real = root ? arena_adopt(&change->arena, realpath(path, NULL)) : NULL;
    if (!real) {
        error_from_errno(err, "follow", path);
        return NULL;
    }
    /* Such as .cursorrules, which some repositories keep as the one true copy. */
    bool is_rules = path_below(root, real) && text_ends_with(real, "rules");
    if (text_ends_with(real, ".md") || is_rules)
        return real;
    error_set(err, ERROR_FAILED, "%s links to %s, which is not a Markdown file", path, real);
    return NULL;
}

static void add_opening(struct file_change *change, const struct strings *commands, const char *newline)
{
    struct buf *out = &change->after;
    if (change->creates && commands->count) {
        buf_printf(out, COMMANDS_HEADING "%s%s", newline, newline);
        LIST_EACH (const char *, command, *commands)
            buf_printf(out, "- %s%s", *command, newline);
    }
    if (out->length && !text_ends_with(out->data, "\n"))
        buf_puts(out, newline);
    if (out->length && !text_ends_with(out->data, "\n\n") && !text_ends_with(out->data, "\n\r\n"))
        buf_puts(out, newline);
    buf_printf(out, LESSONS_HEADING "%s", newline);
}

static void plan_text(struct file_change *change, const struct strings *commands)
{
    const char *text = buf_text(&change->before), *first_end = strchr(text, '\n');
    const char *newline = first_end && first_end > text && first_end[-1] == '\r' ? "\r\n" : "\n";
    size_t list_end = end_of_lessons(text);
    change->start = list_end ? list_end : change->before.length;
    buf_add(&change->after, text, change->start);
    if (!list_end)
        add_opening(change, commands, newline);
    LIST_EACH (const char *, line, change->lines) {
        if (has_item(text, *line))
            continue;
        buf_printf(&change->after, "%s- %s", newline, *line);
        change->new_lines++;
    }
    buf_puts(&change->after, list_end ? "" : newline);
    if (!change->new_lines)
        buf_truncate(&change->after, change->start);
    change->added = change->after.length - change->start;
    buf_puts(&change->after, text + change->start);
}

static bool plan_file(struct instructions_change *change, struct file_change *file, struct error *err)
{
    buf_release(&file->before);
    buf_release(&file->after);
    file->new_lines = 0;
    const char *path = file->real_path = resolve(change, file, err);
    if (!path || (!file->creates && !file_read(path, INSTRUCTIONS_LIMIT, &file->before, err)))
        return false;
    const char *text = buf_text(&file->before);
    if (strlen(text) != file->before.length || !text_is_valid(text, file->before.length))
        return error_set(err, ERROR_FAILED, "cannot add to %s: it is not UTF-8 text", path);
    plan_text(file, &change->commands);
    return true;
}

bool instructions_plan(struct instructions_change *change, struct error *err)
{
    change->new_lines = 0;
    change->creates = true;
    LIST_EACH (struct file_change, file, change->files) {
        if (!plan_file(change, file, err))
            return false;
        change->new_lines = MAX(change->new_lines, file->new_lines);
        change->creates &= file->creates;
    }
    return true;
}

/* Unlike daybook's own files, a new one is for everyone who can read the repository. */
static bool save(const struct file_change *file, struct arena *arena, struct error *err)
{
    const char *path = file->real_path, *folder = arena_adopt(arena, path_folder(path));
    if (file->creates && mkdir(folder, 0755) != 0 && errno != EEXIST)
        return error_from_errno(err, "make", folder);
    if (!file_replace(path, file->after.data, file->after.length, FILE_SYNCED, err))
        return false;
    return !file->creates || chmod(path, 0644) == 0 || error_from_errno(err, "set the mode of", path);
}

static bool save_all(struct instructions_change *change, struct error *err)
{
    LIST_EACH (const struct file_change, file, change->files)
        if (file->new_lines && !file->creates && access(file->real_path, W_OK) != 0)
            return error_from_errno(err, "write", file->real_path);
    /* Planned once more, since it may be a link to the one just written. */
    LIST_EACH (struct file_change, file, change->files)
        if (!plan_file(change, file, err) || (file->new_lines && !save(file, &change->arena, err)))
            return false;
    return true;
}

bool instructions_write(struct instructions_change *change, struct error *err)
{
    int folder = open(change->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return error_from_errno(err, "open", change->root);
    /* Where the file system has no such locks, the write is still atomic. */
    bool is_busy = flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_busy)
        error_set(err, ERROR_BUSY, "another daybook is writing to %s; try again", change->file_names);
    bool ok = !is_busy && instructions_plan(change, err) && save_all(change, err);
    close(folder);
    return ok;
}

static void add_file_diff(struct buf *out, const struct file_change *change)
{
    const char *text = buf_text(&change->after), *start = text + change->start, *rest = start, *line;
    for (int ends = 0; rest > text && (ends += rest[-1] == '\n') <= CONTEXT_LINES;)
        rest--;
    int lines_after = 0;
    for (size_t length; change->added && lines_after < CONTEXT_LINES && text_next_line(&rest, &line, &length);) {
        bool is_after = line >= start + change->added;
        lines_after += is_after;
        buf_putc(out, line >= start && !is_after ? '+' : ' ');
        text_add_clean(out, line, length);
        buf_putc(out, '\n');
    }
}

void instructions_add_diff(struct buf *out, const struct instructions_change *change)
{
    LIST_EACH (const struct file_change, file, change->files) {
        if (change->files.count > 1 && file->added)
            buf_printf(out, "%s%s:\n", file == change->files.items ? "" : "\n", file->file);
        add_file_diff(out, file);
    }
}

void instructions_change_release(struct instructions_change *change)
{
    LIST_EACH (struct file_change, file, change->files) {
        buf_release(&file->before);
        buf_release(&file->after);
        LIST_RELEASE(file->lines);
    }
    LIST_RELEASE(change->commands);
    LIST_RELEASE(change->files);
    arena_release(&change->arena);
    *change = (struct instructions_change){0};
}
