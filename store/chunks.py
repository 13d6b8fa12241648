"""Large values, kept in pieces: Postgres accepts a value of 540 MiB but cannot send it back."""

from sqlalchemy import Connection, Table, func, insert, select

from store.sqlite import require_room

CHUNK_BYTES = 4 << 20


def write_chunks(connection: Connection, table: Table, owner: str, data: bytes) -> None:
    if connection.dialect.name == "sqlite":
        require_room(connection, len(data))
    view = memoryview(data)
    for position, start in enumerate(range(0, len(data), CHUNK_BYTES)):
        chunk = {"owner": owner, "position": position, "data": view[start : start + CHUNK_BYTES]}
        connection.execute(insert(table), chunk)


def read_chunks(connection: Connection, table: Table, owner: str) -> bytes:
    """The whole value, or no bytes if the owner has none."""
    count = connection.execute(select(func.count()).where(table.c.owner == owner)).scalar_one()
    # One query for each piece, so that the driver never holds the whole value in its wire format.
    piece = select(table.c.data).where(table.c.owner == owner)
    return b"".join(
        connection.execute(piece.where(table.c.position == position)).scalar_one()
        for position in range(count)
    )


def read_range(connection: Connection, table: Table, owner: str, start: int, stop: int | None) -> bytes:
    """A slice of the value, cut by the database, or all from `start` if there is no `stop`."""
    if stop is None:
        return read_chunks(connection, table, owner)[start:]
    parts = []
    for position in range(start // CHUNK_BYTES, -(-stop // CHUNK_BYTES)):
        first, last = max(start - position * CHUNK_BYTES, 0), min(stop - position * CHUNK_BYTES, CHUNK_BYTES)
        part = func.substr(table.c.data, first + 1, last - first, type_=table.c.data.type)
        parts.append(
            connection.scalar(select(part).where(table.c.owner == owner, table.c.position == position))
        )
    return b"".join(filter(None, parts))
