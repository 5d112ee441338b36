#include "store/report/advice/instructions.h"

#include "store/record/secrets.h"
#include "store/report/advice/setup.h"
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
    out->file = arena_strdup(&out->arena, report->file);
    LIST_EACH (const char *, command, report->commands)
        LIST_ADD(out->commands, arena_strdup(&out->arena, *command));
    LIST_EACH (const struct advice, advice, report->items)
        if (holds_number(chosen, advice->number))
            LIST_ADD(out->lines, arena_strdup(&out->arena, advice->title));
    return true;
}

/* Where the bytes really are. A checkout is not trusted to lead us to any file that it likes. */
static const char *resolve(struct instructions_change *change, struct error *err)
{
    const char *path = arena_adopt(&change->arena, path_join(change->root, change->file));
    struct stat status;
    change->creates = lstat(path, &status) != 0 && errno == ENOENT;
    if (change->creates)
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

static void add_opening(struct instructions_change *change, const char *newline)
{
    struct buf *out = &change->after;
    if (change->creates && change->commands.count) {
        buf_printf(out, COMMANDS_HEADING "%s%s", newline, newline);
        LIST_EACH (const char *, command, change->commands)
            buf_printf(out, "- %s%s", *command, newline);
    }
    if (out->length && !text_ends_with(out->data, "\n"))
        buf_puts(out, newline);
    if (out->length && !text_ends_with(out->data, "\n\n") && !text_ends_with(out->data, "\n\r\n"))
        buf_puts(out, newline);
    buf_printf(out, LESSONS_HEADING "%s", newline);
}

static void plan_text(struct instructions_change *change)
{
    const char *text = buf_text(&change->before), *first_end = strchr(text, '\n');
    const char *newline = first_end && first_end > text && first_end[-1] == '\r' ? "\r\n" : "\n";
    size_t list_end = end_of_lessons(text);
    change->start = list_end ? list_end : change->before.length;
    buf_add(&change->after, text, change->start);
    if (!list_end)
        add_opening(change, newline);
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

/* Returns the real path of the file. */
static const char *plan_file(struct instructions_change *change, struct error *err)
{
    buf_release(&change->before);
    buf_release(&change->after);
    change->new_lines = 0;
    const char *path = resolve(change, err);
    if (!path || (!change->creates && !file_read(path, INSTRUCTIONS_LIMIT, &change->before, err)))
        return NULL;
    const char *text = buf_text(&change->before);
    if (strlen(text) != change->before.length || !text_is_valid(text, change->before.length)) {
        error_set(err, ERROR_FAILED, "cannot add to %s: it is not UTF-8 text", path);
        return NULL;
    }
    plan_text(change);
    return path;
}

bool instructions_plan(struct instructions_change *change, struct error *err)
{
    return plan_file(change, err);
}

static bool save(const char *path, const struct instructions_change *change, struct error *err)
{
    if (!change->creates && access(path, W_OK) != 0)
        return error_from_errno(err, "write", path);
    if (!file_replace(path, change->after.data, change->after.length, FILE_SYNCED, err))
        return false;
    /* Unlike daybook's own files, this one is for everyone who can read the repository. */
    return !change->creates || chmod(path, 0644) == 0 || error_from_errno(err, "set the mode of", path);
}

bool instructions_write(struct instructions_change *change, struct error *err)
{
    int folder = open(change->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return error_from_errno(err, "open", change->root);
    /* Where the file system has no such locks, the write is still atomic. */
    bool is_busy = flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_busy)
        error_set(err, ERROR_BUSY, "another daybook is writing to %s; try again", change->file);
    const char *path = is_busy ? NULL : plan_file(change, err);
    bool ok = path && (!change->new_lines || save(path, change, err));
    close(folder);
    return ok;
}

void instructions_add_diff(struct buf *out, const struct instructions_change *change)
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

void instructions_change_release(struct instructions_change *change)
{
    buf_release(&change->before);
    buf_release(&change->after);
    LIST_RELEASE(change->commands);
    LIST_RELEASE(change->lines);
    arena_release(&change->arena);
    *change = (struct instructions_change){0};
}
