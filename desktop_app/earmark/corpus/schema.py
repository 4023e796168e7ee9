"""The tables of project.sqlite. A change to a released version adds a step to MIGRATIONS."""

APPLICATION_ID = 0x4561726D  # "Earm"

_VERSION_1 = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE recordings (
        id TEXT PRIMARY KEY, path TEXT NOT NULL, relative_path TEXT NOT NULL, duration REAL NOT NULL,
        sample_rate INTEGER NOT NULL, channels INTEGER NOT NULL, size INTEGER NOT NULL,
        modified INTEGER NOT NULL, restricted INTEGER NOT NULL, cut INTEGER NOT NULL)""",
    "CREATE INDEX recordings_by_path ON recordings (path)",
    # `turns` counts how often it was retired or revived, which tells which of two copies knows better.
    """CREATE TABLE items (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, recording TEXT REFERENCES recordings,
        start REAL NOT NULL, end REAL NOT NULL, channel INTEGER, speaker TEXT NOT NULL,
        recorded TEXT NOT NULL, kind TEXT NOT NULL, parents TEXT NOT NULL, source TEXT NOT NULL,
        extra TEXT NOT NULL, draw REAL NOT NULL, retired INTEGER NOT NULL DEFAULT 0,
        turns INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX items_by_recording ON items (recording, start)",
    "CREATE INDEX items_by_draw ON items (draw)",
    """CREATE TABLE answers (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, item TEXT NOT NULL REFERENCES items (id),
        task TEXT NOT NULL, value TEXT NOT NULL, how TEXT NOT NULL, author TEXT NOT NULL,
        time TEXT NOT NULL, seconds REAL NOT NULL)""",
    "CREATE INDEX answers_by_item ON answers (item, task, number)",
    "CREATE TRIGGER answers_stay BEFORE DELETE ON answers BEGIN SELECT RAISE(ABORT, 'append-only'); END",
    "CREATE TRIGGER answers_hold BEFORE UPDATE ON answers BEGIN SELECT RAISE(ABORT, 'append-only'); END",
    # By number, not by time: a field laptop's clock can jump backwards.
    """CREATE VIEW current_answers AS SELECT * FROM answers AS a WHERE how != 'cleared'
        AND number = (SELECT max(number) FROM answers WHERE task = a.task AND item = a.item)""",
    """CREATE TABLE unfinished (
        task TEXT NOT NULL, item TEXT NOT NULL REFERENCES items (id), text TEXT NOT NULL,
        draft TEXT NOT NULL, begun_on TEXT, PRIMARY KEY (task, item))""",
    """CREATE TABLE originals (
        number INTEGER PRIMARY KEY, name TEXT NOT NULL, kind TEXT NOT NULL, recording TEXT NOT NULL,
        source TEXT NOT NULL, details TEXT NOT NULL, UNIQUE (recording, name))""",
    """CREATE TABLE exchanges (
        number INTEGER PRIMARY KEY, recording TEXT NOT NULL, digest TEXT NOT NULL, path TEXT NOT NULL,
        state TEXT NOT NULL, UNIQUE (recording, digest))""",
    "CREATE INDEX exchanges_by_path ON exchanges (path)",
    """CREATE TABLE conflicts (
        answer TEXT PRIMARY KEY REFERENCES answers (id), against TEXT NOT NULL REFERENCES answers (id),
        source TEXT NOT NULL)""",
    "CREATE INDEX conflicts_by_against ON conflicts (against)",
    """CREATE TABLE checks (
        task TEXT NOT NULL, item TEXT NOT NULL REFERENCES items (id), mixed INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (task, item))""",
    """CREATE TABLE queue (
        task TEXT NOT NULL, batch INTEGER NOT NULL, position INTEGER NOT NULL,
        item TEXT NOT NULL REFERENCES items (id), reason TEXT NOT NULL, touched INTEGER NOT NULL,
        PRIMARY KEY (task, batch, position))""",
    "CREATE INDEX queue_by_item ON queue (item)",
    """CREATE TABLE models (
        id TEXT PRIMARY KEY, task TEXT NOT NULL, number INTEGER NOT NULL, time TEXT NOT NULL,
        answers INTEGER NOT NULL, minutes REAL NOT NULL, characters INTEGER NOT NULL,
        seconds_spent REAL NOT NULL, learned TEXT NOT NULL, details TEXT NOT NULL, UNIQUE (task, number))""",
    """CREATE TABLE check_drafts (
        model TEXT NOT NULL REFERENCES models ON DELETE CASCADE, item TEXT NOT NULL REFERENCES items (id),
        value TEXT NOT NULL, PRIMARY KEY (model, item)) WITHOUT ROWID""",
    # An item with no drafts is on no point of the curve.
    """CREATE TRIGGER mixed_checks_measure_nothing BEFORE INSERT ON check_drafts WHEN EXISTS (
        SELECT 1 FROM checks JOIN models USING (task) WHERE id = new.model AND item = new.item AND mixed)
        BEGIN SELECT RAISE(IGNORE); END""",
)

_VERSION_2 = (
    """CREATE TABLE label_sets (
        task TEXT PRIMARY KEY, name TEXT NOT NULL, classes TEXT NOT NULL, choices TEXT NOT NULL,
        removed INTEGER NOT NULL)""",
    # The segments that a set of sounds asks about.
    """CREATE TABLE members (
        task TEXT NOT NULL REFERENCES label_sets, item TEXT NOT NULL REFERENCES items (id),
        PRIMARY KEY (task, item)) WITHOUT ROWID""",
)

# MIGRATIONS[v] takes a database from version v to v + 1.
MIGRATIONS: tuple[tuple[str, ...], ...] = (_VERSION_1, _VERSION_2)
VERSION = len(MIGRATIONS)
