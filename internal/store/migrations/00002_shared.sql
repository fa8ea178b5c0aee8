-- +goose Up
ALTER TABLE runs ADD COLUMN role TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN approval TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN checked TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN trail TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN enqueued BOOLEAN NOT NULL DEFAULT FALSE;

DROP INDEX runs_one_open_for_each_key;
CREATE UNIQUE INDEX runs_one_open_for_each_key ON runs (scope, flow, business_key)
    WHERE binds AND business_key <> '' AND status NOT IN ('failed', 'previewed', 'succeeded');
CREATE INDEX runs_by_lease ON runs (status, lease_until);
CREATE INDEX runs_by_time ON runs (created_at);

CREATE TABLE locks (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    ticket      BIGINT NOT NULL,
    weight      BIGINT NOT NULL,
    lease_until BIGINT NOT NULL
);

CREATE TABLE entries (
    name       TEXT PRIMARY KEY,
    content    TEXT NOT NULL,
    updated_at BIGINT NOT NULL
);

CREATE TABLE tokens (
    hash       TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    revoked    BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE audit (
    number    BIGINT PRIMARY KEY,
    at        BIGINT NOT NULL,
    caller    TEXT NOT NULL,
    tool      TEXT NOT NULL,
    arguments TEXT NOT NULL,
    outcome   TEXT NOT NULL,
    millis    BIGINT NOT NULL,
    run       TEXT NOT NULL,
    hash      TEXT NOT NULL
);
CREATE INDEX audit_by_time ON audit (at);
CREATE INDEX audit_by_run ON audit (run) WHERE run <> '';
