"""The service's JSON objects as Python values."""

import json
from typing import Any


class Record(dict[str, Any]):
    """A dict whose fields can also be read as attributes: `job.state` is `job["state"]`.

    A field that is named like a method of dict, such as `values`, needs the brackets.
    """

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"There is no field {name!r}. The fields are {', '.join(self)}.") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


def read_record(content: bytes) -> Record:
    return json.loads(content, object_hook=Record)
