"""Train an extractor on labelled text."""

import logging
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from random import Random

from factmill.conf.errors import UsageError
from factmill.jobs.command import Parser, command
from factmill.models.training.formats import read_examples
from factmill.udfs.readers import read_table


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("train", __doc__)
    parser.add_argument("--arch", default="joint", choices=["joint"], help="the kind of extractor")
    parser.add_argument("--data", required=True, metavar="PATH", help="labelled examples")
    parser.add_argument("--out", required=True, metavar="DIR", type=Path, help="the model folder to write")
    parser.add_argument("--base", metavar="M", help="the model or bare encoder to start from")
    parser.add_argument("--epochs", type=int, default=10, metavar="N", help="passes over the data")
    arguments = parser.parse_args(argv)
    examples = read_examples(read_table(arguments.data), arguments.data)
    if not (find_spec("torch") and find_spec("transformers")):
        raise UsageError("Training needs PyTorch and transformers. Install factmill with its `train` extra.")
    from factmill.models.joint.custom import train_joint

    logging.basicConfig(format="%(message)s")
    logging.getLogger("factmill").setLevel(logging.INFO)
    Random(0).shuffle(examples)
    kept_back = len(examples) // 10
    folder = train_joint(examples[kept_back:], examples[:kept_back], arguments.base, arguments.epochs, arguments.out)
    print(f"The model is in {folder.path}.")


if __name__ == "__main__":
    raise SystemExit(main())
