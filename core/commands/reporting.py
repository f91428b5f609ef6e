"""What commands tell the user on standard error."""

import sys

from core.engines.choice import Engines


def report_handovers(engines: Engines) -> None:
    for name, reason in engines.handovers.items():
        print(f"the {name} engine handed over to {engines.used}: {reason}", file=sys.stderr)
