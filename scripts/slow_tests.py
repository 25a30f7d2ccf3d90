"""Write tests/slow.txt anew from a measured run: slow_tests.py JUNIT_XML [JUNIT_XML ...]"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

LIST = Path(__file__).resolve().parent.parent / "tests/slow.txt"
QUICK_SHARE = 0.28  # A share of the whole time, so that a faster machine draws the same line.
HEADING = "# These tests take longest for each case. scripts/slow_tests.py writes this file."


def main() -> None:
    seconds = defaultdict(list)
    for report in sys.argv[1:]:
        for case in ElementTree.parse(report).iterfind(".//testcase[@name]"):
            seconds[case.attrib["name"].partition("[")[0]].append(float(case.attrib["time"]))
    left = sum(map(sum, seconds.values()))
    allowed, slow = left * QUICK_SHARE, []
    for name in sorted(seconds, key=lambda it: mean(seconds[it]), reverse=True):
        if left > allowed:
            left -= sum(seconds[name])
            slow.append(name)
    LIST.write_text("\n".join([HEADING, *sorted(slow), ""]), "utf-8", newline="\n")
    print(f"{len(slow)} of {len(seconds)} tests are slow.")


if __name__ == "__main__":
    main()
