#include "store/query/sql/sql.h"

const struct sql_example SQL_EXAMPLES[] = {
    {"Sessions of the last week",
     "SELECT title, repository, updated_at, id FROM sessions"
     " WHERE updated_at >= datetime('now', '-7 days') AND parent_id IS NULL ORDER BY updated_at DESC"},
    {"Full-text search, best match first",
     "SELECT snippet(search_index, 0, '[', ']', '...', 8) AS text, source_type, session_id FROM search_index"
     " WHERE search_index MATCH 'test OR error' ORDER BY rank LIMIT 100"},
    {"Costliest sessions",
     "SELECT s.title, round(sum(u.cost_usd), 2) AS usd, sum(u.input_tokens) AS input, s.id FROM sessions s"
     " JOIN usage u ON u.session_id = s.id GROUP BY s.id ORDER BY usd DESC LIMIT 50"},
    {"Tokens and cost by model",
     "SELECT model, sum(input_tokens) AS input, sum(output_tokens) AS output, round(sum(cost_usd), 2) AS usd"
     " FROM usage GROUP BY model ORDER BY usd DESC"},
    {"Most edited files",
     "SELECT sum(edits) AS edits, count(*) AS sessions, file_path FROM session_files WHERE edits > 0"
     " GROUP BY file_path ORDER BY 1 DESC LIMIT 50"},
    {"Tools that fail most",
     "SELECT name, count(*) AS calls, sum(NOT success) AS failed FROM tool_requests GROUP BY name ORDER BY failed "
     "DESC"},
    {"Longest prompts",
     "SELECT length(user_message) AS size, turn_index, substr(user_message, 1, 200) AS prompt, session_id FROM turns"
     " ORDER BY size DESC LIMIT 50"},
    {"Pull requests and the sessions behind them",
     "SELECT r.ref_value AS pr, s.repository, s.title, r.turn_index, r.session_id FROM session_refs r"
     " JOIN sessions s ON s.id = r.session_id WHERE r.ref_type = 'pr' ORDER BY r.created_at DESC"},
    {"Prompts by hour of the day",
     "SELECT strftime('%H', timestamp, 'localtime') AS hour, count(*) AS prompts FROM turns GROUP BY hour"},
    {0},
};

char *sql_sample_of_table(const char *name)
{
    return xformat("SELECT * FROM %s LIMIT 100", name);
}
