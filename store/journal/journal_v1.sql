-- Format 1. Released formats never change: a change is a further file and a row in MIGRATIONS.
CREATE TABLE mark (
    session_id TEXT NOT NULL,
    kind TEXT NOT NULL, -- tag, note, name, star, hidden, bound or unbound
    value TEXT NOT NULL,
    detail TEXT,
    time_ms INTEGER NOT NULL,
    UNIQUE (session_id, kind, value)
);
CREATE TABLE log_entry (id INTEGER PRIMARY KEY, session_id TEXT NOT NULL, entry TEXT NOT NULL);
CREATE INDEX log_entry_by_session ON log_entry (session_id);
CREATE TABLE remembered (name TEXT PRIMARY KEY, value TEXT NOT NULL);
