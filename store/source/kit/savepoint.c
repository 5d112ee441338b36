#include "store/source/kit/savepoint.h"

#include "store/record/fields.h"
#include "store/source/kit/recorder_state.h"
#include "store/util/text.h"

/* The archive's file gains each version of a provisional turn, until a read from the start writes it anew. */
enum {
    HARMLESS_BYTES = 256 * 1024,
    LOG_BYTES_PER_PROVISIONAL_BYTE = 4
};

static void add_refs(struct savepoint *point, const struct recorder *recorder)
{
    LIST_EACH (const struct ref, ref, recorder->batch.refs)
        history_add_ref(&point->refs, ref);
}

/* Those that cutting back would leave. */
static void write_lasting_refs(const struct savepoint *point, struct buf *out)
{
    json_begin_array(out, NULL);
    for (size_t i = 0; i < point->refs.refs.count; i++)
        if (i < point->ref_count || point->refs.refs.items[i].turn < point->turns) {
            json_begin_object(out, NULL);
            fields_write(REF_FIELDS, &point->refs.refs.items[i], out);
            json_end_object(out);
        }
    json_end_array(out);
}

void savepoint_set(struct savepoint *point, const struct reading *reading, const struct batch *batch)
{
    struct recorder recorder = *reading->recorder;
    recorder.turn.prompt = NULL; /* a batch has it by the time that this is saved */
    recorder_save(&recorder, &point->recorder_json, NULL);
    json_put_value(&point->adapter_json, NULL, reading->state, SIZE_MAX);
    point->holds = !recorder.batch.rewound;
    point->turns = recorder_turn_count(&recorder);
    point->calls = recorder.batch.calls.count;
    point->touches = recorder.batch.touches.count;
    point->checkpoints = recorder.batch.checkpoints.count;
    point->seen = recorder.newly_seen.count;
    LIST_EACH (const struct unknown_name, unknown, batch->unknown)
        LIST_ADD(point->unknown_counts, unknown->count);
    add_refs(point, &recorder);
    point->ref_count = point->refs.refs.count;
    write_lasting_refs(point, &point->refs_json);
}

void savepoint_pass_batch(struct savepoint *point, const struct recorder *recorder)
{
    point->holds = false;
    add_refs(point, recorder);
}

static bool reaches_back(struct savepoint *point, const struct recorder *recorder)
{
    const struct history *batch = &recorder->batch;
    bool reaches = batch->rewound;
    for (size_t i = point->calls; i < batch->calls.count; i++)
        reaches |= batch->calls.items[i].turn < point->turns;
    for (size_t i = point->touches; i < batch->touches.count; i++)
        reaches |= batch->touches.items[i].turn < point->turns;
    for (size_t i = point->checkpoints; i < batch->checkpoints.count; i++)
        reaches |= batch->checkpoints.items[i].turn < point->turns;
    struct buf refs = {0};
    add_refs(point, recorder);
    write_lasting_refs(point, &refs);
    reaches |= !text_equal(refs.data, point->refs_json.data);
    buf_release(&refs);
    return reaches;
}

static void write_provisional_unknowns(struct savepoint *point, const struct batch *batch)
{
    struct buf *out = &point->unknown_json;
    json_begin_array(out, NULL);
    for (size_t i = 0; i < batch->unknown.count; i++) {
        const struct unknown_name *unknown = &batch->unknown.items[i];
        int64_t count = unknown->count - (i < point->unknown_counts.count ? point->unknown_counts.items[i] : 0);
        if (!count)
            continue;
        json_begin_object(out, NULL);
        json_put_text(out, "kind", unknown->kind);
        json_put_text(out, "name", unknown->name);
        json_put_int(out, "count", count);
        json_end_object(out);
    }
    json_end_array(out);
}

/* The index adds up the counts of all reads. False if this read met fewer than the last. */
static bool discount_unknown(struct batch *batch, const cJSON *counted)
{
    LIST_EACH (struct unknown_name, unknown, batch->unknown)
        if (json_is(counted, "kind", unknown->kind) && json_is(counted, "name", unknown->name)) {
            unknown->count -= json_int(counted, "count", 0);
            return unknown->count >= 0;
        }
    return false;
}

/* Makes the batch replace what the last read left provisional. False if it cannot. */
static bool replace_provisional(struct savepoint *point, struct recorder *recorder, struct batch *batch,
                                int64_t log_bytes)
{
    struct history *history = &recorder->batch;
    point->provisional_bytes += (int64_t)(history->arena.size + recorder->reply.length);
    if (point->provisional_bytes > MAX(HARMLESS_BYTES, log_bytes / LOG_BYTES_PER_PROVISIONAL_BYTE) ||
        recorder->next_usage < json_int(point->earlier, "usage", 0) || history->rewound)
        return false;
    const cJSON *counted, *unknowns = json_array(point->earlier, "unknown");
    cJSON_ArrayForEach (counted, unknowns)
        if (!discount_unknown(batch, counted))
            return false;
    history->rewound = true;
    history->kept_turns = (int)json_int(point->earlier, "turns", 0);
    return true;
}

bool savepoint_finish(struct savepoint *point, struct recorder *recorder, struct batch *batch, int64_t log_bytes)
{
    point->holds = point->holds && !reaches_back(point, recorder);
    if (point->holds) {
        recorder->newly_seen.count = point->seen;
        write_provisional_unknowns(point, batch);
    }
    return !point->earlier || replace_provisional(point, recorder, batch, log_bytes);
}

void savepoint_save(const struct savepoint *point, const struct recorder *recorder, struct buf *out)
{
    json_put_raw(out, "adapter", point->adapter_json.data);
    json_put_raw(out, "recorder", point->recorder_json.data);
    json_begin_object(out, "savepoint");
    json_put_int(out, "turns", point->turns);
    json_put_int(out, "usage", recorder->next_usage);
    json_put_int(out, "provisional_bytes", point->provisional_bytes);
    json_put_raw(out, "refs", point->refs_json.data);
    json_put_raw(out, "unknown", point->unknown_json.data);
    json_end_object(out);
}

bool savepoint_restore(struct savepoint *point, cJSON *saved)
{
    point->earlier = cJSON_DetachItemFromObjectCaseSensitive(saved, "savepoint");
    point->provisional_bytes = json_int(point->earlier, "provisional_bytes", 0);
    const cJSON *item, *refs = json_array(point->earlier, "refs");
    cJSON_ArrayForEach (item, refs) {
        struct ref ref;
        fields_read(REF_FIELDS, item, &ref, &point->refs.arena);
        LIST_ADD(point->refs.refs, ref);
    }
    return point->earlier != NULL;
}

void savepoint_release(struct savepoint *point)
{
    history_release(&point->refs);
    LIST_RELEASE(point->unknown_counts);
    buf_release(&point->refs_json);
    buf_release(&point->adapter_json);
    buf_release(&point->recorder_json);
    buf_release(&point->unknown_json);
    cJSON_Delete(point->earlier);
    *point = (struct savepoint){0};
}
