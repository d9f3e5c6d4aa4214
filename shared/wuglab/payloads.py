"""The base of everything that callers send."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler, field_validator, model_validator
from pydantic_core import CoreSchema

NAME, MODEL_NAME = r"^\w[\w .+-]*$", r"^[\w-]+/\w[\w.:@+/-]*$"
PATTERNS_IN_WORDS = {
    NAME: "must begin with a letter or digit, and may go on with those, spaces and . _ + -",
    MODEL_NAME: 'must be provider/model, such as "openai/gpt-4o" or "ollama/llama3.2"',
}
MOST_JSON_VALUES = 2_000_000  # each takes up to 200 bytes once parsed, however short its text
MOST_FIELDS = 100

Name = Annotated[str, Field(pattern=NAME, max_length=100)]
ModelName = Annotated[str, Field(pattern=MODEL_NAME, max_length=150)]


def in_plain_words(fault: Mapping[str, Any]) -> str:
    """What one of pydantic's errors says, for someone who reads no regular expressions."""
    message: str = fault["msg"].removeprefix("Value error, ")
    return PATTERNS_IN_WORDS.get(fault.get("ctx", {}).get("pattern"), message)


def json_values(text: bytes) -> int:
    """At least as many as the text holds, without parsing it. The counts of its pieces add up."""
    return sum(map(text.count, b",[{"))


def _holds_nul(value: Any) -> bool:
    if isinstance(value, str):
        return "\0" in value
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return isinstance(value, list | tuple) and any(map(_holds_nul, value))


def _stop_at_first_fault(schema: Any) -> None:
    """In every list and mapping. A million faulty entries would take gigabytes to describe."""
    if isinstance(schema, dict):
        if schema.get("type") in ("list", "dict"):
            schema["fail_fast"] = True
        schema = [part for key, part in schema.items() if key not in ("default", "metadata")]
    if isinstance(schema, list | tuple):
        for part in schema:
            _stop_at_first_fault(part)


class Payload(BaseModel):
    """A misspelt field is an error, never silently dropped."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=20_000)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        _stop_at_first_fault(schema := handler(source))
        return schema

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, given: Any) -> Any:
        if isinstance(given, dict) and len(given) > MOST_FIELDS:
            raise ValueError(f"has {len(given):,} fields, and takes only {', '.join(cls.model_fields)}")
        return given

    @field_validator("*")
    @classmethod
    def _has_no_nul(cls, value: Any) -> Any:
        if _holds_nul(value):
            raise ValueError("contains a NUL character")
        return value
