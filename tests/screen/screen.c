#include "tests/screen/screen.h"

#include "store/util/process.h"
#include "store/util/text.h"
#include "ui/terminal/keys.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#include <vterm.h>
#if defined(__APPLE__)
#include <util.h>
#else
#include <pty.h>
#endif

#define BEGIN_FRAME "\033[?2026h"
#define END_FRAME "\033[?2026l"
#define COPY "\033]52;c;"

enum {
    PATIENCE_S = 30,
    POLL_MS = 20,
};

static struct {
    pid_t pid; /* 0 once it has ended */
    int master, status;
    int columns, rows;
    VTerm *vterm;
    VTermScreen *screen;
    struct buf output, text;
    size_t shown, copied; /* bytes of the output that the terminal has had, and that were searched for copies */
    size_t before_keys;
    int64_t deadline_us;
    bool alternate, cursor_hidden, mouse;
} session;

static int note_property(VTermProp property, VTermValue *value, void *context)
{
    (void)context;
    if (property == VTERM_PROP_ALTSCREEN)
        session.alternate = value->boolean;
    else if (property == VTERM_PROP_CURSORVISIBLE)
        session.cursor_hidden = !value->boolean;
    else if (property == VTERM_PROP_MOUSE)
        session.mouse = value->number != VTERM_PROP_MOUSE_NONE;
    return 1;
}

static void release_session(void)
{
    if (session.pid) {
        kill(session.pid, SIGKILL);
        waitpid(session.pid, NULL, 0);
    }
    if (session.vterm) {
        vterm_free(session.vterm);
        close(session.master);
    }
    buf_release(&session.output);
    buf_release(&session.text);
    memset(&session, 0, sizeof session);
}

void screen_run(int columns, int rows, const char *const argv[])
{
    static const VTermScreenCallbacks CALLBACKS = {.settermprop = note_property};
    release_session();
    text_use_utf8();
    setenv("TERM", "xterm-256color", 0);
    struct winsize size = {.ws_row = (unsigned short)rows, .ws_col = (unsigned short)columns};
    session.pid = forkpty(&session.master, NULL, NULL, &size);
    assert_true(session.pid >= 0);
    if (!session.pid) {
        execvp(argv[0], (char *const *)argv);
        _exit(127);
    }
    fcntl(session.master, F_SETFL, O_NONBLOCK);
    fcntl(session.master, F_SETFD, FD_CLOEXEC);
    session.columns = columns;
    session.rows = rows;
    session.vterm = vterm_new(rows, columns);
    vterm_set_utf8(session.vterm, 1);
    session.screen = vterm_obtain_screen(session.vterm);
    vterm_screen_set_callbacks(session.screen, &CALLBACKS, NULL);
    vterm_screen_enable_altscreen(session.screen, 1);
    vterm_screen_reset(session.screen, 1);
}

/* Like a terminal that knows the marks, it shows no part of a frame until all has come. */
static void show_whole_frames(void)
{
    const char *start = buf_text(&session.output) + session.shown, *end = start + strlen(start);
    for (const char *at = start; (at = strstr(at, BEGIN_FRAME)); at++)
        if (!strstr(at, END_FRAME)) {
            end = at;
            break;
        }
    vterm_input_write(session.vterm, start, (size_t)(end - start));
    session.shown += (size_t)(end - start);
}

/* Takes what the program has written, waiting a moment for some. */
static void pump(int wait_ms)
{
    char bytes[65536];
    poll(&(struct pollfd){session.master, POLLIN, 0}, 1, wait_ms);
    bool ended = session.pid && waitpid(session.pid, &session.status, WNOHANG) == session.pid;
    for (ssize_t got; (got = read(session.master, bytes, sizeof bytes)) > 0;)
        for (ssize_t i = 0; i < got; i++)
            if (bytes[i])
                buf_putc(&session.output, bytes[i]);
    show_whole_frames();
    session.pid = ended ? 0 : session.pid;
}

static void be_patient(void)
{
    session.deadline_us = time_monotonic_us() + PATIENCE_S * INT64_C(1000000);
}

static const char *sanitizer_report(void)
{
    const char *report = strstr(buf_text(&session.output), "ERROR: ");
    return report ? report : strstr(buf_text(&session.output), "runtime error:");
}

/* ThreadSanitizer puts off a signal's handler until a call that it knows, and it does not know select. A signal that
 * came just before one is handled only when another ends the sleep. */
static void pump_while_waiting(void)
{
#ifdef __SANITIZE_THREAD__
    if (session.deadline_us - time_monotonic_us() < PATIENCE_S * INT64_C(1000000) * 2 / 3)
        kill(session.pid, SIGWINCH);
#endif
    pump(POLL_MS);
}

/* One round of a wait, which fails the test when the program has gone or patience has run out. */
static void wait_more(const char *what, const char *text, const char *file, int line)
{
    if (session.pid && time_monotonic_us() < session.deadline_us) {
        pump_while_waiting();
        return;
    }
    fprintf(stderr, "%s %s \"%s\" on this screen:\n%s\n%s\n", session.pid ? "waited in vain" : "it ended before", what,
            text, screen_text(), text_or(sanitizer_report(), ""));
    _fail(file, line);
}

#define WAIT_UNTIL(condition, what, text, file, line)                                                                  \
    for (be_patient(), pump(0); !(condition);)                                                                         \
    wait_more(what, text, file, line)

void screen_wait_frame(void)
{
    WAIT_UNTIL(!session.pid || strstr(buf_text(&session.output) + session.before_keys, END_FRAME), "for", "a frame",
               __FILE__, __LINE__);
}

void screen_start_with(int columns, int rows, const char *const args[])
{
    const char *argv[16] = {process_self()};
    for (size_t i = 0; args[i] && i + 2 < COUNT_OF(argv); i++)
        argv[i + 1] = args[i];
    screen_run(columns, rows, argv);
    screen_wait_frame();
}

void screen_send(const char *bytes)
{
    be_patient();
    session.before_keys = session.output.length;
    for (size_t left = strlen(bytes); left;) {
        ssize_t sent = write(session.master, bytes, left);
        if (sent < 0)
            wait_more("to send", bytes, __FILE__, __LINE__);
        bytes += MAX(sent, 0);
        left -= (size_t)MAX(sent, 0);
    }
}

static void add_key(struct buf *out, const char *name)
{
    static const char *const SEQUENCES[] = {"OA", "OB", "OD", "OC", "OH", "OF", "[5~", "[6~", "[3~", "[Z", "OP", "OQ"};
    int32_t key = text_equal(name, "lt") ? '<' : key_parse(name);
    if (!key || key >= PRESS_UP + (int32_t)COUNT_OF(SEQUENCES))
        fail_msg("there is no key <%s>", name);
    else if (key == PRESS_ESCAPE)
        buf_puts(out, "\033[27u"); /* a bare Esc with the next key right behind it would be Alt and that key */
    else if (key >= PRESS_UP)
        buf_printf(out, "\033%s", SEQUENCES[key - PRESS_UP]);
    else
        text_add_character(out, key);
}

void screen_keys(const char *keys)
{
    struct buf bytes = {0};
    for (; *keys; keys++) {
        int length = (int)strcspn(keys, ">");
        if (*keys == '<' && keys[length]) {
            add_key(&bytes, format("%.*s", length - 1, keys + 1));
            keys += length;
        } else {
            buf_putc(&bytes, *keys);
        }
    }
    screen_send(arena_take(test_arena(), &bytes));
}

void screen_paste(const char *text)
{
    screen_send(format("\033[200~%s\033[201~", text));
}

static VTermScreenCell cell_at(int x, int y)
{
    VTermScreenCell cell = {0};
    vterm_screen_get_cell(session.screen, (VTermPos){y, x}, &cell);
    return cell;
}

static struct screen_look look_at(int x, int y)
{
    VTermScreenCell cell = cell_at(x, y);
    return (struct screen_look){
        VTERM_COLOR_IS_INDEXED(&cell.fg) && !VTERM_COLOR_IS_DEFAULT_FG(&cell.fg) ? cell.fg.indexed.idx : -1,
        VTERM_COLOR_IS_INDEXED(&cell.bg) && !VTERM_COLOR_IS_DEFAULT_BG(&cell.bg) ? cell.bg.indexed.idx : -1,
        cell.attrs.bold, cell.attrs.reverse};
}

static const char *render(bool only_selected)
{
    buf_truncate(&session.text, 0);
    for (int y = 0; y < session.rows; y++) {
        bool in_bar = false;
        for (int x = 0; x < session.columns; x += MAX(cell_at(x, y).width, 1)) {
            VTermScreenCell cell = cell_at(x, y);
            /* A highlighted match has a background of its own. */
            int background = look_at(x, y).background;
            in_bar = background == SELECTED_BACKGROUND || (in_bar && background >= 0);
            for (int i = 0; (in_bar || !only_selected) &&
                            (!i || (i < VTERM_MAX_CHARS_PER_CELL && cell.chars[i - 1] && cell.chars[i]));
                 i++)
                text_add_character(&session.text, cell.chars[i] ? (int32_t)cell.chars[i] : ' ');
        }
        while (session.text.length && session.text.data[session.text.length - 1] == ' ')
            buf_truncate(&session.text, session.text.length - 1);
        buf_putc(&session.text, '\n');
    }
    return buf_text(&session.text);
}

const char *screen_text(void)
{
    return arena_strdup(test_arena(), render(false));
}

void screen_expect(const char *text, bool wanted, const char *file, int line)
{
    WAIT_UNTIL((strstr(render(false), text) != NULL) == wanted, wanted ? "for" : "for the end of", text, file, line);
}

static bool row_is(const char *row, const char *expected)
{
    const char *any = strstr(expected, "**");
    if (!any)
        return text_equal(row, expected);
    return strncmp(row, expected, (size_t)(any - expected)) == 0 && text_ends_with(row, any + strlen("**"));
}

static bool screen_is(const char *expected)
{
    const char *shown = render(false), *row, *expected_row;
    size_t length, expected_length;
    while (text_next_line(&expected, &expected_row, &expected_length))
        if (!text_next_line(&shown, &row, &length) ||
            !row_is(format("%.*s", (int)length, row), format("%.*s", (int)expected_length, expected_row)))
            return false;
    return !*shown;
}

void screen_expect_whole(const char *text, const char *file, int line)
{
    const char *below = format("\n%s", text);
    WAIT_UNTIL(screen_is(text), "for", below, file, line);
}

void screen_expect_selected(const char *text, const char *file, int line)
{
    WAIT_UNTIL(strstr(render(true), text), "for the selection of", text, file, line);
}

static bool shows_in_order(const char *first, const char *second)
{
    const char *shown = render(false), *first_at = strstr(shown, first), *second_at = strstr(shown, second);
    return first_at && second_at && first_at < second_at;
}

void screen_expect_order(const char *first, const char *second, const char *file, int line)
{
    const char *both = format("%s\" before \"%s", first, second);
    WAIT_UNTIL(shows_in_order(first, second), "for", both, file, line);
}

/* Returns the start of its row in the rendered text. */
static const char *locate(const char *text, int *x, int *y)
{
    screen_wait(text);
    const char *row = buf_text(&session.text), *found = strstr(row, text);
    *y = 0;
    for (const char *at = row; at < found; at++)
        if (*at == '\n') {
            row = at + 1;
            ++*y;
        }
    *x = text_width(row, (size_t)(found - row));
    return row;
}

const char *screen_row(const char *text)
{
    int x, y;
    const char *row = locate(text, &x, &y);
    return arena_strndup(test_arena(), row, strcspn(row, "\n"));
}

struct screen_look screen_look_of(const char *text)
{
    int x, y;
    locate(text, &x, &y);
    return look_at(x, y);
}

void screen_click(const char *text)
{
    int x, y;
    locate(text, &x, &y);
    screen_send(format("\033[<0;%d;%dM\033[<0;%d;%dm", x + 1, y + 1, x + 1, y + 1));
}

void screen_wheel(int x, int y, bool down)
{
    screen_send(format("\033[<%d;%d;%dM", 64 + down, x + 1, y + 1));
}

void screen_resize(int columns, int rows)
{
    pump(0);
    session.columns = columns;
    session.rows = rows;
    vterm_set_size(session.vterm, rows, columns);
    ioctl(session.master, TIOCSWINSZ,
          &(struct winsize){.ws_row = (unsigned short)rows, .ws_col = (unsigned short)columns});
}

void screen_signal(int number)
{
    assert_true(session.pid > 0);
    kill(session.pid, number);
}

void screen_hang_up(void)
{
    close(session.master);
    session.master = -1;
}

const char *screen_output(void)
{
    pump(0);
    return arena_strdup(test_arena(), buf_text(&session.output));
}

static const char *next_copy(void)
{
    const char *start = strstr(buf_text(&session.output) + session.copied, COPY);
    return start && strchr(start, '\a') ? start + strlen(COPY) : NULL;
}

const char *screen_clipboard(void)
{
    WAIT_UNTIL(next_copy(), "for", "a copy", __FILE__, __LINE__);
    struct buf text = {0};
    const char *at = text_or(next_copy(), "=");
    for (unsigned bits = 0, count = 0; *at != '\a' && *at != '='; at++) {
        int value = *at == '+'   ? 62
                    : *at == '/' ? 63
                    : *at <= '9' ? *at - '0' + 52
                    : *at <= 'Z' ? *at - 'A'
                                 : *at - 'a' + 26;
        bits = (bits << 6 | (unsigned)value) & 0xffff;
        if ((count += 6) >= 8)
            buf_putc(&text, (char)(bits >> (count -= 8)));
    }
    session.copied = (size_t)(at - buf_text(&session.output));
    return arena_take(test_arena(), &text);
}

int screen_wait_exit(void)
{
    WAIT_UNTIL(!session.pid, "for", "the end", __FILE__, __LINE__);
    return WIFSIGNALED(session.status) ? 128 + WTERMSIG(session.status) : WEXITSTATUS(session.status);
}

static const char *last_of(const char *text)
{
    const char *last = NULL;
    for (const char *at = buf_text(&session.output); (at = strstr(at, text)); at++)
        last = at;
    return last;
}

void assert_terminal_restored(void)
{
    struct termios mode;
    assert_int_equal(tcgetattr(session.master, &mode), 0);
    assert_true((mode.c_lflag & ECHO) && (mode.c_lflag & ICANON) && (mode.c_lflag & ISIG));
    assert_false(session.alternate);
    assert_false(session.cursor_hidden);
    assert_false(session.mouse);
    const char *paste_on = last_of("\033[?2004h");
    assert_true(!paste_on || strstr(paste_on, "\033[?2004l"));
}

int screen_teardown(void **state)
{
    bool clean = true;
    if (session.pid) {
        kill(session.pid, SIGTERM);
        for (be_patient(); session.pid && time_monotonic_us() < session.deadline_us;)
            pump_while_waiting();
        clean = !session.pid && session.status == 0;
    }
    if (!clean)
        fprintf(stderr, "the browser did not end cleanly:\n%s\n", text_or(sanitizer_report(), render(false)));
    release_session();
    return home_teardown(state) || !clean ? -1 : 0;
}
