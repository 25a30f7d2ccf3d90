"""`frozen` behaves as `dataclass(frozen=True)` does, so each test runs against both."""

from copy import deepcopy
from dataclasses import FrozenInstanceError, asdict, dataclass, field, replace
from functools import cached_property

import pytest

from kxen_desktop.frozen import frozen


@pytest.fixture(params=[frozen, dataclass(frozen=True)], ids=["ours", "standard"])
def decorate(request):
    return request.param


@pytest.fixture
def account(decorate):
    @decorate
    class Account:
        name: str
        key: str = field(default="", repr=False)
        uses: list[int] = field(default_factory=list, compare=False)

        @cached_property
        def initial(self):
            return self.name[0]

    return Account


def test_equal_fields_make_equal_values(account):
    assert len({account("a", "k", [1]), account("a", "k", [2])}) == 1
    assert account("a", "k") not in (account("a", "j"), account("b", "k"), ("a", "k"), None)


def test_a_subclass_compares_its_own_fields_and_never_equals_its_base(decorate, account):
    @decorate
    class Paid(account):
        plan: str = ""

    assert Paid("a", plan="x") == Paid("a", plan="x") != Paid("a", plan="y")
    assert Paid("a") != account("a")


def test_a_hidden_field_stays_out_of_the_text(account):
    assert repr(account("a", "secret")).endswith("Account(name='a', uses=[])")


@pytest.mark.parametrize("name", ["name", "key", "initial", "unknown"])
def test_nothing_can_be_set_or_deleted(account, name):
    with pytest.raises(FrozenInstanceError):
        setattr(account("a"), name, "b")
    with pytest.raises(FrozenInstanceError):
        delattr(account("a"), name)


def test_the_standard_helpers_work(account):
    changed = deepcopy(replace(account("a", "k"), name="bc"))
    assert (changed.initial, asdict(changed)) == ("b", {"name": "bc", "key": "k", "uses": []})


def test_a_method_of_the_class_is_kept(decorate):
    @decorate
    class Secret:
        def __repr__(self):
            return "hidden"

    assert (repr(Secret()), len({Secret(), Secret()})) == ("hidden", 1)
