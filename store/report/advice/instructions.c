#include "store/report/advice/instructions.h"

#include "store/report/advice/setup.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/secrets.h"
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

static bool check_choice(const struct advice_report *report, const struct numbers *chosen, struct error *err)
{
    LIST_EACH (const int64_t, number, *chosen) {
        bool exists = holds_number(&report->written, *number);
        LIST_EACH (const struct advice, advice, report->items)
            exists |= advice->number == *number;
        if (!exists)
            return error_set(err, ERROR_USAGE, "there is no proposal %" PRId64 "; nothing was written", *number);
    }
    return report->root || error_set(err, ERROR_MISSING, "the repository's folder is not on this machine");
}

/* Where the bytes really are. A checkout is not trusted to lead us to any file that it likes. */
static char *resolve(const struct advice_report *report, bool *creates, struct error *err)
{
    char *path = path_join(report->root, report->file);
    struct stat status;
    *creates = lstat(path, &status) != 0 && errno == ENOENT;
    if (*creates)
        return path;
    char *real = realpath(path, NULL), *root = realpath(report->root, NULL);
    bool ok = real && root;
    if (!ok)
        error_from_errno(err, "follow", path);
    const char *inside = ok ? path_below(root, real) : NULL;
    if (ok && !text_ends_with(real, ".md") && (!inside || text_starts_with(inside, ".git/")))
        ok = error_set(err, ERROR_FAILED, "%s links to %s, which is not a Markdown file", path, real);
    free(path);
    free(root);
    if (!ok)
        free(real);
    return ok ? real : NULL;
}

static void add_opening(struct buf *out, const struct advice_report *report, const char *newline, bool creates)
{
    if (creates && report->commands.count) {
        buf_printf(out, COMMANDS_HEADING "%s%s", newline, newline);
        LIST_EACH (const char *, command, report->commands)
            buf_printf(out, "- %s%s", *command, newline);
    }
    if (out->length && !text_ends_with(out->data, "\n"))
        buf_puts(out, newline);
    if (out->length && !text_ends_with(out->data, "\n\n") && !text_ends_with(out->data, "\n\r\n"))
        buf_puts(out, newline);
    buf_printf(out, LESSONS_HEADING "%s", newline);
}

static void plan_text(const struct advice_report *report, const struct numbers *chosen,
                      struct instructions_change *change)
{
    const char *text = buf_text(&change->before), *first_end = strchr(text, '\n');
    const char *newline = first_end && first_end > text && first_end[-1] == '\r' ? "\r\n" : "\n";
    size_t list_end = end_of_lessons(text);
    change->start = list_end ? list_end : change->before.length;
    buf_add(&change->after, text, change->start);
    if (!list_end)
        add_opening(&change->after, report, newline, change->creates);
    LIST_EACH (const struct advice, advice, report->items) {
        if (!holds_number(chosen, advice->number) || has_item(text, advice->title))
            continue;
        buf_printf(&change->after, "%s- %s", newline, advice->title);
        change->proposals++;
    }
    buf_puts(&change->after, list_end ? "" : newline);
    if (!change->proposals)
        buf_truncate(&change->after, change->start);
    change->added = change->after.length - change->start;
    buf_puts(&change->after, text + change->start);
}

static bool plan_file(const struct advice_report *report, const struct numbers *chosen, const char *path,
                      struct instructions_change *out, struct error *err)
{
    if (!out->creates && !file_read(path, INSTRUCTIONS_LIMIT, &out->before, err))
        return false;
    if (strlen(buf_text(&out->before)) != out->before.length || !text_is_valid(out->before.data, out->before.length))
        return error_set(err, ERROR_FAILED, "cannot add to %s: it is not UTF-8 text", path);
    plan_text(report, chosen, out);
    return true;
}

bool instructions_plan(const struct advice_report *report, const struct numbers *chosen,
                       struct instructions_change *out, struct error *err)
{
    *out = (struct instructions_change){0};
    char *path = check_choice(report, chosen, err) ? resolve(report, &out->creates, err) : NULL;
    bool ok = path && plan_file(report, chosen, path, out, err);
    free(path);
    return ok;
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

bool instructions_write(const struct advice_report *report, const struct numbers *chosen,
                        struct instructions_change *out, struct error *err)
{
    *out = (struct instructions_change){0};
    if (!check_choice(report, chosen, err))
        return false;
    int folder = open(report->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return error_from_errno(err, "open", report->root);
    /* Where the file system has no such locks, the write is still atomic. */
    bool is_busy = flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_busy)
        error_set(err, ERROR_BUSY, "another daybook is writing to %s; try again", report->file);
    char *path = is_busy ? NULL : resolve(report, &out->creates, err);
    bool ok = path && plan_file(report, chosen, path, out, err) && (!out->proposals || save(path, out, err));
    free(path);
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
}
