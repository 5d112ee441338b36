#include "store/source/copilot_cli/copilot_spend.h"

#include "store/source/kit/copilot/copilot_usage.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

/* How far apart the log and the ledger may date one request. */
#define LEDGER_SLACK_MS (10 * SECOND_MS)

/* What is kept from one read to the next. A launch is one run of the client. */
static const char LEDGER_ROWS[] = "ledger_rows", LEDGER_HASH[] = "ledger_hash"; /* as far as it was counted */
static const char LEDGER_UNTIL[] = "ledger_until", LOG_UNTIL[] = "log_until";   /* the latest spend counted from each */
static const char LAUNCHED[] = "launched", ITEMISED[] = "itemised"; /* when the launch began; its last request record */
static const char FLOOR_COUNTED[] = "floor_counted";                /* messages of this launch were counted */
static const char FLOOR_UNCHARGED[] = "floor_uncharged";            /* and the last of them had no charge yet */
static const char EXITED[] = "exited", EXIT_TOTALS[] = "exit_totals"; /* the last exit, and its modelMetrics */
static const char EXIT_CHARGE[] = "exit_charge", RUNNING_CHARGE[] = "running_charge"; /* accounted for, of each total */
static const char COMPACTED[] = "compacted"; /* charged for compaction since the last exit */
static const char MODEL[] = "model";

static int64_t kept(const struct spend *spend, const char *key)
{
    return json_int(spend->reading->state, key, 0);
}

static void keep(struct spend *spend, const char *key, int64_t value)
{
    reading_keep_number(spend->reading, key, (double)value);
}

/* Short enough to survive as a JSON number. */
static int64_t ledger_hash(const struct history *ledger, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        const struct usage *row = &ledger->usage.items[i];
        int64_t values[] = {row->time_ms,     row->input,    row->output, row->cache_read,
                            row->cache_write, row->nano_aiu, row->flags};
        hash = hash_bytes(values, sizeof values, hash_mix(hash, hash_text(row->model)));
    }
    return (int64_t)(hash >> 20);
}

static int by_time(const void *a, const void *b)
{
    return COMPARE(((const struct usage *)a)->time_ms, ((const struct usage *)b)->time_ms);
}

bool spend_begin(struct spend *spend, struct reading *reading, const struct history *ledger)
{
    *spend = (struct spend){.reading = reading, .ledger = ledger};
    size_t taken = (size_t)kept(spend, LEDGER_ROWS);
    if (taken > ledger->usage.count || ledger_hash(ledger, taken) != kept(spend, LEDGER_HASH))
        return false;
    for (size_t i = taken; reading->resumed && i < ledger->usage.count; i++)
        if (kept(spend, FLOOR_COUNTED) || ledger->usage.items[i].time_ms <= kept(spend, LOG_UNTIL) + LEDGER_SLACK_MS)
            return false;
    LIST_EACH (const struct usage, row, ledger->usage)
        LIST_ADD(spend->ledger_by_time, *row);
    LIST_SORT(spend->ledger_by_time, by_time);
    return true;
}

/* True if the ledger has a row in this span of time, with the counts of `like` if that is given. */
static bool ledger_has(const struct spend *spend, int64_t from_ms, int64_t to_ms, const struct usage *like)
{
    const struct usage *rows = spend->ledger_by_time.items;
    size_t low = 0, count = spend->ledger_by_time.count;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (rows[middle].time_ms < from_ms)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && rows[low].time_ms <= to_ms; low++)
        if (!like ||
            (MAX(rows[low].input, 0) == MAX(like->input, 0) && MAX(rows[low].output, 0) == MAX(like->output, 0)))
            return true;
    return false;
}

static void count_from_log(struct spend *spend, const struct usage *usage)
{
    recorder_usage(spend->reading->recorder, NULL, usage);
    keep(spend, LOG_UNTIL, MAX(kept(spend, LOG_UNTIL), usage->time_ms));
}

static void count_request(struct spend *spend, const struct usage *usage)
{
    if (!ledger_has(spend, usage->time_ms - LEDGER_SLACK_MS, usage->time_ms + LEDGER_SLACK_MS, usage))
        count_from_log(spend, usage);
}

static bool has_better_record(const struct spend *spend, int64_t from_ms, int64_t to_ms)
{
    return kept(spend, ITEMISED) > from_ms || ledger_has(spend, from_ms, to_ms, NULL);
}

/* Counts the launch's messages, as a floor, where it left no totals: it was killed, or is still running. */
static void settle_messages(struct spend *spend, int64_t until_ms)
{
    if (spend->messages.usage.count && !has_better_record(spend, kept(spend, LAUNCHED), until_ms)) {
        LIST_EACH (const struct usage, usage, spend->messages.usage)
            count_from_log(spend, usage);
        keep(spend, FLOOR_COUNTED, true);
        keep(spend, FLOOR_UNCHARGED, !(LIST_LAST(spend->messages.usage)->flags & USAGE_BILLED));
    }
    history_release(&spend->messages);
}

static void take_launch(struct spend *spend, int64_t time_ms)
{
    settle_messages(spend, time_ms);
    if (kept(spend, FLOOR_COUNTED))
        keep(spend, LOG_UNTIL, MAX(kept(spend, LOG_UNTIL), time_ms));
    keep(spend, FLOOR_COUNTED, false);
    keep(spend, FLOOR_UNCHARGED, false);
    keep(spend, LAUNCHED, time_ms);
}

static void take_message(struct spend *spend, const cJSON *event, int64_t time_ms)
{
    struct usage usage = copilot_usage_of(json_get(event, "data"), time_ms);
    if (usage.output < 0)
        return;
    usage.model = arena_strdup(&spend->messages.arena, text_or(usage.model, json_text(spend->reading->state, MODEL)));
    usage.flags |= USAGE_PARTIAL | (json_text(event, "data.parentToolCallId") ? USAGE_SUBAGENT : 0);
    LIST_ADD(spend->messages.usage, usage);
}

static void take_record(struct spend *spend, const cJSON *event, int64_t time_ms, bool inherited)
{
    const cJSON *counts = json_get(event, "data.usage");
    if (kept(spend, FLOOR_COUNTED))
        reading_start_over(spend->reading);
    keep(spend, ITEMISED, time_ms + 1);
    struct usage usage = copilot_usage_of(counts, time_ms);
    copilot_usage_initiator(&usage, json_text(counts, "initiator"), json_number(counts, "cost", UNKNOWN));
    usage.flags |= json_text(event, "agentId") ? USAGE_SUBAGENT : 0;
    const char *owner = json_text(counts, "accounting.sourceSessionId");
    inherited |= text_equal(owner, recorder_session(spend->reading->recorder)->forked_from) && owner;
    if (counts && !inherited && !(usage.flags & USAGE_COMPACTION))
        count_request(spend, &usage);
}

/* Its charge is part of the totals, though its tokens are not. */
static void take_compaction(struct spend *spend, const cJSON *counts, int64_t time_ms, bool inherited)
{
    struct usage usage = copilot_usage_of(counts, time_ms);
    usage.model = text_or(usage.model, json_text(spend->reading->state, MODEL));
    usage.flags |= USAGE_COMPACTION;
    if (!json_get(counts, "inputTokens")) {
        usage.input = json_int(counts, "input", UNKNOWN);
        usage.output = json_int(counts, "output", UNKNOWN);
        usage.cache_read = json_int(counts, "cachedInput", UNKNOWN);
    }
    keep(spend, COMPACTED, kept(spend, COMPACTED) + usage.nano_aiu);
    keep(spend, RUNNING_CHARGE, kept(spend, RUNNING_CHARGE) + usage.nano_aiu);
    if (counts && !inherited)
        count_request(spend, &usage);
}

/* How much a running total rose. One that fell was reset. */
static int64_t rise(int64_t before, int64_t now)
{
    return now >= before && before > 0 ? now - before : now;
}

/* What the total rose by is the charge for the messages since the checkpoint before. */
static void take_checkpoint(struct spend *spend, const cJSON *data)
{
    int64_t total = json_int(data, "totalNanoAiu", 0), charge = rise(kept(spend, RUNNING_CHARGE), total);
    keep(spend, RUNNING_CHARGE, total);
    if (charge <= 0)
        return;
    if (kept(spend, FLOOR_UNCHARGED))
        reading_start_over(spend->reading);
    struct usage *messages = spend->messages.usage.items;
    for (size_t i = spend->messages.usage.count; i-- > 0 && !(messages[i].flags & USAGE_BILLED); charge = 0)
        copilot_usage_charge(&messages[i], charge);
}

/* Later clients carry their totals over from the launch before, and earlier ones start again at zero. */
static const cJSON *totals_carried_over(const struct spend *spend, const cJSON *data)
{
    const cJSON *model, *before = json_object(spend->reading->state, EXIT_TOTALS);
    if (!json_get(data, "eventsFileSizeBytes") && !json_get(data, "accountingSnapshot"))
        return NULL;
    cJSON_ArrayForEach (model, before) {
        const cJSON *now = cJSON_GetObjectItemCaseSensitive(json_object(data, "modelMetrics"), model->string);
        if (json_int(now, "usage.inputTokens", 0) < json_int(model, "usage.inputTokens", 0))
            return NULL;
    }
    return before;
}

static int64_t model_rise(const cJSON *before, const cJSON *now, const char *key)
{
    return rise(json_int(before, key, 0), json_int(now, key, UNKNOWN));
}

static struct usage launch_usage(const cJSON *before, const cJSON *now, int64_t time_ms)
{
    struct usage usage = {
        .time_ms = time_ms,
        .model = now->string,
        .requests = MAX(model_rise(before, now, "requests.count"), 0),
        .input = model_rise(before, now, "usage.inputTokens"),
        .output = model_rise(before, now, "usage.outputTokens"),
        .cache_read = model_rise(before, now, "usage.cacheReadTokens"),
        .cache_write = model_rise(before, now, "usage.cacheWriteTokens"),
        .premium_requests = MAX(json_number(now, "requests.cost", 0) - json_number(before, "requests.cost", 0), 0),
        .flags = json_get(now, "requests.cost") ? USAGE_PREMIUM : 0,
    };
    usage.flags |= usage.requests == 1 ? 0 : USAGE_SUMMED;
    copilot_usage_charge(&usage, rise(json_int(before, "totalNanoAiu", 0), copilot_nano_aiu(now, "totalNanoAiu")));
    return usage;
}

/* A rewind makes some clients forget what came before it. Those messages are the first, and exceed the total. */
static void count_forgotten_messages(struct spend *spend, const struct usage *total)
{
    double excess = -(double)total->output;
    LIST_EACH (const struct usage, message, spend->messages.usage)
        excess += text_equal(message->model, total->model) ? (double)message->output : 0;
    LIST_EACH (struct usage, message, spend->messages.usage)
        if (text_equal(message->model, total->model) && message->output && (excess -= (double)message->output) >= 0) {
            message->flags &= ~USAGE_BILLED; /* the charges forgot it too */
            message->nano_aiu = 0;
            count_from_log(spend, message);
        }
}

static void count_totals(struct spend *spend, const cJSON *data, int64_t time_ms)
{
    const cJSON *model, *models = json_object(data, "modelMetrics"), *before = totals_carried_over(spend, data);
    bool cumulative = before || json_get(data, "accountingSnapshot");
    if (has_better_record(spend, kept(spend, cumulative ? EXITED : LAUNCHED), time_ms))
        return;
    int64_t charged = rise(before ? kept(spend, EXIT_CHARGE) : 0, json_int(data, "totalNanoAiu", 0));
    int64_t left = rise(kept(spend, COMPACTED), charged);
    cJSON_ArrayForEach (model, models) {
        struct usage usage = launch_usage(cJSON_GetObjectItemCaseSensitive(before, model->string), model, time_ms);
        if (usage.input <= 0 && usage.output <= 0)
            continue;
        if (charged > 0)
            copilot_usage_charge(&usage, usage.flags & USAGE_BILLED ? MIN(usage.nano_aiu, left) : left);
        left -= usage.nano_aiu;
        if (usage.output >= 0)
            count_forgotten_messages(spend, &usage);
        count_from_log(spend, &usage);
    }
}

static void take_exit(struct spend *spend, const cJSON *data, int64_t time_ms, bool inherited)
{
    const cJSON *models = json_object(data, "modelMetrics");
    if (!models || !models->child)
        return;
    if (kept(spend, FLOOR_COUNTED))
        reading_start_over(spend->reading);
    if (!inherited)
        count_totals(spend, data, time_ms);
    history_release(&spend->messages);
    cJSON_DeleteItemFromObjectCaseSensitive(spend->reading->state, EXIT_TOTALS);
    cJSON_AddItemToObject(spend->reading->state, EXIT_TOTALS, cJSON_Duplicate(models, true));
    keep(spend, EXIT_CHARGE, json_int(data, "totalNanoAiu", 0));
    keep(spend, RUNNING_CHARGE, json_int(data, "totalNanoAiu", 0));
    keep(spend, COMPACTED, 0);
    keep(spend, EXITED, time_ms + 1);
    keep(spend, LAUNCHED, time_ms + 1);
}

void spend_take_event(struct spend *spend, const cJSON *event, int64_t time_ms, bool inherited)
{
    static const char *const DIVIDING[] = {"user.message", "session.resume", "session.shutdown", NULL};
    const char *type = json_text(event, "type");
    const cJSON *data = json_get(event, "data");
    const char *model = text_or(json_text(data, "newModel"), json_text(data, "selectedModel"));
    if (model && !json_text(event, "agentId"))
        reading_keep_text(spend->reading, MODEL, model);
    /* The ledger was ahead of the log, so its rows may have gone to the wrong turn or launch. */
    if (text_is_one_of(type, DIVIDING) && kept(spend, LEDGER_ROWS) && time_ms <= kept(spend, LEDGER_UNTIL))
        reading_start_over(spend->reading);
    else if (text_equal(type, "session.start") || text_equal(type, "session.resume"))
        take_launch(spend, time_ms);
    else if (text_equal(type, "assistant.message") && !inherited)
        take_message(spend, event, time_ms);
    else if (text_equal(type, "session.usage_record"))
        take_record(spend, event, time_ms, inherited);
    else if (text_equal(type, "session.compaction_complete"))
        take_compaction(spend, json_object(data, "compactionTokensUsed"), time_ms, inherited);
    else if (text_equal(type, "session.usage_checkpoint"))
        take_checkpoint(spend, data);
    else if (text_equal(type, "session.shutdown"))
        take_exit(spend, data, time_ms, inherited);
}

void spend_finish(struct spend *spend)
{
    settle_messages(spend, INT64_MAX);
    const struct history *ledger = spend->ledger;
    for (size_t i = (size_t)kept(spend, LEDGER_ROWS); i < ledger->usage.count; i++)
        recorder_usage(spend->reading->recorder, NULL, &ledger->usage.items[i]);
    keep(spend, LEDGER_ROWS, (int64_t)ledger->usage.count);
    keep(spend, LEDGER_HASH, ledger_hash(ledger, ledger->usage.count));
    keep(spend, LEDGER_UNTIL, ledger->usage.count ? LIST_LAST(spend->ledger_by_time)->time_ms : 0);
}

void spend_release(struct spend *spend)
{
    LIST_RELEASE(spend->ledger_by_time);
    history_release(&spend->messages);
}
