#include "tests/support/exchange_support.h"

#include "store/util/file.h"

void add_editing_turn(struct log_writer *log, const char *prompt)
{
    log_prompt(log, prompt);
    log_usage(log, (struct log_tokens){.input = 9000, .cache_read = 8000, .output = 40});
    log_shell(log, "cat big.log", "bulk output", 0);
    log_edit(log, "main.c", "start();\n", "start();\nedited();\n");
    log_reply(log, "Done.");
}

const char *write_editing_session(enum log_client client, const char *id, const char *repository, const char *prompt)
{
    struct log_start start = {client, id, home_path(format("src/%s", repository)), .repository = repository};
    struct log_writer *log = log_begin(getenv("HOME"), &start);
    add_editing_turn(log, prompt);
    const char *path = format("%s", log_path(log));
    assert_true(log_end(log, NULL));
    return path;
}

uint64_t stamp_of_file(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return file_stamp(&status);
}

const char *dump_history(void)
{
    static const char *const QUERIES[] = {
        ("SELECT id, cwd, repository, branch, host_type, summary, agent_name, agent_description, created_at, "
         "updated_at,"
         " title, source, provider, parent_id, forked_from, starred FROM sessions ORDER BY id"),
        "SELECT session_id, turn_index, user_message, assistant_response, timestamp FROM turns ORDER BY 1, 2",
        "SELECT session_id, checkpoint_number, title, overview, next_steps, created_at FROM checkpoints ORDER BY 1, 2",
        "SELECT session_id, file_path, tool_name, turn_index, reads, edits FROM session_files ORDER BY 1, 2",
        "SELECT session_id, ref_type, ref_value, turn_index, url FROM session_refs ORDER BY 1, 2, 3",
        "SELECT * FROM tool_requests ORDER BY 1, 2, 3, 4, 5",
        "SELECT * FROM usage ORDER BY 1, 2, 3, 4, 5, 6, 7, 8, 9",
        "SELECT * FROM session_tags ORDER BY 1, 2",
        "SELECT * FROM session_notes ORDER BY 1, 2",
        "SELECT * FROM commit_bindings ORDER BY 1, 2",
    };
    struct buf dump = {0};
    for (size_t i = 0; i < COUNT_OF(QUERIES); i++)
        buf_printf(&dump, "%s\n", sql("%s", QUERIES[i]));
    return arena_take(test_arena(), &dump);
}
