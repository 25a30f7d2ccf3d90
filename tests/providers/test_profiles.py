"""The table of models, and what is done with it to schemas and to reasoning in tags."""

import json
import tomllib
from dataclasses import fields
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from kxen_desktop.assets import resource
from kxen_desktop.providers.events import ReasoningDelta, TextDelta
from kxen_desktop.providers.profiles import Profile, profile_of
from kxen_desktop.providers.request import Endpoint
from kxen_desktop.providers.schemas import fitted
from kxen_desktop.providers.think_tags import ThinkTagSplitter

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def test_every_row_has_known_keys_and_values():
    shapes = {it.name: TypeAdapter(it.type) for it in fields(Profile)}
    for row in tomllib.loads(resource("models.toml").read_text("utf-8"))["rows"]:
        for key in row.keys() - {"provider", "model"}:
            assert shapes[key].validate_python(row[key], strict=True) == row[key]


@pytest.mark.parametrize(
    ("provider", "model", "effort", "context"),
    [
        ("openai", "gpt-6.3-astra", "medium", 922_000),
        ("openai", "gpt-5-pro", "high", 272_000),
        ("openai", "gpt-5.4-mini", "medium", 272_000),
        ("openai", "gpt-4.1-mini", None, 1_047_576),
        ("openai", "gpt-4o", None, 128_000),
        ("anthropic", "claude-opus-4-5-20251101", "medium", 200_000),
        ("anthropic", "claude-opus-4-8", "medium", 1_000_000),
        ("custom:proxy", "claude-4.5-sonnet-thinking", "medium", 200_000),
        ("anthropic", "claude-sonnet-4-20250514", "medium", 200_000),
        ("openai", "gpt-4", None, 8_192),
        ("openrouter", "anthropic/claude-haiku-4.5", "medium", 200_000),
        ("xai", "grok-4.20-0309-reasoning", None, 1_000_000),
        ("xai", "grok-3-mini", "high", 131_072),
        ("zhipu", "glm-4.7", None, 200_000),
        ("zhipu", "glm-5.3", "high", 1_000_000),
        ("mistral", "codestral-latest", None, 128_000),
        ("mistral", "ministral-8b-latest", None, 256_000),
        ("mistral", "mistral-small-latest", "high", 256_000),
        ("groq", "llama-3.3-70b-versatile", None, 131_072),
        ("qwen", "qwen3-coder-plus", None, 991_808),
        ("ollama", "llama3.2", None, None),
        ("custom:lab", "unheard-of", "medium", None),
    ],
)
def test_a_medium_effort_and_the_context_of(provider, model, effort, context):
    profile = profile_of(provider, model)
    assert (profile.nearest_effort("medium"), profile.context) == (effort, context)


def test_a_built_in_providers_address_brings_its_profile():
    endpoint = Endpoint("custom:mine", "openai", "https://api.mistral.ai/v1")
    assert endpoint.profile("m") == profile_of("mistral", "m") != Profile()


def test_a_union_at_the_top_becomes_one_object_that_takes_every_branch():
    schema = {
        "properties": {"id": TEXT},
        "required": ["id"],
        "oneOf": [
            {"$ref": "#/$defs/move"},
            {"anyOf": [{"properties": {"to": NUMBER, "why": TEXT}, "required": ["to", "why"]}]},
        ],
        "allOf": [{"properties": {"at": NUMBER}, "required": ["at"]}],
        "$defs": {"move": {"properties": {"to": TEXT}, "required": ["to"]}},
    }
    assert fitted(schema, Profile(inlines_references=True)) == {
        "type": "object",
        "properties": {"id": TEXT, "to": {"anyOf": [TEXT, NUMBER]}, "why": TEXT, "at": NUMBER},
        "required": ["id", "to", "at"],
    }


def test_references_that_loop_or_multiply_are_followed_only_so_far():
    levels = {
        f"l{it}": {"properties": {name: {"$ref": f"#/$defs/l{(it + 1) % 30}"} for name in "abcd"}}
        for it in range(30)
    }
    schema = {"properties": {"$ref": {"$ref": "#/$defs/l0"}}, "$defs": levels}
    flat = fitted(schema, Profile(inlines_references=True))
    assert list(flat["properties"]["$ref"]["properties"]) == list("abcd")
    assert ("#/" in (text := json.dumps(flat)), len(text) < 50_000) == (False, True)


@pytest.mark.parametrize(
    ("whole", "reasoning", "answer"),
    [
        ("\n<think>a < b</think>\n\nYes <think>x</think>", "a < b", "Yes <think>x</think>"),
        ("<thinker> at work", "", "<thinker> at work"),
        ("<think>cut off </thi", "cut off </thi", ""),
        (" <th", "", " <th"),
    ],
)
@given(cuts=st.sets(st.integers(0, 45)))
def test_reasoning_in_tags_is_split_off_wherever_the_pieces_end(whole, reasoning, answer, cuts):
    splitter, places = ThinkTagSplitter(), [0, *sorted(cuts), len(whole) + 50]
    pieces = [whole[start:end] for start, end in pairwise(places)]
    events = [*(it for piece in pieces for it in splitter.feed(piece)), *splitter.flush()]
    assert [
        "".join(it.text for it in events if isinstance(it, kind))
        for kind in (ReasoningDelta, TextDelta)
    ] == [reasoning, answer]
