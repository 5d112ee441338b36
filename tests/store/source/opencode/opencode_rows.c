#include "tests/store/source/opencode/opencode_rows.h"

#define START_MS 1798189200000LL

static int messages, parts;

static long long now_ms(void)
{
    return START_MS + messages * 1000LL;
}

void opencode_begin(const char *version)
{
    const char *sessions = *version == '2' ? "session_v2" : "session";
    messages = parts = 0;
    run_sqlite(OPENCODE_DATABASE_PATH,
               format("PRAGMA journal_mode = WAL;"
                      "CREATE TABLE %s (id PRIMARY KEY, project_id, parent_id, directory, title, version, revert,"
                      " time_created, time_updated);"
                      "INSERT INTO %s VALUES ('s', 'p', NULL, '/src/app', 'New session - 2026-12-25T09:00:00.000Z',"
                      " '%s', NULL, %lld, %lld);",
                      sessions, sessions, version, START_MS, START_MS));
    if (*version == '2')
        run_sqlite(OPENCODE_DATABASE_PATH,
                   "CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_updated, data)");
    else
        run_sqlite(OPENCODE_DATABASE_PATH,
                   "CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);"
                   "CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);"
                   "CREATE INDEX part_session_idx ON part (session_id)");
}

static const char *message_data(const char *members)
{
    return quoted(
        format("{%s%s'time':{'created':%lld,'completed':%lld}}", members, *members ? "," : "", now_ms(), now_ms()));
}

void opencode_message(const char *role, const char *members)
{
    messages++;
    const char *data = message_data(format("'role':'%s'%s%s", role, *members ? "," : "", members));
    run_sqlite(OPENCODE_DATABASE_PATH,
               format("INSERT INTO message VALUES ('m%03d', 's', %lld, 1, '%s')", messages, now_ms(), data));
}

void opencode_part(const char *members)
{
    run_sqlite(OPENCODE_DATABASE_PATH, format("INSERT INTO part VALUES ('p%03d', 'm%03d', 's', 1, '{%s}')", ++parts,
                                              messages, quoted(members)));
}

void opencode_prompt(const char *text)
{
    opencode_message("user", "");
    opencode_part(format("'type':'text','text':'%s'", text));
}

void opencode_reply(const char *text)
{
    opencode_message("assistant", "'modelID':'gpt-5.5','finish':'stop','tokens':{'input':100,'output':10}");
    opencode_part(format("'type':'text','text':'%s'", text));
}

void opencode_typed_message(const char *type, const char *members)
{
    messages++;
    run_sqlite(OPENCODE_DATABASE_PATH, format("INSERT INTO session_message VALUES ('m%03d', 's', '%s', %d, 1, '%s')",
                                              messages, type, messages, message_data(members)));
}
