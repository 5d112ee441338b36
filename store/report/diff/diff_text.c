/* A session's diff in words, and as a unified diff. */
#include "store/report/diff/session_diff.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_PROMPT = 80,
    MOST_TURNS_NAMED = 4,
};

bool file_diff_is_complete(const struct file_diff *file)
{
    return !file->by_shell && !file->by_commit && !file->unrecorded_edits;
}

void file_diff_add_remark(struct buf *out, const struct file_diff *file)
{
    struct buf remark = {0};
    bool has_lines = file->added != UNKNOWN;
    if (file->fate == FATE_TEMPORARY)
        buf_puts(&remark, "created and deleted");
    else if (has_lines && !file->patches.count && file_diff_is_complete(file))
        buf_puts(&remark, "no net change");
    if (file->patches.count > 1) {
        buf_join(&remark, "; ", "in ");
        buf_printf(&remark, "%zu steps", file->patches.count);
    }
    if (file->by_shell)
        buf_join(&remark, "; ", has_lines ? "also through the shell (inferred)" : "through the shell (inferred)");
    if (file->by_commit)
        buf_join(&remark, "; ", "in its commit (inferred)");
    if (file->unrecorded_edits) {
        buf_join(&remark, "; ", number_of(file->unrecorded_edits, "edit").text);
        buf_puts(&remark, " with no lines in the log");
    }
    buf_puts(out, remark.data);
    buf_release(&remark);
}

void session_diff_add_summary(struct buf *out, const struct session_diff *diff)
{
    int64_t incomplete = 0, counted = 0;
    LIST_EACH (const struct file_diff, file, diff->files) {
        incomplete += !file_diff_is_complete(file);
        counted += file->added != UNKNOWN;
    }
    buf_printf(out, "%s changed", number_of((int64_t)diff->files.count, "file").text);
    if (!counted) {
        buf_puts(out, ", lines not known");
        return;
    }
    buf_printf(out, ", %s added, %s removed", number_of(diff->added, "line").text, number_grouped(diff->removed).text);
    if (incomplete)
        buf_printf(out, ", and lines not known in %s", number_of(incomplete, "file").text);
}

static const char *prompt_of(const struct session_diff *diff, int index)
{
    const struct history *outline = &diff->outline;
    if ((size_t)index < outline->turns.count && outline->turns.items[index].index == index)
        return outline->turns.items[index].prompt;
    LIST_EACH (const struct turn, turn, outline->turns)
        if (turn->index == index)
            return turn->prompt;
    return NULL;
}

int hunk_add_origin(struct buf *out, const struct session_diff *diff, const struct patch *patch,
                    const struct hunk *hunk)
{
    struct numbers turns = {0};
    patch_hunk_turns(patch, hunk, &turns);
    if (!turns.count)
        return NO_TURN;
    int last = (int)*LIST_LAST(turns);
    buf_puts(out, turns.count == 1 ? "turn " : "turns ");
    for (size_t i = 0; i + 1 < MIN(turns.count, MOST_TURNS_NAMED); i++)
        buf_printf(out, "%" PRId64 ", ", turns.items[i] + 1);
    buf_printf(out, "%s%d", turns.count > MOST_TURNS_NAMED ? ELLIPSIS " " : "", last + 1);
    if (!text_is_blank(prompt_of(diff, last))) {
        buf_puts(out, ": ");
        text_add_line(out, prompt_of(diff, last), LONGEST_PROMPT);
    }
    LIST_RELEASE(turns);
    return last;
}

static void take_into_buf(void *context, enum diff_line_kind kind, const char *line)
{
    (void)kind;
    buf_puts(context, line);
}

struct diff_sink diff_sink_into(struct buf *out)
{
    return (struct diff_sink){take_into_buf, out};
}

/* Sends the line and empties it. A line break inside would let history pass for a line of the diff. */
static void send_line(struct diff_sink sink, enum diff_line_kind kind, struct buf *line)
{
    struct buf clean = {0}, single = {0};
    text_add_clean(&clean, line->data, line->length);
    for (const char *rest = buf_text(&clean); *rest;) {
        size_t length = strcspn(rest, "\n");
        buf_add(&single, rest, length);
        buf_puts(&single, rest[length] ? "␤" : "");
        rest += length + (rest[length] != '\0');
    }
    buf_putc(&single, '\n');
    sink.take(sink.context, kind, single.data);
    buf_release(&clean);
    buf_release(&single);
    buf_release(line);
}

/* Readers of diffs need a number, and 0 is one that no line has. */
static void add_range(struct buf *out, char sign, int64_t start, int64_t count)
{
    int64_t shown = start == UNKNOWN ? 0 : start - (count == 0);
    buf_printf(out, " %c%" PRId64 ",%" PRId64, sign, shown, count);
}

void hunk_write(const struct session_diff *diff, const struct patch *patch, const struct hunk *hunk,
                struct diff_sink sink)
{
    struct buf line = {0};
    buf_puts(&line, "@@");
    add_range(&line, '-', hunk->old_start, hunk->old_count);
    add_range(&line, '+', hunk->new_start, hunk->new_count);
    buf_puts(&line, hunk->old_start == UNKNOWN ? " @@ (no line numbers) " : " @@ ");
    if (hunk_add_origin(&line, diff, patch, hunk) == NO_TURN)
        buf_truncate(&line, line.length - 1);
    send_line(sink, DIFF_HUNK_HEADING, &line);

    for (size_t i = hunk->first; i < hunk->end; i++) {
        const struct patch_line *each = &patch->lines.items[i];
        enum diff_line_kind kind = each->sign == '+' ? DIFF_ADDED : DIFF_REMOVED;
        buf_printf(&line, "%c%s", each->sign, each->text);
        send_line(sink, each->sign == ' ' ? DIFF_CONTEXT : kind, &line);
    }
}

/* As git spells it: with slashes, and quoted if it holds a quote, a backslash or a control character. */
static void add_name(struct buf *out, const char *side, const struct file_diff *file)
{
    struct buf name = {0};
    bool quoted = false;
    for (const unsigned char *at = (const unsigned char *)file->name; *at; at++) {
        if (*at == '\\' && path_is_windows(file->path)) {
            buf_putc(&name, '/');
        } else if (*at < ' ' || *at == '"' || *at == '\\') {
            buf_printf(&name, "\\%03o", *at);
            quoted = true;
        } else {
            buf_putc(&name, (char)*at);
        }
    }
    buf_printf(out, quoted ? "\"%s%s\"" : "%s%s", side, buf_text(&name));
    buf_release(&name);
}

static void write_side(const char *mark, const char *side, const struct file_diff *file, struct diff_sink sink)
{
    struct buf line = {0};
    buf_puts(&line, mark);
    if (side)
        add_name(&line, side, file);
    else
        buf_puts(&line, "/dev/null");
    /* Without the tab, patch would end the name at its first space. */
    if (side && strchr(file->name, ' '))
        buf_putc(&line, '\t');
    send_line(sink, DIFF_FILE_HEADING, &line);
}

void file_diff_write(const struct session_diff *diff, const struct file_diff *file, struct diff_sink sink)
{
    LIST_EACH (const struct patch, patch, file->patches) {
        struct buf line = {0};
        buf_puts(&line, "diff --git ");
        add_name(&line, "a/", file);
        buf_putc(&line, ' ');
        add_name(&line, "b/", file);
        send_line(sink, DIFF_FILE_HEADING, &line);
        /* git needs this line to take /dev/null for no file. No log has the real mode. */
        if (patch->creates || patch->deletes) {
            buf_printf(&line, "%s file mode 100644", patch->creates ? "new" : "deleted");
            send_line(sink, DIFF_FILE_HEADING, &line);
        }
        write_side("--- ", patch->creates ? NULL : "a/", file, sink);
        write_side("+++ ", patch->deletes ? NULL : "b/", file, sink);
        LIST_EACH (const struct hunk, hunk, patch->hunks)
            hunk_write(diff, patch, hunk, sink);
    }
}

/* Remarks go first, where readers of diffs expect a commit's message and pass over it. */
void session_diff_write(const struct session_diff *diff, struct diff_sink sink)
{
    LIST_EACH (const struct file_diff, file, diff->files) {
        struct buf line = {0};
        buf_printf(&line, "# %s: ", file->name);
        size_t bare = line.length;
        if (!file->patches.count && (file->fate == FATE_CREATED || file->fate == FATE_DELETED))
            buf_printf(&line, "%s, ", FILE_FATE_NAMES[file->fate]);
        file_diff_add_remark(&line, file);
        if (file->by_shell || file->by_commit)
            buf_puts(&line, ", lines not known");
        if (line.length > bare)
            send_line(sink, DIFF_REMARK, &line);
        buf_release(&line);
    }
    LIST_EACH (const struct file_diff, file, diff->files)
        file_diff_write(diff, file, sink);
}
