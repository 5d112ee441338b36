/* The input is a byte for the width, a text, and then a search to highlight in it. */
#include "tests/fuzz/harness.h"

#include "store/util/text.h"
#include "ui/text/prose.h"
#include "ui/views/session/transcript.h"

#include <string.h>

enum {
    WIDEST = 100,
    NARROWEST_KEPT = 8 /* below it, a margin and one wide character may stick out, and the pane cuts them */
};

static void check_line(const struct line *line)
{
    const char *text = buf_text(&line->text);
    check_safe_for_terminal(text, line->text.length);
    assert_null(strpbrk(text, "\n\t"));
    assert_int_equal(line->cells, text_width(text, line->text.length));
    size_t passed = 0;
    LIST_EACH (const struct stretch, stretch, line->stretches) {
        assert_true(passed <= stretch->end && text_floor(text, stretch->end) == stretch->end);
        passed = stretch->end;
    }
    assert_int_equal(passed, line->text.length);
}

static void check_rows(struct rows *rows, int width)
{
    LIST_EACH (const struct row, row, *rows) {
        check_line(&row->line);
        if (width >= NARROWEST_KEPT && row->line.cells > width)
            fail_msg("%d cells in a width of %d: %s", row->line.cells, width, row->line.text.data);
    }
    rows_release(rows);
}

static void check_cutting(const char *text, const struct pattern *pattern, int width)
{
    struct line whole = {0}, column = {0}, window = {0};
    line_add(&whole, ROLE_TEXT, text);
    line_highlight(&whole, pattern);
    line_add_column(&column, ROLE_TEXT, text, width);
    line_add_window(&window, &whole, width / 2, width);
    line_clip(&whole, width);
    assert_int_equal(column.cells, width);
    struct line *lines[] = {&whole, &column, &window};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        check_line(lines[i]);
        assert_in_range(lines[i]->cells, 0, width);
        line_release(lines[i]);
    }
}

/* The text stands for everything in a turn, which is laid out folded and unfolded. */
static void check_transcript(const char *text, const struct pattern *pattern, int width)
{
    struct history history = {.session = {.id = "a", .source = "codex", .agent_name = text}};
    struct buf valid = {0};
    text_add_valid(&valid, text, strlen(text));
    text = arena_take(&history.arena, &valid);
    int64_t middle = (int64_t)text_floor(text, strlen(text) / 2);
    LIST_ADD(history.turns, (struct turn){.prompt = text, .reply = text, .outcome = TURN_FAILED, .error = text});
    LIST_ADD(history.calls, (struct call){.name = text,
                                          .kind = width % (CALL_SKILL + 1),
                                          .subject = text,
                                          .status = CALL_FAILED,
                                          .output = text,
                                          .reply_offset = middle});
    LIST_ADD(history.touches, (struct touch){.path = text, .kind = TOUCH_EDIT, .diff = text});
    LIST_ADD(history.thoughts, (struct thought){.text = text});
    struct folds folds = {0};
    if (width % 2)
        folds_toggle(&folds, transcript_fold_key(PIECE_HEADING, 0));
    struct rows rows = {0};
    transcript_lay_out(&(struct transcript){.history = &history,
                                            .end = 1,
                                            .width = width,
                                            .folds = &folds,
                                            .pattern = pattern,
                                            .arena = &history.arena,
                                            .rows = &rows});
    check_rows(&rows, 0);
    folds_release(&folds);
    history_release(&history);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    fuzz_lasting_home();
    int width = data[0] % WIDEST + 1;
    struct bytes rest = {(const char *)data + 1, size - 1};
    char *text = fuzz_next_text(&rest), *typed = fuzz_next_text(&rest);
    struct pattern pattern = {0};
    pattern_parse(typed, 0, &pattern, NULL);
    struct arena arena = {0};
    struct rows rows = {0};
    prose_add_markdown(&rows, text, strlen(text),
                       &(struct prose_options){.width = width, .indent = 2, .pattern = &pattern, .arena = &arena});
    rows_add_text(&rows, ROLE_TEXT, text, 2, width);
    check_rows(&rows, width);
    check_cutting(text, &pattern, width);
    check_transcript(text, &pattern, width);
    arena_release(&arena);
    pattern_release(&pattern);
    free(typed);
    free(text);
    return 0;
}
