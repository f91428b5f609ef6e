"""descent-lab list"""

from argparse import Namespace

from core.lessons.library import NAMES, shipped
from core.optimizers import RULES
from core.scene.gallery import GALLERY


def main(options: Namespace) -> None:
    if options.kind == "landscapes":
        rows = {name: f"{entry.title}: {entry.formula}" for name, entry in GALLERY.items()}
    elif options.kind == "lessons":
        rows = {name: shipped(name).title["en"] for name in NAMES}
    else:
        rows = {name: f"{rule.title}: {', '.join(rule.accepted)}" for name, rule in RULES.items()}
    for name, summary in rows.items():
        print(f"{name:16} {summary}")
