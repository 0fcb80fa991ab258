"""YAML as it was typed: every value is text, and every collection knows its lines."""

from pathlib import Path
from typing import Any

import yaml

from ..records.faults import InputError
from .json_lines import read_text
from .tables import unfenced

_MOST_VALUES = 1_000_000


class Items(list[Any]):
    lines: list[int]


class Fields(dict[str, Any]):
    line: int


def yaml_documents(path: Path) -> list[Any]:
    """So the text 010 isn't the number 8, and `no` isn't false."""
    left = _MOST_VALUES

    def convert(node: yaml.Node) -> Any:
        nonlocal left
        if (left := left - 1) < 0:
            raise InputError(f"{path}: its aliases repeat too much")
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            items = Items(map(convert, node.value))
            items.lines = [item.start_mark.line + 1 for item in node.value]
            return items
        fields, inherited = Fields(), {}
        fields.line = node.start_mark.line + 1
        for key, value in node.value:
            name, converted = str(convert(key)), convert(value)
            if name in fields:
                raise InputError(f"{path}, line {key.start_mark.line + 1}: {name} is given twice")
            if name == "<<" and isinstance(converted, dict):
                inherited = converted
            else:
                fields[name] = converted
        fields.update({name: value for name, value in inherited.items() if name not in fields})
        return fields

    try:
        nodes = yaml.compose_all(unfenced(read_text(path)), yaml.BaseLoader)
        return [document for node in nodes if (document := convert(node))]
    except yaml.MarkedYAMLError as error:
        place = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{place}: not YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not YAML: {' '.join(str(error).split())}") from None
