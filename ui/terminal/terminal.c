#include "ui/terminal/terminal.h"

#include "store/util/file.h"
#include "store/util/process.h"
#include "store/util/text.h"
#include "ui/terminal/canvas.h"
#include "ui/terminal/sequence.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <termcap.h>
#include <termios.h>
#include <unistd.h>

#define SHOW_CURSOR "\033[?25h"
#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"
#define SAVE_TITLE "\033[22;2t"
/* The empty title is for terminals that cannot save one. */
#define RESTORE_TITLE "\033]2;\a\033[23;2t"
/* Ends a frame, the mouse, paste mode, application keys, attributes and the alternate screen, and shows the cursor. */
#define RESET_ALL "\033[?2026l\033[?1006;1000l" PASTE_OFF "\033[?1l\033>\033[m\033[?1049l" SHOW_CURSOR

enum {
    KEY_PASTE_START = KEY_MAX + 1000,
    KEY_PASTE_END,
    ESCAPE_DELAY_MS = 25,
    LONGEST_SEQUENCE = 64 * 1024,
    PASTE_PAUSE_MS = 500,
};

/* Apple's ncurses knows four buttons, and reports a fifth, the wheel going down, as a movement. */
#ifdef BUTTON5_PRESSED
#define BUTTON_COUNT 5
#define WHEEL_DOWN BUTTON5_PRESSED
#else
#define BUTTON_COUNT 4
#define WHEEL_DOWN REPORT_MOUSE_POSITION
#endif

/* Made by the build: xterm-256color in the form that ncurses takes in $TERMINFO, or "". */
extern const char BUILT_IN_TERMINFO[];

static const int NOTED_SIGNALS[] = {SIGWINCH, SIGTSTP, SIGHUP, SIGTERM, SIGINT};
static const int FATAL_SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGQUIT};

static SCREEN *screen;
static struct termios shell_mode;
static struct sigaction before_crash[COUNT_OF(FATAL_SIGNALS)];
static int wake_pipe[2] = {-1, -1};
static atomic_bool on_screen, resized, asked_to_stop, asked_to_end;
static struct buf pasted;
static bool pasting;
static char *window_title; /* NULL while it is the window's own */
static int64_t last_pasted_us;
static MEVENT mouse_events[16];
static size_t mouse_event_count;

static void send_text(const char *text)
{
    file_write_all(STDOUT_FILENO, text, strlen(text));
}

void terminal_wake(void)
{
    /* A full pipe has a wake in it already. */
    ssize_t ignored = write(wake_pipe[1], "", 1);
    (void)ignored;
}

static void note_signal(int number)
{
    atomic_store(number == SIGWINCH ? &resized : number == SIGTSTP ? &asked_to_stop : &asked_to_end, true);
    terminal_wake();
}

/* Safe in a signal handler, unlike endwin. */
static void rescue(void)
{
    if (!atomic_exchange(&on_screen, false))
        return;
    ssize_t ignored = write(STDOUT_FILENO, RESET_ALL, sizeof RESET_ALL - 1);
    (void)ignored;
    tcsetattr(STDIN_FILENO, TCSANOW, &shell_mode);
}

static void on_crash(int number)
{
    rescue();
    for (size_t i = 0; i < COUNT_OF(FATAL_SIGNALS); i++)
        sigaction(FATAL_SIGNALS[i], &before_crash[i], NULL);
    raise(number);
}

static void handle_signal(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

static void catch_signals(void)
{
    static char spare_stack[256 * 1024];
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction crash = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(FATAL_SIGNALS); i++)
        sigaction(FATAL_SIGNALS[i], &crash, &before_crash[i]);
    for (size_t i = 0; i < COUNT_OF(NOTED_SIGNALS); i++)
        handle_signal(NOTED_SIGNALS[i], note_signal);
    atexit(rescue);
}

static SCREEN *screen_of_type(const char *name)
{
    return tgetent(NULL, name) == 1 ? newterm(name, stdout, stdin) : NULL; /* a newterm that fails leaks */
}

/* For a machine with no terminfo at all. The programs that we start do not inherit it. */
static SCREEN *built_in_screen(void)
{
    char *before = xstrdup(getenv("TERMINFO"));
    setenv("TERMINFO", BUILT_IN_TERMINFO, 1);
    SCREEN *made = screen_of_type("xterm-256color");
    if (before)
        setenv("TERMINFO", before, 1);
    else
        unsetenv("TERMINFO");
    free(before);
    return made;
}

static bool open_screen(struct error *err)
{
    const char *name = text_or(getenv("TERM"), "xterm-256color");
    /* Exported, these would freeze the size. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    /* A terminal newer than this machine's terminfo speaks xterm's language. */
    const char *const tries[] = {name, "xterm-256color", "xterm"};
    for (size_t i = 0; i < COUNT_OF(tries) && !screen; i++)
        screen = screen_of_type(tries[i]);
    if (!screen)
        screen = built_in_screen();
    if (!screen)
        return error_set(err, ERROR_FAILED, "this machine has no terminfo entry for TERM=%s, nor for xterm", name);
    if (tigetstr("cup"))
        return true;
    terminal_stop();
    return error_set(err, ERROR_FAILED,
                     "the browser needs a terminal that can move its cursor, and TERM=%s cannot. "
                     "`daybook sessions`, `search` and `show` work anywhere",
                     name);
}

bool terminal_start(const struct theme *theme, struct error *err)
{
    if (tcgetattr(STDIN_FILENO, &shell_mode) != 0 || !process_pipe(wake_pipe))
        return error_from_errno(err, "use", "the terminal");
    for (int i = 0; i < 2; i++)
        fcntl(wake_pipe[i], F_SETFL, O_NONBLOCK);
    bool unicode = text_use_utf8();
    catch_signals();
    if (!open_screen(err))
        return false;
    atomic_store(&on_screen, true);
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    define_key("\033[200~", KEY_PASTE_START);
    define_key("\033[201~", KEY_PASTE_END);
    if (theme->mouse) {
        /* After an event that is not asked for, curses would wait for the next key. */
        mmask_t events = REPORT_MOUSE_POSITION;
        for (int button = 1; button <= BUTTON_COUNT; button++)
            events |= (mmask_t)NCURSES_MOUSE_MASK(button, NCURSES_BUTTON_PRESSED | NCURSES_BUTTON_RELEASED);
        mousemask(events, NULL);
        mouseinterval(0);
    }
    canvas_start(theme, unicode && !theme->ascii);
    send_text(PASTE_ON);
    return true;
}

void terminal_leave(void)
{
    terminal_set_title(NULL);
    endwin();
    /* Some terminals bring a hidden cursor back with the main screen. */
    if (atomic_exchange(&on_screen, false))
        send_text(PASTE_OFF SHOW_CURSOR);
    handle_signal(SIGTSTP, SIG_DFL);
}

static void follow_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    canvas_forget();
}

void terminal_return(void)
{
    handle_signal(SIGTSTP, note_signal);
    atomic_store(&on_screen, true);
    refresh();
    send_text(PASTE_ON);
    follow_size();
}

void terminal_suspend(void)
{
    terminal_leave();
    kill(0, SIGTSTP);
    terminal_return();
}

void terminal_stop(void)
{
    terminal_leave();
    delscreen(screen);
    screen = NULL;
    buf_release(&pasted);
}

/* Not with poll, which on macOS refuses /dev/tty. False if the terminal is gone. */
static bool wait_for_input(int timeout_ms)
{
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(STDIN_FILENO, &readable);
    FD_SET(wake_pipe[0], &readable);
    struct timeval limit = {.tv_sec = timeout_ms / 1000, .tv_usec = timeout_ms % 1000 * 1000};
    if (select(wake_pipe[0] + 1, &readable, NULL, NULL, timeout_ms < 0 ? NULL : &limit) < 0)
        return errno == EINTR;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    poll(&input, 1, 0);
    return !(input.revents & (POLLHUP | POLLERR));
}

bool terminal_wait(int timeout_ms)
{
    bool is_there = wait_for_input(timeout_ms);
    char wakes[256];
    while (read(wake_pipe[0], wakes, sizeof wakes) > 0) {
    }
    if (atomic_exchange(&asked_to_stop, false))
        terminal_suspend();
    if (atomic_exchange(&resized, false))
        follow_size();
    return !atomic_load(&asked_to_end) && is_there;
}

/* Curses reports events that arrive together as one key, and hands them over newest first. */
static void collect_mouse_events(void)
{
    while (mouse_event_count < COUNT_OF(mouse_events) && getmouse(&mouse_events[mouse_event_count]) == OK)
        mouse_event_count++;
}

static int32_t next_mouse_event(struct press *out)
{
    MEVENT event = mouse_events[--mouse_event_count];
    out->x = event.x;
    out->y = event.y;
    if (event.bstate & BUTTON1_PRESSED)
        return PRESS_CLICK;
    if (event.bstate & BUTTON4_PRESSED)
        return PRESS_WHEEL_UP;
    return event.bstate & WHEEL_DOWN ? PRESS_WHEEL_DOWN : 0;
}

/* Curses gives a number to each key in terminfo, such as Ctrl-Left, but not the same one on every terminal. */
static int32_t key_of_code(int code, const char *prefix)
{
    char *bytes = keybound(code, 0);
    char *sequence = xformat("%s%s", prefix, text_or(text_after(bytes, "\033"), ""));
    int32_t key = sequence_key(sequence);
    free(sequence);
    free(bytes);
    return key;
}

static int32_t translate_function_key(int code, struct press *out)
{
    static const int32_t PAIRS[][2] = {
        {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},       {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},   {KEY_HOME, PRESS_HOME},       {KEY_END, PRESS_END},
        {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN}, {KEY_DC, PRESS_DELETE},
        {KEY_BTAB, PRESS_BACK_TAB}, {KEY_ENTER, PRESS_ENTER},     {KEY_BACKSPACE, PRESS_BACKSPACE},
    };
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        if (PAIRS[i][0] == code)
            return PAIRS[i][1];
    if (code >= KEY_F(1) && code <= KEY_F(12))
        return PRESS_F1 + code - KEY_F(1);
    if (code == KEY_PASTE_START) {
        buf_truncate(&pasted, 0);
        pasting = true;
    } else if (code == KEY_PASTE_END && pasting) {
        pasting = false;
        out->text = buf_text(&pasted);
        return PRESS_PASTE;
    } else if (code == KEY_MOUSE) {
        collect_mouse_events();
    } else {
        return key_of_code(code, "");
    }
    return 0;
}

/* Takes the rest of a sequence, which a slow line may deliver in parts. */
static int32_t finish_sequence(struct buf *sequence)
{
    timeout(ESCAPE_DELAY_MS);
    for (wint_t code; !sequence_is_complete(buf_text(sequence)) && sequence->length < LONGEST_SEQUENCE;) {
        int kind = get_wch(&code);
        if (kind == KEY_CODE_YES)
            ungetch((int)code);
        if (kind != OK)
            break;
        text_add_character(sequence, (int32_t)code);
    }
    nodelay(stdscr, TRUE);
    int32_t key = sequence_key(buf_text(sequence));
    buf_release(sequence);
    return key;
}

/* Curses has waited for more and found no key of its own. An Esc that is alone is the Esc key. */
static int32_t read_after_escape(void)
{
    wint_t code;
    int kind = get_wch(&code);
    if (kind == ERR)
        return PRESS_ESCAPE;
    if (kind == KEY_CODE_YES && code == KEY_BACKSPACE)
        return PRESS_ERASE_WORD_LEFT;
    if (kind == KEY_CODE_YES && code != KEY_MOUSE && code != KEY_PASTE_START && code != KEY_RESIZE)
        return key_of_code((int)code, "\033");
    if (kind == KEY_CODE_YES) {
        ungetch((int)code);
        return PRESS_ESCAPE;
    }
    struct buf sequence = {0};
    if (code == PRESS_ESCAPE) {
        /* Alt with another sequence, or else the key pressed twice. */
        wint_t third = 0;
        kind = get_wch(&third);
        if (kind != OK || (third != '[' && third != 'O')) {
            if (kind == OK)
                unget_wch((wchar_t)third);
            if (kind == KEY_CODE_YES)
                ungetch((int)third);
            ungetch(PRESS_ESCAPE);
            return PRESS_ESCAPE;
        }
        buf_putc(&sequence, PRESS_ESCAPE);
        code = third;
    }
    text_add_character(&sequence, (int32_t)code);
    return finish_sequence(&sequence);
}

bool terminal_read(struct press *out)
{
    *out = (struct press){0};
    /* A paste whose end never comes must not swallow the keyboard. */
    pasting = pasting && time_monotonic_us() - last_pasted_us < PASTE_PAUSE_MS * 1000;
    while (!out->key) {
        if (mouse_event_count) {
            out->key = next_mouse_event(out);
            continue;
        }
        wint_t code;
        int kind = get_wch(&code);
        if (kind == ERR)
            return false;
        if (kind == KEY_CODE_YES)
            out->key = translate_function_key((int)code, out);
        else if (pasting)
            text_add_character(&pasted, code ? (int32_t)code : ' ');
        else if (code == PRESS_ESCAPE)
            out->key = read_after_escape();
        else
            out->key = code == '\n' ? PRESS_ENTER : code == '\b' ? PRESS_BACKSPACE : (int32_t)code;
        if (pasting)
            last_pasted_us = time_monotonic_us();
    }
    return true;
}

void terminal_copy(const char *text)
{
    struct buf out = {0};
    buf_puts(&out, "\033]52;c;");
    text_add_base64(&out, text, BASE64_PADDED);
    buf_putc(&out, '\a');
    send_text(buf_text(&out));
    buf_release(&out);
}

void terminal_ring(void)
{
    send_text("\a");
}

void terminal_set_title(const char *title)
{
    /* The Linux console would print the sequences. */
    if (text_equal(title, window_title) || text_equal(getenv("TERM"), "linux"))
        return;
    char *sequence = title ? xformat("%s\033]2;%s\a", window_title ? "" : SAVE_TITLE, title) : xstrdup(RESTORE_TITLE);
    send_text(sequence);
    free(sequence);
    xreplace(&window_title, title);
}
