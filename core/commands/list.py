"""descent-lab list"""

from argparse import Namespace

from core.gallery import GALLERY
from core.optimizers import RULES


def main(options: Namespace) -> None:
    if options.kind == "landscapes":
        rows = {name: f"{entry.title}: {entry.formula}" for name, entry in GALLERY.items()}
    else:
        rows = {name: f"{rule.title}: {', '.join(rule.accepted)}" for name, rule in RULES.items()}
    for name, summary in rows.items():
        print(f"{name:14} {summary}")
