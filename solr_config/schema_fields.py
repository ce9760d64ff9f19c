"""Looking up the properties of a field in the shipped schemas."""

from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

CONFIGSETS_DIRECTORY = Path(__file__).with_name("configsets")


@cache
def is_field_retrievable(core: str, field: str) -> bool:
    """Return True if `core` can return the values of `field`: it is stored or has docValues."""
    schema, common_types = (
        ElementTree.parse(CONFIGSETS_DIRECTORY / path) for path in (f"{core}/schema.xml", "common/types.xml")
    )
    types = {item.get("name"): item for tree in (common_types, schema) for item in tree.iter("fieldType")}
    for definition in (*schema.iter("field"), *schema.iter("dynamicField")):
        if fnmatchcase(field, definition.attrib["name"]):
            properties = {"stored": "true"} | types[definition.get("type")].attrib | definition.attrib
            return "true" in (properties["stored"], properties.get("docValues"))
    return False
