import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.json_write import compact, pretty
from kxen_desktop.store.base.records import FreeForm, ModelRef, Record, UInt
from tests.support.data import SAMPLES, read_json

CASES = read_json(SAMPLES / "json-values.expected.json")["cases"]
MISREAD_BY_KXEN = "956.0342718892493"


class Holder(Record):
    value: FreeForm = None
    count: UInt = 0


def rewritten(text):
    return compact(parse_record(Holder, f'{{"value":{text}}}'.encode()).value).decode()


@pytest.mark.parametrize("case", [case for case in CASES if "out" in case], ids=lambda it: it["in"])
def test_values_are_spelled_as_kxen_spells_them(case):
    assert rewritten(case["in"]) == (case["in"] if case["in"] == MISREAD_BY_KXEN else case["out"])


@pytest.mark.parametrize(
    "text", [case["in"] for case in CASES if "error" in case] + ["Infinity", "9" * 400]
)
def test_what_kxen_rejects_is_rejected(text):
    with pytest.raises(Invalid):
        rewritten(text)


@pytest.mark.parametrize("text", ["1.0", "-1", '"1"', "true", "null", "-0", str(2**64)])
def test_a_count_is_a_plain_unsigned_integer(text):
    with pytest.raises(Invalid, match="count"):
        parse_record(Holder, f'{{"count":{text}}}'.encode())


def test_a_known_field_may_not_repeat_but_an_unknown_one_may():
    with pytest.raises(Invalid, match="count: appears twice"):
        parse_record(Holder, b'{"count":1,"count":2}')
    assert parse_record(Holder, b'{"x":1,"x":2}').model_extra == {"x": 2}


def test_nesting_stops_where_kxen_stops_reading():
    assert rewritten("[" * 124 + "]" * 124)
    with pytest.raises(Invalid, match="nested"):
        rewritten("[" * 125 + "]" * 125)


def test_what_is_too_deep_for_the_encoder_of_this_system_is_written_alike():
    value = "two\nlines"
    for _ in range(130):
        value = {"a": 1, "deeper": [[], value, {}]}
    assert compact(value).decode() == json.dumps(value, separators=(",", ":"))
    assert pretty(value).decode() == json.dumps(value, indent=2)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), "\ud83d", {"\ud83d": 1}], ids=repr)
def test_nothing_is_written_that_kxen_cannot_read(value):
    with pytest.raises(Invalid):
        compact([value])


def test_unknown_fields_are_kept_after_the_known_ones():
    model = parse_record(ModelRef, b'{"z":[1],"model":"m","account":null,"provider":"p"}')
    assert compact(model) == b'{"provider":"p","model":"m","z":[1]}'


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_every_float_reads_back_exactly(number):
    assert repr(json.loads(compact(number))) == repr(number)


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=12,
    )
)
def test_apart_from_floats_the_style_is_the_standard_one(value):
    assert pretty(value).decode() == json.dumps(value, ensure_ascii=False, indent=2)
    assert compact(value).decode() == json.dumps(value, ensure_ascii=False, separators=(",", ":"))
