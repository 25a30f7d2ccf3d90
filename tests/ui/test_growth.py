import threading

from kxen_desktop.engine.events import ReplyGrew, Throttled


def test_pieces_that_wait_for_the_window_are_joined_and_overtake_nothing(app):
    context, heard = app.window._context, []
    for signal in (context.grew, context.changed):
        signal.connect(heard.append)
    sent = [ReplyGrew("a", "1"), ReplyGrew("b", "x"), ReplyGrew("a", "2", "why")]
    sent += [Throttled("a", True), ReplyGrew("a", "3"), ReplyGrew("a", "4")]

    sender = threading.Thread(target=lambda: [context.root.feed.publish(it) for it in sent])
    sender.start()
    sender.join()
    app.settle()
    context.root.feed.publish(ReplyGrew("a", "5"))
    app.wait(lambda: ReplyGrew("a", "5") in heard)

    assert [it for it in heard if isinstance(it, ReplyGrew | Throttled)] == [
        ReplyGrew("a", "12", "why"),
        ReplyGrew("b", "x"),
        Throttled("a", True),
        ReplyGrew("a", "34"),
        ReplyGrew("a", "5"),
    ]
