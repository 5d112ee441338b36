#include "ui/terminal/clipboard.h"

#include "store/util/process.h"
#include "store/util/text.h"

#include <string.h>

enum {
    PATIENCE_MS = 2000
};

/* The first that works is used. */
static const struct clipboard_program {
    const char *argv[5];
    const char *variable; /* without which it has nobody to talk to */
    bool local_only;      /* over ssh it would fill the clipboard of a machine at which nobody sits */
    const char *place;
} PROGRAMS[] = {
    {{"pbcopy"}, NULL, true, "the clipboard (pbcopy)"},
    {{"wl-copy"}, "WAYLAND_DISPLAY", false, "the clipboard (wl-copy)"},
    {{"xclip", "-selection", "clipboard"}, "DISPLAY", false, "the clipboard (xclip)"},
    {{"xsel", "--clipboard", "--input"}, "DISPLAY", false, "the clipboard (xsel)"},
    /* -w, new in tmux 3.2, also offers it to the terminal outside. */
    {{"tmux", "load-buffer", "-w", "-"}, "TMUX", false, "tmux's buffer"},
    {{"tmux", "load-buffer", "-"}, "TMUX", false, "tmux's buffer"},
};

static bool is_set(const char *variable)
{
    return text_or(getenv(variable), NULL) != NULL;
}

static bool takes_text(const struct clipboard_program *program, const char *text)
{
    if ((program->variable && !is_set(program->variable)) || (program->local_only && is_set("SSH_CONNECTION")))
        return false;
    char *path = process_find(program->argv[0]);
    if (!path)
        return false;
    /* On X and Wayland a child stays behind to serve the text, and must not keep our pipes open. */
    const char *argv[4 + COUNT_OF(program->argv)] = {"sh", "-c", "\"$@\" >/dev/null 2>&1; exit $?", "sh", path};
    for (size_t i = 1; program->argv[i]; i++)
        argv[4 + i] = program->argv[i];
    /* pbcopy takes its encoding from the locale. */
    const char *const in_utf8[] = {"LC_ALL=en_US.UTF-8", NULL};
    struct process process = {.argv = argv,
                              .env = text_equal(program->argv[0], "pbcopy") ? in_utf8 : NULL,
                              .input = text,
                              .input_length = strlen(text),
                              .timeout_ms = PATIENCE_MS};
    bool took = process_run(&process, NULL) && process.status == 0;
    process_release(&process);
    free(path);
    return took;
}

const char *clipboard_put(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++)
        if (takes_text(&PROGRAMS[i], text))
            return PROGRAMS[i].place;
    return NULL;
}
