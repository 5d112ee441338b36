#include "store/exchange/history_file.h"

#include "store/record/history_reader.h"
#include "store/util/text.h"

#include <inttypes.h>

struct pass {
    const char *name;
    history_handler *handler;
    void *context;
    struct notices *notices;
    struct history_reader reader;
};

static void hand_over(struct pass *pass)
{
    struct history *history = &pass->reader.history;
    if (pass->reader.in_batch)
        notices_add(pass->notices, "%s: %s%s is cut short", pass->name, history->session.id ? "session " : "",
                    text_or(history->session.id, "a list of marks"));
    history_reader_finish(&pass->reader);
    if (history->session.id || history->marks.count)
        pass->handler(pass->context, history);
    history_release(history);
    pass->reader = (struct history_reader){0};
}

bool history_file_each(struct jsonl *file, const char *name, history_handler *handler, void *context,
                       struct notices *notices, struct error *err)
{
    struct pass pass = {.name = name, .handler = handler, .context = context, .notices = notices};
    for (struct jsonl_record record; jsonl_next(file, &record);) {
        struct error cause;
        if (record.fault)
            notices_add(notices, "%s:%" PRId64 ": %s", name, record.line, record.fault);
        if (record.value && history_reader_is_done(&pass.reader, record.value))
            hand_over(&pass);
        if (record.value && !history_read_line(&pass.reader, record.value, &cause))
            notices_add(notices, "%s:%" PRId64 ": %s", name, record.line, cause.message);
    }
    hand_over(&pass);
    return jsonl_close(file, err);
}
