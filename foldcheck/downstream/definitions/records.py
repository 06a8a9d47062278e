"""TableGen's records, from the JSON that it dumps."""

import json
from typing import Any


class Record:
    """A field that is missing or unset is `None`, and one that names a record is that record."""

    def __init__(self, records: "Records", name: str) -> None:
        self._records = records
        self._fields = records.table[name]
        self.name = name

    def is_a(self, *classes: str) -> bool:
        return any(name in self._fields["!superclasses"] for name in classes)

    def __getitem__(self, field: str) -> Any:
        return self._value(self._fields.get(field))

    def _value(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._value(item) for item in value]
        if not isinstance(value, dict):
            return value
        if value["kind"] == "dag":
            return [(name or "", self._value(item)) for item, name in value["args"]]
        return Record(self._records, value["def"]) if value["kind"] == "def" else None

    def traits(self) -> list["Record"]:
        """With the lists among them, such as `Pure`, spelt out too."""
        direct = [trait for trait in self["traits"] or () if isinstance(trait, Record)]
        return [each for trait in direct for each in (trait, *trait.traits())]


class Records:
    def __init__(self, dump: str) -> None:
        self.table = json.loads(dump)

    def of(self, *classes: str) -> list[Record]:
        names = [name for each in classes for name in self.table["!instanceof"].get(each, ())]
        return [Record(self, name) for name in dict.fromkeys(names)]
