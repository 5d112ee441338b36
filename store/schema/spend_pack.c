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

static int64_t take_number(struct spend_pack_reader *reader)
{
    uint64_t number = 0;
    bool more = true;
    for (int shift = 0; more && shift < 64 && reader->left; shift += 7, reader->left--) {
        number |= (uint64_t)(*reader->at & 127) << shift;
        more = *reader->at++ > 127;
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
    struct usage *usage = &reader->usage;
    usage->turn = NO_TURN;
    usage->number = (int)take_number(reader);
    usage->flags = (int)take_number(reader);
    int64_t *const counts[] = {&usage->time_ms,    &usage->requests,     &usage->input,
                               &usage->cache_read, &usage->cache_write,  &usage->cache_write_1h,
                               &usage->output,     &usage->web_searches, &usage->nano_aiu};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = take_number(reader);
    int64_t form = take_number(reader);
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
