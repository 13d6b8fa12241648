"""Idempotency keys, which let a client repeat a request without doubling its effect."""

import hashlib
from dataclasses import dataclass

from sqlalchemy import Connection, Table, select

from softmargin.errors import ConflictError


@dataclass(frozen=True)
class Idempotency:
    key: str
    fingerprint: str  # a digest of everything that the request says

    @property
    def digest(self) -> str:
        """The key at a length that an index can hold."""
        return hashlib.sha256(self.key.encode(errors="surrogatepass")).hexdigest()

    @property
    def values(self) -> dict[str, str]:
        return {"idempotency_key": self.digest, "fingerprint": self.fingerprint}

    def find_earlier(self, connection: Connection, table: Table) -> str | None:
        """The id of the job or version that a request with this key has made."""
        keyed = select(table).where(table.c.idempotency_key == self.digest)
        earlier = connection.execute(keyed).first()
        if earlier is not None and earlier.fingerprint != self.fingerprint:
            owner = f"job {earlier.id}" if table.name == "jobs" else f"{earlier.name}@{earlier.version}"
            raise ConflictError(
                f"This Idempotency-Key belongs to {owner}, whose request was different. "
                "Use a new key for a new request."
            )
        return None if earlier is None else earlier.id
