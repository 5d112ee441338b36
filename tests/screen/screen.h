/* Drives the real binary on a pseudo-terminal: keys in, text out. It waits for text, never for time.
 * Use SCREEN_TEST, which is HOME_TEST and also quits the browser, failing unless it ends cleanly. */
#pragma once

#include "tests/support/support.h"

#define SCREEN_TEST(test) cmocka_unit_test_setup_teardown(test, home_setup, screen_teardown)
int screen_teardown(void **state);

/* Starts `daybook ARGS…` in the working folder, with TERM=xterm-256color unless the test has set another. */
void screen_start_with(int columns, int rows, const char *const args[]);
/* Leaves the indexing to the browser, which shows the sessions as they come. */
#define screen_start_cold(columns, rows) screen_start_with(columns, rows, (const char *const[]){NULL})
#define screen_start(columns, rows) (refresh(), screen_start_cold(columns, rows))
/* Any other program, such as a shell. It does not wait for a frame. */
void screen_run(int columns, int rows, const char *const argv[]);
/* Text, with keys by their names in angle brackets: "/retry<Enter><Ctrl-D><Esc>". "<lt>" is a "<". */
void screen_keys(const char *keys);
void screen_send(const char *bytes);
void screen_paste(const char *text);
/* Clicks the first place that shows the text, once one does. */
void screen_click(const char *text);
void screen_wheel(int x, int y, bool down);
void screen_resize(int columns, int rows);
void screen_signal(int number);
void screen_hang_up(void);

/* The last whole frame, a line for each row, without trailing spaces. Panes are filled by jobs of their own, so what
 * was waited for in one says nothing of another: wait for that too. */
const char *screen_text(void);
/* These wait until it is so. A failure prints the screen. */
void screen_expect(const char *text, bool wanted, const char *file, int line);
#define screen_wait(text) screen_expect(text, true, __FILE__, __LINE__)
#define screen_wait_gone(text) screen_expect(text, false, __FILE__, __LINE__)
/* Waits until this is all of the screen. In a row, one "**" stands for any text. A failure prints both screens. */
void screen_expect_whole(const char *text, const char *file, int line);
#define screen_wait_whole(text) screen_expect_whole(text, __FILE__, __LINE__)
/* Waits until the bar of the selection shows the text. */
void screen_expect_selected(const char *text, const char *file, int line);
#define screen_wait_selected(text) screen_expect_selected(text, __FILE__, __LINE__)
/* Waits until both show, the first sooner in reading order. */
void screen_expect_order(const char *first, const char *second, const char *file, int line);
#define screen_wait_order(first, second) screen_expect_order(first, second, __FILE__, __LINE__)
/* Waits for a frame that was not there when keys were last sent. */
void screen_wait_frame(void);
/* The row that shows the text, once one does. */
const char *screen_row(const char *text);

enum {
    SELECTED_BACKGROUND = 116,
    MATCH_BACKGROUND = 222
};

struct screen_look {
    int foreground, background; /* palette numbers, or -1 */
    bool bold, reverse;
};

/* Of the first cell of the text, once it shows. */
struct screen_look screen_look_of(const char *text);
/* Waits for the next copy, and gives its text. */
const char *screen_clipboard(void);
/* Every byte that the program has written. */
const char *screen_output(void);

/* Waits for the program to end, and gives its exit code, or 128 + the signal. */
int screen_wait_exit(void);
/* Fails unless the terminal is as a shell left it: main screen, cursor, echo and lines, no mouse or paste mode. */
void assert_terminal_restored(void);
