"""This module brings a tool's schema within what providers accept.

A schema that they refuse fails every request.

A schema may only become looser: the tool is the judge of its own arguments.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

from kxen_desktop.providers.loose_json import pick, pick_list
from kxen_desktop.providers.profiles import Profile

Schema = dict[str, Any]

_UNIONS = ("anyOf", "oneOf", "allOf")
_NOT_AT_THE_TOP = (*_UNIONS, "enum", "const", "not", "if", "then", "else", "$ref", "$schema")
_DEFINITIONS = ("$defs", "definitions")
_BY_NAME = ("properties", "patternProperties", *_DEFINITIONS)
_LITERALS = ("const", "default", "enum", "examples")
# References can multiply, so only so many are followed. What lies beyond takes any value.
_MOST_REFERENCES, _MOST_LEVELS = 200, 32


def fitted(schema: Schema, profile: Profile) -> Schema:
    """Return the schema with a plain object at the top.

    Anthropic, OpenAI and xAI each insist on that.
    """
    references = count()
    properties, required = _fields(schema, schema, references, 0)
    rest = {key: it for key, it in schema.items() if key not in (*_NOT_AT_THE_TOP, "required")}
    top = rest | {"type": "object", "properties": properties}
    top |= {"required": required} if required else {}
    if not profile.inlines_references:
        return top
    bare = {key: it for key, it in top.items() if key not in _DEFINITIONS}
    inlined: Schema = _inlined(bare, schema, references, ())
    return inlined


def _fields(
    schema: object, root: Schema, references: Iterator[int], level: int
) -> tuple[Schema, list[str]]:
    """Return the properties of all the schema's branches, and those that every one requires."""
    if not isinstance(schema, dict) or level > _MOST_LEVELS:
        return {}, []
    own = schema.get("properties")
    properties = dict(own) if isinstance(own, dict) else {}
    required = [it for it in pick_list(schema, "required") if isinstance(it, str)]
    groups = [(union, pick_list(schema, union)) for union in _UNIONS]
    if "$ref" in schema and next(references) < _MOST_REFERENCES:
        groups.append(("allOf", [_target(schema["$ref"], root)]))
    for union, branches in groups:
        found = [_fields(it, root, references, level + 1) for it in branches]
        for name in dict.fromkeys(name for its_own, _ in found for name in its_own):
            forms = [its_own[name] for its_own, _ in found if name in its_own]
            is_one = all(it == forms[0] for it in forms)
            properties.setdefault(name, forms[0] if is_one else {"anyOf": forms})
        needs = any if union == "allOf" else all
        names = [name for _, its_names in found for name in its_names]
        required += [it for it in names if needs(it in its_names for _, its_names in found)]
    return properties, [it for it in dict.fromkeys(required) if level or it in properties]


def _inlined(node: Any, root: Schema, references: Iterator[int], within: tuple[Any, ...]) -> Any:
    if isinstance(node, list):
        return [_inlined(it, root, references, within) for it in node]
    if not isinstance(node, dict):
        return node
    result: Schema = {}
    for key, value in node.items():
        if key in _BY_NAME and isinstance(value, dict):
            result[key] = {
                name: _inlined(it, root, references, within) for name, it in value.items()
            }
        elif key != "$ref":
            result[key] = value if key in _LITERALS else _inlined(value, root, references, within)
    if (reference := node.get("$ref")) is None or reference in within:
        return result
    if len(within) >= _MOST_LEVELS or next(references) >= _MOST_REFERENCES:
        return result
    return _inlined(_target(reference, root), root, references, (*within, reference)) | result


def _target(reference: object, root: Schema) -> Schema:
    if not (isinstance(reference, str) and reference.startswith("#/")):
        return {}
    steps = [it.replace("~1", "/").replace("~0", "~") for it in reference.split("/")[1:]]
    found = pick(root, *steps)
    return found if isinstance(found, dict) else {}
