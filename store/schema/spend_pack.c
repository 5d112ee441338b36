/* Each number takes seven bits a byte, and one more than it is, since UNKNOWN is -1. */
#include "store/schema/spend_pack.h"

#include "store/util/text.h"

#include <string.h>

enum model_form {
    MODEL_AS_BEFORE,
    MODEL_NONE,
    MODEL_FOLLOWS,
};

static void add_number(struct buf *pack, int64_t number)
{
    uint64_t rest = (uint64_t)MAX(number, UNKNOWN) + 1;
    for (; rest > 127; rest >>= 7)
        buf_putc(pack, (char)(rest | 128));
    buf_putc(pack, (char)rest);
}

void spend_pack_add(struct buf *pack, const struct usage *usage, const struct usage *before)
{
    enum model_form form = !usage->model                                       ? MODEL_NONE
                           : before && text_equal(before->model, usage->model) ? MODEL_AS_BEFORE
                                                                               : MODEL_FOLLOWS;
    const int64_t numbers[] = {usage->number,
                               usage->flags,
                               usage->time_ms,
                               usage->requests,
                               usage->input,
                               usage->cache_read,
                               usage->cache_write,
                               MAX(usage->cache_write_1h, 0),
                               usage->output,
                               MAX(usage->web_searches, 0),
                               usage->flags & USAGE_BILLED ? MAX(usage->nano_aiu, 0) : 0,
                               form};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        add_number(pack, numbers[i]);
    if (form == MODEL_FOLLOWS)
        buf_add(pack, usage->model, strlen(usage->model) + 1);
    if (usage->flags & USAGE_PREMIUM)
        buf_add(pack, &(double){usage->premium_requests > 0 ? usage->premium_requests : 0}, sizeof(double));
}

static inline int64_t take_number(const unsigned char **at, const unsigned char *end)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && *at < end; shift += 7) {
        unsigned char byte = *(*at)++;
        number |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            break;
    }
    return (int64_t)(number - 1);
}

static const void *take_bytes(struct spend_pack_reader *reader, size_t size)
{
    if (size > reader->left)
        return NULL;
    reader->left -= size;
    reader->at += size;
    return reader->at - size;
}

bool spend_pack_next(struct spend_pack_reader *reader)
{
    if (!reader->left)
        return false;
    /* Written out, with the place in a register: a cost report does this for every request. */
    const unsigned char *at = reader->at, *end = at + reader->left;
    struct usage *usage = &reader->usage;
    usage->turn = NO_TURN;
    usage->number = (int)take_number(&at, end);
    usage->flags = (int)take_number(&at, end);
    usage->time_ms = take_number(&at, end);
    usage->requests = take_number(&at, end);
    usage->input = take_number(&at, end);
    usage->cache_read = take_number(&at, end);
    usage->cache_write = take_number(&at, end);
    usage->cache_write_1h = take_number(&at, end);
    usage->output = take_number(&at, end);
    usage->web_searches = take_number(&at, end);
    usage->nano_aiu = take_number(&at, end);
    int64_t form = take_number(&at, end);
    reader->at = at;
    reader->left = (size_t)(end - at);
    if (form == MODEL_NONE)
        usage->model = NULL;
    if (form == MODEL_FOLLOWS &&
        !(usage->model = take_bytes(reader, strnlen((const char *)reader->at, reader->left) + 1)))
        return false;
    const void *premium = usage->flags & USAGE_PREMIUM ? take_bytes(reader, sizeof(double)) : &(const double){0};
    if (form < 0 || usage->number < 0 || !premium)
        return false;
    memcpy(&usage->premium_requests, premium, sizeof(double));
    return true;
}
