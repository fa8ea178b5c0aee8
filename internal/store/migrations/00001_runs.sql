-- +goose Up
CREATE TABLE runs (
    id           TEXT PRIMARY KEY,
    site         TEXT NOT NULL,
    scope        TEXT NOT NULL,
    flow         TEXT NOT NULL,
    caller       TEXT NOT NULL,
    request_id   TEXT NOT NULL,
    business_key TEXT NOT NULL,
    input        TEXT NOT NULL,
    status       TEXT NOT NULL,
    progress     TEXT NOT NULL DEFAULT '',
    result       TEXT NOT NULL DEFAULT '',
    owner        TEXT NOT NULL,
    fence        BIGINT NOT NULL DEFAULT 1,
    lease_until  BIGINT NOT NULL,
    cancelled    BOOLEAN NOT NULL DEFAULT FALSE,
    resolved     BOOLEAN NOT NULL DEFAULT FALSE,
    binds        BOOLEAN NOT NULL,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL
);

-- The two promises of the journal, held by the database itself.
CREATE UNIQUE INDEX runs_one_for_each_request ON runs (scope, caller, request_id)
    WHERE binds AND status NOT IN ('failed', 'previewed');
CREATE UNIQUE INDEX runs_one_open_for_each_key ON runs (scope, flow, business_key)
    WHERE binds AND business_key <> '' AND status IN ('running', 'unknown', 'partial');

CREATE INDEX runs_by_request ON runs (caller, request_id);
CREATE INDEX runs_by_key ON runs (scope, flow, business_key);
CREATE INDEX runs_by_status ON runs (status, updated_at);
