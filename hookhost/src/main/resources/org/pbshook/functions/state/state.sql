-- Keys and values are JSON. The size is what an entry counts for.
CREATE TABLE entry (
  hook TEXT NOT NULL,
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  size INTEGER NOT NULL,
  PRIMARY KEY (hook, key)
) WITHOUT ROWID;
CREATE TABLE total (hook TEXT PRIMARY KEY, size INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER added AFTER INSERT ON entry BEGIN
  INSERT INTO total VALUES (new.hook, new.size) ON CONFLICT DO UPDATE SET size = size + new.size; END;
CREATE TRIGGER removed AFTER DELETE ON entry BEGIN
  UPDATE total SET size = size - old.size WHERE hook = old.hook; END;
-- Only read now: the writes that the first release remembered. Receipts.java adds the table that has taken its place.
CREATE TABLE receipt (id INTEGER PRIMARY KEY, write TEXT NOT NULL UNIQUE);
