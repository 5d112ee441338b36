-- The index. It is a cache: any change to this file has it rebuilt.
--
-- A record's id is made of its session's key, its kind and its number (row_id.h). So a session's rows lie together
-- and need no second index, and a search hit's rowid tells its session, its kind and its row.
-- Times are milliseconds, 0 where unknown. Enumerations are those of store/record/history.h.
-- Names in braces are those of sql_names.h.

CREATE TABLE meta (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('generation', abs(random() % 1000000000000)), ('slots_taken', 0), ('placed', 0), ('has_held_text', 0),
    ('journal', 0), ('hidden', 0), ('survey', 0), ('unsettled', 0), ('purge_due', 0);

-- What was read, and how to carry on.

CREATE TABLE unit (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    signature INTEGER NOT NULL DEFAULT 0,      -- of all its files; 0 until a read has finished
    base_signature INTEGER NOT NULL DEFAULT 0, -- of those whose change takes a read from the start
    archive_stamp INTEGER,                     -- of its file in the archive as written; NULL if it is not kept there
    log_lines INTEGER NOT NULL DEFAULT 0,      -- read so far
    withheld INTEGER NOT NULL DEFAULT {WITHHELD_NOT},
    holds_copy INTEGER NOT NULL DEFAULT 0,     -- it comes from the archive or another device
    parent_id TEXT,
    copied_from TEXT                           -- what its log says that it is a fork of
);
CREATE TABLE unit_detail (key INTEGER PRIMARY KEY, files TEXT NOT NULL, state TEXT);
CREATE TABLE seen (id INTEGER PRIMARY KEY, hashes BLOB NOT NULL);
CREATE TABLE claim (
    uid INTEGER NOT NULL, unit INTEGER NOT NULL, PRIMARY KEY (uid, unit)
) WITHOUT ROWID;
CREATE TABLE claim_list (id INTEGER PRIMARY KEY, claims BLOB NOT NULL); -- the same by unit, as struct claim
CREATE TABLE contender (unit INTEGER PRIMARY KEY, lost BLOB, lost_to TEXT); -- units that share claims
CREATE TABLE container (
    key INTEGER PRIMARY KEY, path TEXT NOT NULL, kind TEXT NOT NULL, stamp INTEGER NOT NULL, warning TEXT
);
CREATE TABLE container_entry (
    id INTEGER PRIMARY KEY, entry_key TEXT NOT NULL, stamp INTEGER NOT NULL, time_ms INTEGER NOT NULL, text TEXT
);
CREATE TABLE unanswered_folder (path TEXT PRIMARY KEY, timeouts INTEGER NOT NULL) WITHOUT ROWID; -- git hung on it
CREATE TABLE root (source TEXT NOT NULL, path TEXT NOT NULL, state TEXT NOT NULL, identity INTEGER NOT NULL);
CREATE TABLE problem (
    unit INTEGER NOT NULL, -- 0: found by the last refresh, outside any session
    source TEXT NOT NULL, path TEXT NOT NULL, line INTEGER NOT NULL, cause TEXT NOT NULL,
    records INTEGER NOT NULL, lasting INTEGER NOT NULL,
    PRIMARY KEY (unit, path, line, cause)
) WITHOUT ROWID;
CREATE TABLE unknown_name (
    unit INTEGER NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, count INTEGER NOT NULL,
    PRIMARY KEY (unit, kind, name)
) WITHOUT ROWID;

-- The records.

CREATE TABLE session (
    key INTEGER PRIMARY KEY,
    slot INTEGER NOT NULL, -- in word_start
    updated_ms INTEGER NOT NULL, created_ms INTEGER NOT NULL,
    turn_count INTEGER NOT NULL, unlisted INTEGER NOT NULL, archived INTEGER NOT NULL,
    repository_guessed INTEGER NOT NULL,
    starred INTEGER NOT NULL DEFAULT 0,
    prose_bytes INTEGER NOT NULL DEFAULT 0, -- of its prompts and replies, for ranking
    id TEXT NOT NULL, parent_id TEXT, title TEXT NOT NULL DEFAULT '', repository TEXT, branch TEXT,
    source TEXT NOT NULL, agent_name TEXT, device TEXT,
    handed_off_from TEXT,
    forked_from TEXT, cwd TEXT, git_root TEXT, host_type TEXT, provider TEXT, agent_description TEXT,
    last_cwd TEXT, visited_folders TEXT, client TEXT, model TEXT,
    name TEXT, generated_title TEXT, logged_costs TEXT, summary TEXT
);
CREATE UNIQUE INDEX session_by_id ON session (id);
CREATE INDEX session_by_parent ON session (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX session_by_branch ON session (branch);
CREATE INDEX session_by_repository ON session (repository);
CREATE INDEX session_by_time ON session (updated_ms DESC, id);
CREATE INDEX session_listed ON session (repository, updated_ms, parent_id, turn_count, unlisted)
    WHERE parent_id IS NULL AND turn_count > 0 AND NOT unlisted;

-- A session's repository as it was read, and as the other sessions then settled it (store/index/places.h).
CREATE TABLE place (
    key INTEGER PRIMARY KEY,
    clues INTEGER NOT NULL, -- a hash of all that its grouping depends on
    given TEXT, given_guessed INTEGER NOT NULL, settled TEXT, settled_guessed INTEGER NOT NULL,
    checkout TEXT           -- of a repository that is known only by its folder
);
CREATE TABLE label (id INTEGER PRIMARY KEY, text TEXT NOT NULL); -- title, summary, tags and notes, for search
CREATE TABLE turn (
    id INTEGER PRIMARY KEY, time_ms INTEGER NOT NULL, end_ms INTEGER NOT NULL, outcome INTEGER NOT NULL, error TEXT,
    prompt TEXT NOT NULL, reply TEXT
);
CREATE TABLE call (
    id INTEGER PRIMARY KEY, turn INTEGER, kind INTEGER NOT NULL, status INTEGER NOT NULL,
    time_ms INTEGER NOT NULL, end_ms INTEGER NOT NULL, exit_code INTEGER NOT NULL, by_user INTEGER NOT NULL,
    output_size INTEGER NOT NULL, reply_offset INTEGER NOT NULL, start_offset INTEGER, end_offset INTEGER,
    name TEXT, agent TEXT, subject TEXT, output TEXT, call_id TEXT, arguments TEXT, answer TEXT
);
CREATE TABLE thought (
    id INTEGER PRIMARY KEY, turn INTEGER, next_call INTEGER NOT NULL, reply_offset INTEGER NOT NULL, text TEXT NOT NULL
);
CREATE TABLE file ( -- one row for each path, with its first touch
    id INTEGER PRIMARY KEY, path TEXT NOT NULL, tool TEXT, turn INTEGER, time_ms INTEGER NOT NULL,
    reads INTEGER NOT NULL, edits INTEGER NOT NULL, inferred_edits INTEGER NOT NULL
);
CREATE TABLE touch (
    id INTEGER PRIMARY KEY, file INTEGER NOT NULL, turn INTEGER, call INTEGER, kind INTEGER NOT NULL,
    time_ms INTEGER NOT NULL, tool TEXT, inferred INTEGER NOT NULL
);
CREATE TABLE ref (
    id INTEGER PRIMARY KEY, type INTEGER NOT NULL, value TEXT NOT NULL, url TEXT, turn INTEGER,
    time_ms INTEGER NOT NULL, made INTEGER NOT NULL, title TEXT, branch TEXT,
    merged INTEGER NOT NULL, merged_ms INTEGER NOT NULL
);
-- A checkpoint has ROWS_PER_CHECKPOINT numbers. The first row has its title, and its sections follow.
CREATE TABLE checkpoint (
    id INTEGER PRIMARY KEY, section INTEGER NOT NULL, turn INTEGER, time_ms INTEGER NOT NULL, text TEXT
);
CREATE TABLE spend (
    id INTEGER PRIMARY KEY, time_ms INTEGER NOT NULL, turn INTEGER, model TEXT, flags INTEGER NOT NULL,
    requests INTEGER, input INTEGER, cache_read INTEGER, cache_write INTEGER, cache_write_1h INTEGER NOT NULL,
    output INTEGER, web_searches INTEGER NOT NULL, nano_aiu INTEGER NOT NULL, premium_requests REAL NOT NULL
);
-- The same again, many to a row (store/schema/spend_pack.h): a cost report reads them all, and SQLite's columns are slow.
CREATE TABLE spend_pack (id INTEGER PRIMARY KEY, usage BLOB NOT NULL);
CREATE TABLE mark (
    session_id TEXT NOT NULL, kind INTEGER NOT NULL, value TEXT NOT NULL, detail TEXT, time_ms INTEGER NOT NULL,
    unit INTEGER NOT NULL -- where it was found; 0 is the journal
);
CREATE INDEX mark_by_session ON mark (session_id, kind);
CREATE INDEX mark_by_unit ON mark (unit);

-- Search. `document` is all that is searched.

CREATE VIEW document (id, turn, content, source_type, source_id) AS
    SELECT id, NULL, text, 'meta', 'meta' FROM label
    UNION ALL
    SELECT id, {row_number(id)}, prompt || coalesce(char(10) || reply, '') || coalesce(char(10) || error, ''),
        'turn', 'turn:' || {row_number(id)}
    FROM turn
    UNION ALL
    SELECT id, turn, text, 'checkpoint_' || name,
        'ckpt:' || ({row_number(id)} / {ROWS_PER_CHECKPOINT}) || ':checkpoint_' || name
    FROM (
        SELECT id, turn, text, CASE section WHEN {TITLE_SECTION} THEN 'title'
            WHEN {SECTION_TECHNICAL_DETAILS} THEN 'technical' WHEN {SECTION_IMPORTANT_FILES} THEN 'files'
            ELSE {SECTION_NAMES(section)} END AS name
        FROM checkpoint WHERE text IS NOT NULL)
    UNION ALL
    SELECT id, turn, path, 'file', 'file:' || path FROM file
    UNION ALL
    SELECT id, turn, value || coalesce(' ' || url, ''), 'ref', 'ref:' || value FROM ref
    UNION ALL -- what the user said to a call, commands run, and what failed calls printed
    SELECT id, turn, coalesce(answer || char(10), '') ||
        CASE WHEN kind = {CALL_SHELL} THEN coalesce(subject, '') ELSE '' END ||
        CASE WHEN status = {CALL_FAILED} THEN coalesce(char(10) || output, '') ELSE '' END,
        CASE WHEN answer IS NULL THEN 'tool' ELSE 'answer' END, 'tool:' || {row_number(id)}
    FROM call WHERE kind = {CALL_SHELL} OR status = {CALL_FAILED} OR answer IS NOT NULL;

CREATE VIEW search_content AS
    SELECT d.id, d.content, (SELECT id FROM session WHERE key = {row_session(d.id)}) AS session_id, d.source_type,
        (SELECT id FROM session WHERE key = {row_session(d.id)}) || ':' || d.source_id AS source_id
    FROM document d;

CREATE VIRTUAL TABLE search_index USING fts5 (
    content, session_id UNINDEXED, source_type UNINDEXED, source_id UNINDEXED,
    content = 'search_content', content_rowid = 'id', tokenize = 'daybook'
);

-- Pending terms are kept in linked lists, which are several times slower once they no longer fit the CPU's cache.
INSERT INTO search_index (search_index, rank) VALUES ('hashsize', 1000000), ('automerge', 12), ('crisismerge', 32);

-- Which sessions have a word that starts so (store/schema/word_start.h). It answers for short prefixes and short words,
-- which are in so many documents that search_index would take too long for a keystroke.
CREATE TABLE word_start (id INTEGER PRIMARY KEY, entries BLOB NOT NULL);

-- The documents' words, in which to look for what a typed word may have meant: in order, and again as lines of long
-- texts, which are far quicker to scan. FTS5's own list cannot be read without all that it says of each word.
CREATE TABLE word (text TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE word_page (id INTEGER PRIMARY KEY, words TEXT NOT NULL); -- a line feed on either side of each

-- Which words the output and written code of some calls may have (store/schema/bulk_filter.h).
CREATE TABLE bulk_stretch (
    id INTEGER PRIMARY KEY, session INTEGER NOT NULL, first_call INTEGER NOT NULL, last_call INTEGER NOT NULL
);
CREATE INDEX bulk_stretch_by_session ON bulk_stretch (session);
CREATE TABLE bulk_shelf (id INTEGER PRIMARY KEY, slices BLOB NOT NULL);

CREATE TABLE path_list (key INTEGER PRIMARY KEY, paths TEXT NOT NULL); -- by session (store/schema/path_list.h)
