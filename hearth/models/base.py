"""What all models share."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

T = TypeVar("T")

MAX_ID = 2**53 - 1
MAX_INPUT_BYTES = 64 * 1024

Id = Annotated[int, Field(ge=0, le=MAX_ID)]
Omitted = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
"""A field that is left out of the JSON when it is None."""


class Model(BaseModel):
    """snake_case in Python, camelCase on the wire."""

    model_config = ConfigDict(
        alias_generator=lambda name: to_camel(name.rstrip("_")),
        validate_by_name=True,
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    def to_json(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self)
