"""YAML as plain dicts, lists and text.

Scalars stay text, because YAML's own typing reads `no` as false and `1e-4` as a word; the
settings' types convert them afterwards.
"""

import re
from typing import Any

import yaml

from topiccli.errors import InputError

MAX_NESTING = 32
MAX_VALUES = 1_000_000
_NULLS = {"", "~", "null", "Null", "NULL"}
# Text copied from a web page has no-break spaces in its indents and after its colons.
_PASTED_SPACES = re.compile("(?m)(?:^|(?<=[:,-]))[ \xa0]+")


class _Loader(yaml.BaseLoader):
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise yaml.YAMLError(f"it is nested more than {MAX_NESTING} levels deep")
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


def parse_yaml(text: str, origin: str) -> Any:
    """Return the text's dicts, lists and strings. `origin` names it at the start of an error."""
    values = 0

    def plain(node: yaml.Node, depth: int) -> Any:
        nonlocal values
        values += 1
        if depth > MAX_NESTING or values > MAX_VALUES:
            raise yaml.YAMLError(f"it expands past {MAX_NESTING} levels or {MAX_VALUES:,} values")
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [plain(item, depth + 1) for item in node.value]
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{origin}, line {line}: a key must be a plain name.")
            if key.value in mapping:
                raise InputError(f"{origin}, line {line}: '{key.value}' is repeated. Keep one.")
            mapping[key.value] = None if _is_null(value) else plain(value, depth + 1)
        return mapping

    try:
        root = yaml.compose(_PASTED_SPACES.sub(lambda run: " " * len(run[0]), text), _Loader)
        return None if root is None or _is_null(root) else plain(root, 0)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = str(error.problem).replace("character '\\t'", "a tab (indent with spaces)")
        raise InputError(f"{origin}{line}: not valid YAML: {problem}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{origin}: cannot be read as YAML: {error}.") from None


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NULLS
