-- The public tables, as views over store/schema/schema.sql. Scripts depend on them: columns may be added, never changed.
-- Names in braces are those of store/schema/sql_names.h.
-- Columns with few distinct values are cast. SQLite would otherwise build an index on one of them and prefer it to
-- the tie between a row and its session, which makes a join of two tables quadratic.

CREATE TEMP VIEW sessions AS
    SELECT {public_columns(SESSION_FIELDS)} FROM session;

CREATE TEMP VIEW turns AS
    SELECT t.id, s.id AS session_id, CAST({row_number(t.id)} AS INTEGER) AS turn_index, t.prompt AS user_message,
        t.reply AS assistant_response, iso_time(t.time_ms) COLLATE instant AS timestamp
    FROM session s JOIN turn t ON {row_is_of(t.id, s.key)};

CREATE TEMP VIEW checkpoints AS
    SELECT c.id, s.id AS session_id, {row_number(c.id)} / {ROWS_PER_CHECKPOINT} AS checkpoint_number, c.text AS title,
        (SELECT text FROM checkpoint WHERE id = c.id + 1 + {SECTION_OVERVIEW}) AS overview,
        (SELECT text FROM checkpoint WHERE id = c.id + 1 + {SECTION_HISTORY}) AS history,
        (SELECT text FROM checkpoint WHERE id = c.id + 1 + {SECTION_WORK_DONE}) AS work_done,
        (SELECT text FROM checkpoint WHERE id = c.id + 1 + {SECTION_TECHNICAL_DETAILS}) AS technical_details,
        (SELECT text FROM checkpoint WHERE id = c.id + 1 + {SECTION_IMPORTANT_FILES}) AS important_files,
        (SELECT text FROM checkpoint WHERE id = c.id + 1 + {SECTION_NEXT_STEPS}) AS next_steps,
        iso_time(c.time_ms) COLLATE instant AS created_at
    FROM session s JOIN checkpoint c ON {row_is_of(c.id, s.key)}
    WHERE c.section = {TITLE_SECTION};

CREATE TEMP VIEW session_files AS
    SELECT f.id, s.id AS session_id, f.path AS file_path, CAST(f.tool AS TEXT) AS tool_name,
        CAST(f.turn AS INTEGER) AS turn_index, iso_time(f.time_ms) COLLATE instant AS first_seen_at,
        CAST(f.reads AS INTEGER) AS reads, CAST(f.edits AS INTEGER) AS edits,
        f.edits > 0 AND f.inferred_edits = f.edits AS inferred
    FROM session s JOIN file f ON {row_is_of(f.id, s.key)};

CREATE TEMP VIEW session_refs AS
    SELECT r.id, s.id AS session_id, {REF_TYPE_NAMES(r.type)} AS ref_type,
        r.value AS ref_value, CAST(r.turn AS INTEGER) AS turn_index,
        iso_time(r.time_ms) COLLATE instant AS created_at, r.url, CAST(r.made AS INTEGER) AS made
    FROM session s JOIN ref r ON {row_is_of(r.id, s.key)};

CREATE TEMP VIEW request_index AS
    SELECT e.entry_key AS location, e.text
    FROM container c JOIN container_entry e ON e.id BETWEEN {row_first(c.key)} AND {row_last(c.key)}
    WHERE c.kind = 'requests';

CREATE TEMP VIEW tool_requests AS
    SELECT s.id AS session_id, c.call_id AS tool_call_id, CAST(c.name AS TEXT) AS name, c.arguments AS arguments_json,
        CAST(c.turn AS INTEGER) AS turn_index,
        CASE WHEN c.status <> {CALL_PENDING} THEN c.status = {CALL_OK} END AS success,
        CAST({CALL_STATUS_NAMES(c.status)} AS TEXT) AS status, c.answer AS user_answer
    FROM session s JOIN call c ON {row_is_of(c.id, s.key)};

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
            u.output AS output_tokens, u.flags & {USAGE_BILLED} AS billed,
            usage_cost(u.model, u.flags, u.input, u.cache_read, u.cache_write, u.cache_write_1h, u.output,
                u.web_searches, u.nano_aiu,
                coalesce(s.logged_costs, (SELECT p.logged_costs FROM session p WHERE p.id = s.parent_id))) AS cost_usd,
            CASE WHEN u.flags & {USAGE_BILLED} THEN u.nano_aiu / 1e9 END AS credits,
            CASE WHEN u.flags & {USAGE_PREMIUM} THEN u.premium_requests END AS premium_requests
        FROM session s JOIN spend u ON {row_is_of(u.id, s.key)});

-- The row of a turn or a call gives two events: its start and its end.
CREATE TEMP VIEW event_rows (
    row_id, is_end, session_id, timestamp, type, user_content, assistant_content, tool_start_name, tool_complete_success,
    tool_complete_result_content, usage_model, usage_input_tokens, usage_output_tokens
) AS
    SELECT t.id, false, s.id, iso_time(t.time_ms), 'user.message', t.prompt, NULL, NULL, NULL, NULL, NULL, NULL, NULL
    FROM session s JOIN turn t ON {row_is_of(t.id, s.key)}
    UNION ALL
    SELECT t.id, true, s.id, iso_time(t.end_ms), 'assistant.message',
        NULL, t.reply, NULL, NULL, NULL, NULL, NULL, NULL
    FROM session s JOIN turn t ON {row_is_of(t.id, s.key)}
    WHERE t.reply IS NOT NULL
    UNION ALL
    SELECT u.id, false, s.id, iso_time(u.time_ms), 'assistant.usage',
        NULL, NULL, NULL, NULL, NULL, u.model, u.input, u.output
    FROM session s JOIN spend u ON {row_is_of(u.id, s.key)}
    UNION ALL
    SELECT c.id, false, s.id, iso_time(c.time_ms), 'tool.execution_start',
        NULL, NULL, c.name, NULL, NULL, NULL, NULL, NULL
    FROM session s JOIN call c ON {row_is_of(c.id, s.key)}
    UNION ALL
    SELECT c.id, true, s.id, iso_time(c.end_ms), 'tool.execution_complete',
        NULL, NULL, c.name, c.status = {CALL_OK}, c.output, NULL, NULL, NULL
    FROM session s JOIN call c ON {row_is_of(c.id, s.key)}
    WHERE c.status <> {CALL_PENDING};

-- Those rows, read a session at a time (events_table.h).
CREATE VIRTUAL TABLE temp.events USING events_by_session (
    session_id TEXT, timestamp COLLATE instant, type, user_content TEXT, assistant_content TEXT, tool_start_name TEXT,
    tool_complete_success INTEGER, tool_complete_result_content TEXT, usage_model TEXT, usage_input_tokens INTEGER,
    usage_output_tokens INTEGER
);

CREATE TEMP VIEW session_tags AS
    SELECT DISTINCT m.session_id, m.value AS tag FROM mark m JOIN session s ON s.id = m.session_id
    WHERE m.kind = {MARK_TAG};

CREATE TEMP VIEW session_notes AS
    SELECT DISTINCT m.session_id, m.value AS note FROM mark m JOIN session s ON s.id = m.session_id
    WHERE m.kind = {MARK_NOTE};

CREATE TEMP VIEW commit_bindings AS
    SELECT m.value AS commit_hash, m.session_id, m.detail ->> 'message' AS message,
        (m.detail ->> 'committed_at') COLLATE instant AS committed_at, m.detail ->> 'author_name' AS author_name,
        m.detail ->> 'author_email' AS author_email, m.detail ->> 'changed_files' AS changed_files,
        json_group_array(m.session_id) OVER (
            PARTITION BY m.value ORDER BY m.session_id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        ) AS session_ids,
        s.cwd AS workspace_path
    FROM mark m JOIN session s ON s.id = m.session_id
    WHERE m.kind = {MARK_BOUND}
        AND NOT EXISTS (
            SELECT 1 FROM mark u WHERE u.session_id = m.session_id AND u.kind = {MARK_UNBOUND} AND u.value = m.value)
    GROUP BY m.value, m.session_id;

-- AgentLog's table, for every agent. SQLite works out only the columns that a query uses, and an aggregate takes its
-- rows in the order of the subquery that it reads.
CREATE TEMP VIEW agent_sessions AS
    SELECT s.id, iso_time(s.created_ms) COLLATE instant AS created_at, s.provider,
        coalesce(s.model, (
            SELECT u.model FROM spend u WHERE {row_is_of(u.id, s.key)} AND u.model IS NOT NULL
            GROUP BY u.model ORDER BY sum(u.output) DESC, u.model LIMIT 1)) AS model,
        coalesce(s.client, s.source) AS source, s.cwd AS workspace_path, s.git_root AS git_repo_root,
        (SELECT t.prompt FROM turn t WHERE {row_is_of(t.id, s.key)} ORDER BY t.id LIMIT 1) AS prompt,
        (SELECT group_concat(text, char(10, 10)) FROM (
            SELECT h.text FROM thought h WHERE {row_is_of(h.id, s.key)} ORDER BY h.id)) AS reasoning,
        (SELECT t.reply FROM turn t WHERE {row_is_of(t.id, s.key)} AND t.reply IS NOT NULL
            ORDER BY t.id DESC LIMIT 1) AS response,
        (SELECT m.value FROM mark m WHERE m.session_id = s.id AND m.kind = {MARK_BOUND}
            AND NOT EXISTS (
                SELECT 1 FROM mark u WHERE u.session_id = s.id AND u.kind = {MARK_UNBOUND} AND u.value = m.value)
            ORDER BY m.time_ms DESC, m.value LIMIT 1) AS commit_hash,
        (SELECT json_group_array(path) FROM (
            SELECT iif(substr(f.path, 1, length(s.cwd) + 1) IN (s.cwd || '/', s.cwd || '\'),
                substr(f.path, length(s.cwd) + 2), f.path) AS path
            FROM file f WHERE {row_is_of(f.id, s.key)} AND f.edits > 0 ORDER BY f.id)) AS affected_files,
        CASE WHEN s.created_ms > 0 THEN s.updated_ms - s.created_ms END AS duration_ms,
        (SELECT json_group_array(value) FROM (
            SELECT DISTINCT m.value FROM mark m WHERE m.session_id = s.id AND m.kind = {MARK_TAG} ORDER BY m.value)) AS tags,
        (SELECT group_concat(value, char(10, 10)) FROM (
            SELECT DISTINCT m.value FROM mark m WHERE m.session_id = s.id AND m.kind = {MARK_NOTE}
            ORDER BY m.time_ms, m.value)) AS note,
        json_object('title', s.title, 'repository', s.repository, 'branch', s.branch, 'device', s.device) AS metadata,
        (SELECT json_group_array(json(entry)) FROM (
            SELECT {row_number(t.id)} AS turn, 0 AS place, 0 AS number,
                json_object('role', 'user', 'content', t.prompt, 'timestamp', iso_time(t.time_ms)) AS entry
            FROM turn t WHERE {row_is_of(t.id, s.key)}
            UNION ALL
            SELECT c.turn, 1, c.id,
                json_object('role', 'tool', 'content', coalesce(c.output, ''), 'timestamp', iso_time(c.time_ms),
                    'toolName', c.name, 'toolInput', c.subject)
            FROM call c WHERE {row_is_of(c.id, s.key)}
            UNION ALL
            SELECT {row_number(t.id)}, 2, 0,
                json_object('role', 'assistant', 'content', t.reply, 'timestamp', iso_time(t.end_ms), 'reasoning', (
                    SELECT group_concat(h.text, char(10, 10)) FROM thought h
                    WHERE {row_is_of(h.id, s.key)} AND h.turn = {row_number(t.id)}))
            FROM turn t WHERE {row_is_of(t.id, s.key)} AND t.reply IS NOT NULL
            ORDER BY 1, 2, 3)) AS transcript,
        (SELECT CASE WHEN count(*) THEN json_object(
                'inputTokens', sum(u.input - coalesce(u.cache_read, 0) - coalesce(u.cache_write, 0)),
                'outputTokens', sum(u.output), 'cacheCreationTokens', sum(u.cache_write),
                'cacheReadTokens', sum(u.cache_read), 'apiCallCount', sum(u.requests)) END
            FROM spend u WHERE {row_is_of(u.id, s.key)}) AS token_usage
    FROM session s
    WHERE s.parent_id IS NULL AND s.turn_count > 0;
