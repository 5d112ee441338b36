#include "store/util/dialogue.h"

#include "store/util/timestamp.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool dialogue_start(struct dialogue *dialogue, const struct process *program, struct error *err)
{
    return process_start(program, &dialogue->pid, &dialogue->socket, err);
}

static bool listen_to(const struct dialogue *dialogue, answer_test *is_whole, int timeout_ms, struct buf *answer,
                      struct error *err)
{
    int64_t deadline_us = time_monotonic_us() + (int64_t)timeout_ms * 1000;
    while (!is_whole(answer)) {
        int64_t left_ms = (deadline_us - time_monotonic_us()) / 1000;
        if (left_ms <= 0)
            return error_set(err, ERROR_LIMIT, "no answer within %g s", timeout_ms / 1000.0);
        if (poll(&(struct pollfd){dialogue->socket, POLLIN, 0}, 1, (int)left_ms) <= 0)
            continue;
        char bytes[16384];
        ssize_t got = read(dialogue->socket, bytes, sizeof bytes);
        if (got == 0 || (got < 0 && errno != EINTR))
            return error_set(err, ERROR_FAILED, "the program ended before it had answered");
        buf_add(answer, bytes, (size_t)MAX(got, 0));
    }
    return true;
}

bool dialogue_ask(struct dialogue *dialogue, const char *question, answer_test *is_whole, int timeout_ms,
                  struct buf *answer, struct error *err)
{
    size_t length = strlen(question);
    buf_truncate(answer, 0);
    bool ok = send(dialogue->socket, question, length, MSG_NOSIGNAL) == (ssize_t)length
                  ? listen_to(dialogue, is_whole, timeout_ms, answer, err)
                  : error_set(err, ERROR_FAILED, "the program ended before it was asked");
    if (!ok) {
        dialogue_end(dialogue);
        dialogue->timed_out = err->kind == ERROR_LIMIT;
    }
    return ok;
}

void dialogue_end(struct dialogue *dialogue)
{
    if (dialogue->pid) {
        close(dialogue->socket);
        process_kill(dialogue->pid);
    }
    *dialogue = (struct dialogue){0};
}
