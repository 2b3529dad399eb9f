"""The few JSON schema shapes that our replies take, which every engine can hold a reply to."""

from collections.abc import Collection
from typing import Any

Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}


def record(**fields: Schema) -> Schema:
    """Returns the schema of an object that has exactly these fields."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def array(items: Schema, least: int, most: int) -> Schema:
    """Returns the schema of a list of `least` to `most` items."""
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def choice(options: list[str] | list[int]) -> Schema:
    """Returns the schema of one value among `options`."""
    return {"type": "string" if isinstance(options[0], str) else "integer", "enum": options}


def conforms(value: Any, schema: Schema) -> bool:
    """Checks that a value has a schema's shape. A wrong choice or length is left for the stage to repair and count."""
    if schema["type"] == "object":
        fields = schema["properties"].items()
        return isinstance(value, dict) and all(name in value and conforms(value[name], part) for name, part in fields)
    if schema["type"] == "array":
        return isinstance(value, list) and all(conforms(item, schema["items"]) for item in value)
    return type(value) is (str if schema["type"] == "string" else int)


def without(schema: Schema, keywords: Collection[str]) -> Schema:
    """Returns a schema without some keywords, at any depth. "integer enum" means `enum` on integers alone."""
    kept = {key: value for key, value in schema.items() if not {key, f"{schema['type']} {key}"} & set(keywords)}
    if "items" in kept:
        kept["items"] = without(kept["items"], keywords)
    if "properties" in kept:
        kept["properties"] = {name: without(part, keywords) for name, part in kept["properties"].items()}
    return kept
