#include "src/marking.h"

#include "src/output/output.h"
#include "store/util/file.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <unistd.h>

enum {
    NOTE_LIMIT = 1024 * 1024
};

static bool add_note(struct invocation *invocation, const struct session *session, struct error *err)
{
    struct buf given = {0};
    const char *text = invocation_text(invocation, 1);
    bool ok = true;
    if (text_equal(text, "-"))
        ok = file_read_all(STDIN_FILENO, "the note", NOTE_LIMIT, &given, err);
    else
        buf_puts(&given, text);
    struct buf note = {0};
    text_add_valid(&note, given.data, given.length); /* a NUL would end it early */
    struct mark_changes changes = {0};
    ok = ok && marks_add(&changes, session->id, MARK_NOTE, note.data, err) &&
         mark_changes_commit(&changes, invocation, err);
    mark_changes_release(&changes);
    buf_release(&note);
    buf_release(&given);
    return ok;
}

static bool remove_note(struct invocation *invocation, const struct session *session, struct error *err)
{
    struct strings notes = {0};
    int64_t number = 1;
    bool ok = session_marks(invocation, session, MARK_NOTE, &notes, err);
    bool chosen =
        invocation->operands.count > 1 ? text_to_int(invocation_text(invocation, 1), &number) : notes.count == 1;
    const char *note = chosen && number >= 1 && (size_t)number <= notes.count ? notes.items[number - 1] : NULL;
    if (ok && !note)
        ok = error_set(err, ERROR_USAGE, "that session has %s; give the number of the one to remove",
                       number_of((int64_t)notes.count, "note").text);
    LIST_RELEASE(notes);
    if (!ok)
        return false;
    struct mark_changes changes = {0};
    ok = marks_remove(&changes, session->id, MARK_NOTE, note, err) && mark_changes_commit(&changes, invocation, err);
    mark_changes_release(&changes);
    return ok;
}

static bool print_notes(struct invocation *invocation, const struct session *session, struct error *err)
{
    struct strings notes = {0};
    bool ok = session_marks(invocation, session, MARK_NOTE, &notes, err);
    if (ok)
        print_session_change(invocation, notes.count ? "Notes on" : "No notes on", session);
    for (size_t i = 0; i < notes.count; i++) {
        const char *rest = notes.items[i], *line;
        print_styled(STYLE_MUTED, "%3zu  ", i + 1);
        for (size_t length; text_next_line(&rest, &line, &length);)
            print_styled(STYLE_PLAIN, "%s%.*s\n", line == notes.items[i] ? "" : "     ", (int)length, line);
    }
    LIST_RELEASE(notes);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct session session;
    bool ok = operand_session(invocation, 0, &session, err);
    if (ok && invocation_option(invocation, "remove"))
        ok = remove_note(invocation, &session, err);
    else if (ok && invocation->operands.count > 1)
        ok = add_note(invocation, &session, err);
    return ok && print_notes(invocation, &session, err);
}

const struct command note_command = {
    .name = "note",
    .operands = "ID [TEXT…]",
    .summary = "Add a note to a session, or show its notes",
    .details = "A TEXT of - is read from standard input. Searches look in notes too.",
    .options =
        (const struct option_info[]){{"remove", NULL, "Remove the note whose number is given in place of TEXT"}, {0}},
    .flags = READS_HISTORY,
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
