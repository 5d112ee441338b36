/* The inside of the Qwen Code adapter, for the files that make it up. */
#pragma once

#include "store/source/kit/reading.h"

enum qwen_role {
    QWEN_LOG,
    QWEN_AGENT_META, /* a subagent's type and description */
};

struct qwen_log {
    struct reading *reading;
    struct recorder *recorder;
    bool is_subagent;
    struct buf scratch;
    int64_t time_ms; /* of the line being read */
};

/* qwen_log.c */
bool qwen_read(struct reading *reading, struct error *err);

/* qwen_usage.c */
void qwen_read_telemetry(struct qwen_log *log, const cJSON *event);
void qwen_count_reply(struct qwen_log *log, const cJSON *line);

/* qwen_tools.c */
void qwen_read_calls(struct qwen_log *log, const cJSON *parts);
void qwen_read_results(struct qwen_log *log, const cJSON *line);
