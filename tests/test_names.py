import ast
from collections import Counter
from pathlib import Path

import kxen_desktop


def test_no_two_classes_have_one_name():
    names = Counter(
        node.name
        for path in Path(kxen_desktop.__file__).parent.rglob("*.py")
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, uses in names.items() if uses > 1] == []
