-- Format 1. Times are seconds since 1970. An epoch is the usage file's time of last decay when an amount was right.
CREATE TABLE adjustment (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL UNIQUE,
  time INTEGER NOT NULL,
  kind TEXT NOT NULL,
  entity TEXT NOT NULL,
  amount REAL NOT NULL,
  epoch INTEGER NOT NULL,
  who TEXT NOT NULL,
  why TEXT NOT NULL,
  state TEXT NOT NULL,
  -- The entity's usage in the file that it went into.
  result REAL
);
CREATE INDEX pending ON adjustment (id) WHERE state IN ('QUEUED', 'SENT');
-- The one batch that may be on its way to the scheduler.
CREATE TABLE batch (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  written BLOB NOT NULL,
  epoch_before INTEGER NOT NULL,
  epoch_after INTEGER NOT NULL,
  period INTEGER NOT NULL,
  direct INTEGER NOT NULL,
  touched INTEGER NOT NULL
);
-- The last good usage file. While there is a batch, it is the file that the batch was made from.
CREATE TABLE copy (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  time INTEGER NOT NULL,
  pbsfs_edit INTEGER NOT NULL,
  usage BLOB NOT NULL
);
-- Charges by the scheduler that no run has been matched with yet. "gross" is before decay.
CREATE TABLE accrual (
  id INTEGER PRIMARY KEY,
  entity TEXT NOT NULL,
  amount REAL NOT NULL,
  gross REAL NOT NULL,
  epoch INTEGER NOT NULL,
  since INTEGER NOT NULL,
  until INTEGER NOT NULL,
  offered INTEGER NOT NULL
);
CREATE INDEX accrual_entity ON accrual (entity);
CREATE INDEX accrual_fresh ON accrual (id) WHERE NOT offered;
-- What the scheduler has charged each run of a job.
CREATE TABLE run (
  key TEXT PRIMARY KEY,
  entity TEXT NOT NULL,
  start INTEGER NOT NULL,
  used TEXT NOT NULL,
  due REAL NOT NULL,
  gross REAL NOT NULL,
  amount REAL NOT NULL,
  epoch INTEGER NOT NULL,
  estimated INTEGER NOT NULL,
  state TEXT NOT NULL,
  time INTEGER NOT NULL
);
CREATE INDEX running ON run (key) WHERE state = 'RUNNING';
CREATE TABLE setting (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
