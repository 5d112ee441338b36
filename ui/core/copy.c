/* Copying: to the terminal, which may ignore it, and to a clipboard program, which says whether it worked. */
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/core/view.h"
#include "ui/terminal/clipboard.h"
#include "ui/terminal/terminal.h"

#include <string.h>

enum {
    TERMINAL_LIMIT = 1000 * 1000
};

struct copy_job {
    char *what, *remark;
    struct buf text;
    const char *place;
};

static bool run_copy(void *data, struct query *query, struct error *err)
{
    (void)query;
    (void)err;
    struct copy_job *job = data;
    job->place = clipboard_put(buf_text(&job->text));
    return true;
}

static void report_copy(struct view *view, void *data, const struct error *err)
{
    const struct copy_job *job = data;
    if (err)
        view_complain(view, err);
    else if (job->place)
        view_say(view, "Copied %s to %s%s", job->what, job->place, job->remark);
    else if (job->text.length <= TERMINAL_LIMIT)
        view_say(view, "Asked the terminal to copy %s. Not every terminal does%s", job->what, job->remark);
    else
        view_say(view, "Not copied: %s is %s, terminals take at most %s, and no clipboard program works here",
                 job->what, number_bytes((int64_t)job->text.length).text, number_bytes(TERMINAL_LIMIT).text);
}

static void release_copy(void *data)
{
    struct copy_job *job = data;
    free(job->what);
    free(job->remark);
    buf_release(&job->text);
}

void view_copy(struct view *view, const char *what, const char *text)
{
    view_copy_with_note(view, what, text, NULL);
}

void view_copy_with_note(struct view *view, const char *what, const char *text, const char *note)
{
    /* On this lane it is finished even if the next key quits. */
    static const struct job_ops COPY = {LANE_WRITE, sizeof(struct copy_job), run_copy, report_copy, release_copy};
    if (!text_or(text, NULL)) {
        view_say(view, "There is nothing to copy here");
        return;
    }
    /* It will be pasted into a terminal, where a control character would act. */
    struct copy_job job = {.what = xstrdup(what), .remark = note ? xformat(". Note: %s", note) : xstrdup("")};
    text_add_clean(&job.text, text, strlen(text));
    if (job.text.length <= TERMINAL_LIMIT)
        terminal_copy(buf_text(&job.text));
    view_start_job(view, &COPY, &job);
}
