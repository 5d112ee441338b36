-- The public tables, as views over store/schema/schema.sql. Scripts depend on them: columns may be added, never changed.
-- Each join states the tie between a row and its session both ways, so that the planner can start from either side.
-- Columns with few distinct values are cast. SQLite would otherwise build an index on one of them and prefer it to
-- that tie, which makes a join of two tables quadratic.

CREATE TEMP VIEW sessions AS
    SELECT id, cwd, repository, branch, host_type, summary, agent_name, agent_description,
        iso_time(created_ms) COLLATE instant AS created_at, iso_time(updated_ms) COLLATE instant AS updated_at,
        title, source, provider, device, parent_id, forked_from, archived, starred
    FROM session;

CREATE TEMP VIEW turns AS
    SELECT t.id, s.id AS session_id, CAST(t.id & 16777215 AS INTEGER) AS turn_index, t.prompt AS user_message,
        t.reply AS assistant_response, iso_time(t.time_ms) COLLATE instant AS timestamp
    FROM session s JOIN turn t ON t.id >> 28 = s.key AND t.id BETWEEN s.key << 28 AND (s.key << 28) + 268435455;

CREATE TEMP VIEW checkpoints AS
    SELECT c.id, s.id AS session_id, (c.id & 16777215) / 8 AS checkpoint_number, c.text AS title,
        (SELECT text FROM checkpoint WHERE id = c.id + 1) AS overview,
        (SELECT text FROM checkpoint WHERE id = c.id + 2) AS history,
        (SELECT text FROM checkpoint WHERE id = c.id + 3) AS work_done,
        (SELECT text FROM checkpoint WHERE id = c.id + 4) AS technical_details,
        (SELECT text FROM checkpoint WHERE id = c.id + 5) AS important_files,
        (SELECT text FROM checkpoint WHERE id = c.id + 6) AS next_steps,
        iso_time(c.time_ms) COLLATE instant AS created_at
    FROM session s JOIN checkpoint c ON c.id >> 28 = s.key AND c.id BETWEEN s.key << 28 AND (s.key << 28) + 268435455
    WHERE c.section < 0;

CREATE TEMP VIEW session_files AS
    SELECT f.id, s.id AS session_id, f.path AS file_path, CAST(f.tool AS TEXT) AS tool_name,
        CAST(f.turn AS INTEGER) AS turn_index, iso_time(f.time_ms) COLLATE instant AS first_seen_at,
        CAST(f.reads AS INTEGER) AS reads, CAST(f.edits AS INTEGER) AS edits
    FROM session s JOIN file f ON f.id >> 28 = s.key AND f.id BETWEEN s.key << 28 AND (s.key << 28) + 268435455;

CREATE TEMP VIEW session_refs AS
    SELECT r.id, s.id AS session_id, CASE r.type WHEN 0 THEN 'commit' WHEN 1 THEN 'pr' ELSE 'issue' END AS ref_type,
        r.value AS ref_value, CAST(r.turn AS INTEGER) AS turn_index,
        iso_time(r.time_ms) COLLATE instant AS created_at, r.url, CAST(r.made AS INTEGER) AS made
    FROM session s JOIN ref r ON r.id >> 28 = s.key AND r.id BETWEEN s.key << 28 AND (s.key << 28) + 268435455;

CREATE TEMP VIEW request_index AS
    SELECT e.entry_key AS location, e.text
    FROM container c JOIN container_entry e ON e.id BETWEEN c.key << 28 AND (c.key << 28) + 268435455
    WHERE c.kind = 'requests';

CREATE TEMP VIEW tool_requests AS
    SELECT s.id AS session_id, c.call_id AS tool_call_id, CAST(c.name AS TEXT) AS name, c.arguments AS arguments_json,
        CAST(c.turn AS INTEGER) AS turn_index, CASE WHEN c.status > 0 THEN c.status = 1 END AS success
    FROM session s JOIN call c ON c.id >> 28 = s.key AND c.id BETWEEN s.key << 28 AND (s.key << 28) + 268435455;

CREATE TEMP VIEW usage AS
    SELECT session_id, turn_index, timestamp, model, requests, input_tokens, cache_read_tokens, cache_write_tokens,
        output_tokens, cost_usd,
        CASE WHEN billed THEN 'billed' WHEN cost_usd IS NULL THEN 'unknown' ELSE 'estimated' END AS cost_basis,
        credits, premium_requests
    FROM (
        SELECT s.id AS session_id, CAST(u.turn AS INTEGER) AS turn_index,
            iso_time(u.time_ms) COLLATE instant AS timestamp, CAST(u.model AS TEXT) AS model,
            CAST(u.requests AS INTEGER) AS requests, u.input AS input_tokens,
            CAST(u.cache_read AS INTEGER) AS cache_read_tokens, CAST(u.cache_write AS INTEGER) AS cache_write_tokens,
            u.output AS output_tokens, u.flags & 1 AS billed,
            usage_cost(u.model, u.flags, u.input, u.cache_read, u.cache_write, u.cache_write_1h, u.output,
                u.web_searches, u.nano_aiu) AS cost_usd,
            CASE WHEN u.flags & 1 THEN u.nano_aiu / 1e9 END AS credits,
            CASE WHEN u.flags & 2 THEN u.premium_requests END AS premium_requests
        FROM session s JOIN spend u ON u.id >> 28 = s.key AND u.id BETWEEN s.key << 28 AND (s.key << 28) + 268435455);

CREATE TEMP VIEW events (
    session_id, timestamp, type, user_content, assistant_content, tool_start_name, tool_complete_success,
    tool_complete_result_content, usage_model, usage_input_tokens, usage_output_tokens
) AS
    SELECT session_id, timestamp, 'user.message', user_message, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM turns
    UNION ALL
    SELECT s.id, iso_time(t.end_ms) COLLATE instant, 'assistant.message',
        NULL, t.reply, NULL, NULL, NULL, NULL, NULL, NULL
    FROM session s JOIN turn t ON t.id >> 28 = s.key AND t.id BETWEEN s.key << 28 AND (s.key << 28) + 268435455
    WHERE t.reply IS NOT NULL
    UNION ALL
    SELECT session_id, timestamp, 'assistant.usage', NULL, NULL, NULL, NULL, NULL, model, input_tokens, output_tokens
    FROM usage
    UNION ALL
    SELECT s.id, iso_time(c.time_ms) COLLATE instant, 'tool.execution_start',
        NULL, NULL, c.name, NULL, NULL, NULL, NULL, NULL
    FROM session s JOIN call c ON c.id >> 28 = s.key AND c.id BETWEEN s.key << 28 AND (s.key << 28) + 268435455
    UNION ALL
    SELECT s.id, iso_time(c.end_ms) COLLATE instant, 'tool.execution_complete',
        NULL, NULL, c.name, c.status = 1, c.output, NULL, NULL, NULL
    FROM session s JOIN call c ON c.id >> 28 = s.key AND c.id BETWEEN s.key << 28 AND (s.key << 28) + 268435455
    WHERE c.status > 0;

CREATE TEMP VIEW session_tags AS
    SELECT DISTINCT m.session_id, m.value AS tag FROM mark m JOIN session s ON s.id = m.session_id WHERE m.kind = 0;

CREATE TEMP VIEW session_notes AS
    SELECT DISTINCT m.session_id, m.value AS note FROM mark m JOIN session s ON s.id = m.session_id WHERE m.kind = 1;

CREATE TEMP VIEW commit_bindings AS
    SELECT m.value AS commit_hash, m.session_id, m.detail ->> 'message' AS message,
        (m.detail ->> 'committed_at') COLLATE instant AS committed_at, m.detail ->> 'author_name' AS author_name,
        m.detail ->> 'author_email' AS author_email, m.detail ->> 'changed_files' AS changed_files
    FROM mark m JOIN session s ON s.id = m.session_id
    WHERE m.kind = 5
        AND NOT EXISTS (SELECT 1 FROM mark u WHERE u.session_id = m.session_id AND u.kind = 6 AND u.value = m.value)
    GROUP BY m.value, m.session_id;
