#include "tests/src/model/clients.h"

#include "store/util/file.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

struct told_turn {
    const char *follows;
    struct buf text;
};

struct replay {
    LIST(struct told_turn) turns;
    struct words *rewound;
    struct words lead_in;
};

struct client_log client_log_of(bool is_codex, const char *id, const char *cwd)
{
    const char *path = is_codex ? format(".codex/sessions/2026/12/24/rollout-2026-12-24T09-00-00-%s.jsonl", id)
                                : format(".claude/projects/p/%s.jsonl", id);
    return (struct client_log){is_codex, id, cwd, home_path(path)};
}

static void rewind_to(struct replay *replay, size_t kept)
{
    while (replay->turns.count > kept) {
        struct buf *text = &replay->turns.items[--replay->turns.count].text;
        words_scan(replay->rewound, text->data, text->length);
        buf_release(text);
    }
}

static void take_line(void *context, const cJSON *line)
{
    struct replay *replay = context;
    const char *follows = json_text(line, "parentUuid");
    bool is_prompt = json_is(line, "type", "user") || json_is(line, "payload.type", "user_message");
    if (json_is(line, "payload.type", "thread_rolled_back") && replay->turns.count)
        rewind_to(replay, replay->turns.count - 1);
    for (size_t i = 0; is_prompt && follows && i < replay->turns.count; i++)
        if (text_equal(replay->turns.items[i].follows, follows))
            rewind_to(replay, i);
    if (is_prompt)
        LIST_ADD(replay->turns, (struct told_turn){.follows = arena_strdup(test_arena(), follows)});
    const char *text = text_or(json_text(line, "message.content"), json_text(line, "payload.message"));
    if (replay->turns.count)
        buf_puts(&LIST_LAST(replay->turns)->text, text);
    else if (text)
        words_scan(&replay->lead_in, text, strlen(text));
}

/* Gives what its last turn follows, or NULL. */
static const char *replay_log(const struct client_log *log, struct words *told, struct words *rewound)
{
    struct replay replay = {.rewound = rewound};
    each_whole_line(log->path, take_line, &replay);
    const char *follows = replay.turns.count ? LIST_LAST(replay.turns)->follows : NULL;
    replay.rewound = told;
    rewind_to(&replay, 0);
    LIST_RELEASE(replay.turns);
    return follows;
}

void client_replay(const struct client_log *log, struct words *told, struct words *rewound)
{
    replay_log(log, told, rewound);
}

void client_lead_in(const struct client_log *log, struct words *words)
{
    struct words unused = {0};
    struct replay replay = {.rewound = &unused};
    each_whole_line(log->path, take_line, &replay);
    words_add_all(words, &replay.lead_in);
    rewind_to(&replay, 0);
    LIST_RELEASE(replay.turns);
}

static const char *time_of(int word)
{
    return format("%s", time_iso(time_parse("2026-12-24T09:00:00Z") + word * SECOND_MS).text);
}

static const char *claude_turn(const struct client_log *log, int prompt, bool rewinds)
{
    struct words unused = {0};
    const char *follows = text_or(rewinds ? replay_log(log, &unused, &unused) : NULL, format("before-%d", prompt));
    const char *place = format("'cwd':'%s','sessionId':'%s'", log->cwd, log->id);
    return format(
        "{'type':'user','uuid':'u%d','parentUuid':'%s','timestamp':'%s',%s,'message':{'role':'user','content':'%s'}}\n"
        "{'type':'assistant','uuid':'a%d','parentUuid':'u%d','timestamp':'%s',%s,'message':{'id':'m%d','role':"
        "'assistant','model':'claude-sonnet-4-5','content':'%s','usage':{'input_tokens':%d,'output_tokens':5}}}\n",
        prompt, follows, time_of(prompt), place, word_text(prompt), prompt, prompt, time_of(prompt + 1), place, prompt,
        word_text(prompt + 1), 1000 + prompt);
}

static const char *codex_event(int word, const char *payload)
{
    return format("{'timestamp':'%s','type':'event_msg','payload':{%s}}\n", time_of(word), payload);
}

static const char *codex_turn(const struct client_log *log, int prompt, bool rewinds)
{
    const char *opening = format("{'timestamp':'%s','type':'session_meta','payload':{'id':'%s','cwd':'%s'}}\n",
                                 time_of(prompt), log->id, log->cwd);
    return format("%s%s%s%s", bytes_or_none(log->path).length ? "" : opening,
                  rewinds ? codex_event(prompt, "'type':'thread_rolled_back','num_turns':1") : "",
                  codex_event(prompt, format("'type':'user_message','message':'%s'", word_text(prompt))),
                  codex_event(prompt + 1, format("'type':'agent_message','message':'%s'", word_text(prompt + 1))));
}

void client_add_turn(const struct client_log *log, int prompt, bool rewinds)
{
    struct buf before = bytes_or_none(log->path);
    const char *lines = quoted((log->is_codex ? codex_turn : claude_turn)(log, prompt, rewinds));
    if (before.length)
        append_file(log->path, format("%s%s", before.data[before.length - 1] == '\n' ? "" : "\n", lines));
    else
        write_file(log->path, lines);
}
