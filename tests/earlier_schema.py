"""Makes a test's store look as an earlier release left it, so that the later migrations can run on it."""

from contextlib import closing

import apsw

from consolidator.store.db.schema import migration


def go_back_to_schema(product, version):
    """Drops the tables, indexes, triggers and columns that came later."""
    objects = "SELECT type, name FROM sqlite_schema WHERE sql NOT NULL ORDER BY type = 'table'"
    columns = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    file = str(product.home / "consolidator.sqlite3")
    with closing(apsw.Connection("")) as then, closing(apsw.Connection(file)) as db:
        for number in range(1, version + 1):
            then.execute(migration(number))
        for query, statement in ((objects, "DROP {} {}"), (columns, "ALTER TABLE {} DROP COLUMN {}")):
            earlier = set(then.execute(query))
            for row in db.execute(query).fetchall():
                if row not in earlier:
                    db.execute(statement.format(*row))
        db.execute(f"PRAGMA user_version = {version}")
