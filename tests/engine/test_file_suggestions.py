import pytest

from tests.support.data import write

FILES = (
    "src/click/types.py",
    "src/click/py.typed",
    "src/click/parser.py",
    "src/click/core.py",
    "src/click/shell_completion.py",
    "tests/test_types.py",
    "tests/typing/typing_group.py",
    "docs/parameter-types.md",
    "docs/draft.md",
    "docs/why.md",
    "docs/conf.py",
    "examples/conf.py",
    "折扣.py",
)


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        ("half-typed draft", []),
        ("Why is the core idea of the types so hard to test?", []),
        ("Open a shell. Completion can wait", []),
        ("the parser-like thing", []),
        ("打个折，扣掉运费", []),
        ("Why is the parser slow?", ["src/click/parser.py"]),
        ("See types.py:120.", ["src/click/types.py"]),
        ("看看types.py的问题", ["src/click/types.py"]),
        ("What is `core` for?", ["src/click/core.py"]),
        ("shell completion is broken", ["src/click/shell_completion.py"]),
        ("ShellCompletion is broken", ["src/click/shell_completion.py"]),
        ("examples/conf.py", ["examples/conf.py", "docs/conf.py"]),
        ("请修正折扣", ["折扣.py"]),
    ],
)
def test_only_a_file_that_is_named_is_suggested(root, engine, session, workspace, draft, expected):
    for name in FILES:
        write(workspace / name, "x")
    assert engine.suggester.suggest(root.sessions.meta(session), draft) == expected
