#include "src/output/output.h"

#include "store/util/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool has_begun;
static int write_failure;

static void write_out(const char *bytes, size_t length)
{
    has_begun |= length > 0;
    if (length && !write_failure && fwrite(bytes, 1, length, stdout) != length)
        write_failure = errno;
}

bool output_has_begun(void)
{
    return has_begun;
}

int output_finish(void)
{
    if (fflush(stdout) != 0 && !write_failure)
        write_failure = errno;
    return write_failure;
}

static bool uses_colour(void)
{
    static int answer = -1;
    if (answer < 0)
        answer = isatty(STDOUT_FILENO) && !text_or(getenv("NO_COLOR"), NULL) && !text_equal(getenv("TERM"), "dumb");
    return answer;
}

static PRINTF_LIKE(2, 0) void add_cleanly(struct buf *out, const char *format, va_list args)
{
    struct buf text = {0};
    buf_vprintf(&text, format, args);
    text_add_clean(out, text.data, text.length);
    buf_release(&text);
}

void print_styled(enum style style, const char *format, ...)
{
    static const char *const CODES[] = {
        [STYLE_STRONG] = "1", [STYLE_MUTED] = "2",    [STYLE_HEADING] = "1;36", [STYLE_MATCH] = "1;33",
        [STYLE_GOOD] = "32",  [STYLE_WARNING] = "33", [STYLE_BAD] = "31"};
    struct buf text = {0};
    bool coloured = style != STYLE_PLAIN && uses_colour();
    if (coloured)
        buf_printf(&text, "\033[%sm", CODES[style]);
    va_list args;
    va_start(args, format);
    add_cleanly(&text, format, args);
    va_end(args);
    buf_puts(&text, coloured ? "\033[m" : "");
    print_raw(&text);
    buf_release(&text);
}

void print_text(const char *text)
{
    print_styled(STYLE_PLAIN, "%s", text_or(text, ""));
}

void print_raw(const struct buf *bytes)
{
    write_out(bytes->data, bytes->length);
}

void print_warning(const char *format, ...)
{
    struct buf text = {0};
    va_list args;
    va_start(args, format);
    add_cleanly(&text, format, args);
    va_end(args);
    output_finish();
    fprintf(stderr, "daybook: %s\n", buf_text(&text));
    buf_release(&text);
}

int output_width(void)
{
    struct winsize size;
    return isatty(STDOUT_FILENO) && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool confirm(const char *question)
{
    if (!isatty(STDIN_FILENO))
        return false;
    output_finish();
    char *line = text_line(question, SIZE_MAX), answer[16] = "";
    fprintf(stderr, "%s [y/N] ", line);
    free(line);
    if (!fgets(answer, sizeof answer, stdin))
        return false;
    answer[strcspn(answer, "\r\n")] = '\0';
    return text_is_one_of(answer, (const char *const[]){"y", "Y", "yes", "Yes", "YES", NULL});
}
