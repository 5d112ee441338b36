/* The terminal: taking it over, giving it back, and reading from it. For the input thread only. */
#pragma once

#include "ui/terminal/keys.h"
#include "ui/text/theme.h"

bool terminal_start(const struct theme *theme, struct error *err);
void terminal_stop(void);
/* Around another program that uses the terminal. */
void terminal_leave(void);
void terminal_return(void);
void terminal_suspend(void);

/* Sleeps until there is input, a resize or a wake, or for `timeout_ms` unless that is -1. False when it is time to go:
 * the terminal hung up, or a signal asked. */
bool terminal_wait(int timeout_ms);
/* Ends that sleep. Any thread may call it. */
void terminal_wake(void);
/* False if there is no more input for now. */
bool terminal_read(struct press *out);

/* Asks the terminal to put text on the clipboard, by OSC 52. That works over ssh too, but many terminals ignore it,
 * and none answers. */
void terminal_copy(const char *text);
void terminal_ring(void);
/* With NULL, and when daybook leaves the terminal, the window gets its own title back. */
void terminal_set_title(const char *title);
