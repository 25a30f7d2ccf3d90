"""Run the crash sweep, and print how many different disks it checked."""

import logging

from tests.support.protocols import PROTOCOLS
from tests.support.sweep import sweep, sweep_errors

logging.disable(logging.WARNING)  # The faults are made on purpose.
print(f"{'Protocol':20}{'Power cut':>12}{'Disk error':>12}")
total = 0
for protocol in PROTOCOLS:
    cut, failed = sweep(protocol()), sweep_errors(protocol())
    total += cut + failed
    print(f"{protocol.__name__:20}{cut:12,}{failed:12,}", flush=True)
print(f"{total:,} crash states of {len(PROTOCOLS)} protocols checked.")
