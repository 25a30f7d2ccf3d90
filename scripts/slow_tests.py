"""Write tests/slow.txt anew from a measured run: slow_tests.py JUNIT_XML [JUNIT_XML ...]"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

LIST = Path(__file__).resolve().parent.parent / "tests/slow.txt"
SLOW_SECONDS = 1.0
HEADING = f"# These tests take {SLOW_SECONDS:g} s or more a case. See scripts/slow_tests.py."


def main() -> None:
    seconds = defaultdict(list)
    for report in sys.argv[1:]:
        for case in ElementTree.parse(report).iter("testcase"):
            seconds[case.attrib["name"].partition("[")[0]].append(float(case.attrib["time"]))
    slow = sorted(name for name, cases in seconds.items() if mean(cases) >= SLOW_SECONDS)
    LIST.write_text("\n".join([HEADING, *slow, ""]), "utf-8", newline="\n")
    print(f"{len(slow)} of {len(seconds)} tests are slow.")


if __name__ == "__main__":
    main()
