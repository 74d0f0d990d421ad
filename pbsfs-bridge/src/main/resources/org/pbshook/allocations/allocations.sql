-- Amounts are cpu-milliseconds, times are seconds since 1970, and days are written as 2027-01-31.
-- Members are separated by commas, and a project without any is open to all. Its debt is what no grant could pay.
CREATE TABLE project (
  name TEXT PRIMARY KEY,
  members TEXT NOT NULL DEFAULT '',
  debt INTEGER NOT NULL DEFAULT 0,
  reserved INTEGER NOT NULL DEFAULT 0,
  running INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE project_grant (
  id INTEGER PRIMARY KEY,
  project TEXT NOT NULL,
  amount INTEGER NOT NULL,
  spent INTEGER NOT NULL,
  first_day TEXT NOT NULL,
  last_day TEXT
);
CREATE INDEX grant_by_project ON project_grant (project);
-- The history. An amount is what the entry adds to the project's hours, so a charge is negative.
CREATE TABLE entry (
  id INTEGER PRIMARY KEY,
  time INTEGER NOT NULL,
  project TEXT NOT NULL,
  kind TEXT NOT NULL,
  amount INTEGER NOT NULL,
  grant_id INTEGER NOT NULL,
  job TEXT NOT NULL,
  user TEXT NOT NULL,
  detail TEXT NOT NULL,
  author TEXT NOT NULL,
  why TEXT NOT NULL,
  key TEXT UNIQUE
);
CREATE INDEX entry_by_job ON entry (job);
CREATE INDEX entry_by_project ON entry (project, time);
-- Which grants have paid for a charge, less refunds. Grant 0 stands for the project's debt.
CREATE TABLE payment (
  entry INTEGER NOT NULL,
  grant_id INTEGER NOT NULL,
  project TEXT NOT NULL,
  amount INTEGER NOT NULL,
  PRIMARY KEY (entry, grant_id)
) WITHOUT ROWID;
CREATE INDEX debt_by_project ON payment (project) WHERE grant_id = 0;
-- Charges less refunds, by the day of the charge in days since 1970.
CREATE TABLE daily_use (
  project TEXT NOT NULL,
  day INTEGER NOT NULL,
  amount INTEGER NOT NULL,
  PRIMARY KEY (project, day)
) WITHOUT ROWID;
-- Reservation.java describes the columns. Times are in milliseconds here.
CREATE TABLE reservation (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  job TEXT NOT NULL,
  project TEXT NOT NULL,
  user TEXT NOT NULL,
  rate TEXT NOT NULL,
  runs INTEGER NOT NULL,
  run_cost INTEGER NOT NULL,
  amount INTEGER NOT NULL,
  time INTEGER NOT NULL,
  PRIMARY KEY (name, kind)
) WITHOUT ROWID;
CREATE INDEX reservation_by_job ON reservation (job) WHERE job != '';
CREATE INDEX request_by_time ON reservation (time) WHERE kind = 'REQUEST';
CREATE INDEX request_by_user ON reservation (project, user, run_cost, runs, time) WHERE kind = 'REQUEST';
CREATE INDEX deferred_job ON reservation (project, run_cost) WHERE kind = 'JOB' AND time > 0;
CREATE INDEX waiting_array ON reservation (job) WHERE kind = 'JOB' AND runs > 0 AND instr(job, '[');
CREATE TRIGGER reserved AFTER INSERT ON reservation BEGIN
  UPDATE project SET reserved = reserved + new.amount, running = running + new.amount * (new.kind = 'RUN')
  WHERE name = new.project; END;
CREATE TRIGGER released AFTER DELETE ON reservation BEGIN
  UPDATE project SET reserved = reserved - old.amount, running = running - old.amount * (old.kind = 'RUN')
  WHERE name = old.project; END;
