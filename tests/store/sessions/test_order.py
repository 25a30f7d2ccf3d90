from hypothesis import given
from hypothesis import strategies as st

from kxen_desktop.store.sessions.order import sort_key, sort_orders_for
from kxen_desktop.store.sessions.records import SessionMeta


def meta(name, updated_at, sort_order=None):
    return SessionMeta(
        id=name, title="", directory="", created_at=0, updated_at=updated_at, sort_order=sort_order
    )


def arranged(wanted):
    orders = sort_orders_for(wanted)
    return [it.model_copy(update={"sort_order": orders.get(it.id, it.sort_order)}) for it in wanted]


@given(st.lists(st.tuples(st.integers(0, 5), st.none() | st.integers(0, 5)), max_size=7))
def test_any_wanted_order_is_reached_here_and_in_kxen(rows):
    wanted = [meta(f"s{number}", *row) for number, row in enumerate(rows)]
    result = arranged(wanted)
    assert sorted(result, key=sort_key) == result
    in_kxen = sorted(
        result, key=lambda it: (it.sort_order is None, it.sort_order or 0, -it.updated_at, it.id)
    )
    assert in_kxen == result


def test_moving_near_the_top_writes_few_sessions_and_new_work_still_comes_first():
    first, second, *rest = [meta(f"s{number}", 1000 - number) for number in range(500)]
    assert set(sort_orders_for([second, first, *rest])) == {first.id, second.id}
    newer = meta("newer", 2000)
    assert min([*arranged([second, first, *rest]), newer], key=sort_key) is newer
