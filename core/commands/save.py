"""descent-lab save"""

from argparse import Namespace

from core.commands.options import scene_from
from core.scene.storage import save_document


def main(options: Namespace) -> None:
    save_document(scene_from(options), options.output)
