-- The record is an Entry as JSON, which lacks its id, and its job if that was not known in time. The other columns
-- are for searching: time is in milliseconds, number is the job's sequence number, and hooks is /NAME=VERDICT/...
CREATE TABLE decision (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time INTEGER NOT NULL,
  event TEXT NOT NULL,
  user TEXT NOT NULL,
  requestor TEXT NOT NULL,
  job TEXT NOT NULL,
  number INTEGER,
  verdict TEXT NOT NULL,
  hooks TEXT NOT NULL,
  record BLOB NOT NULL
);
CREATE INDEX decision_by_number ON decision (number) WHERE number IS NOT NULL;
