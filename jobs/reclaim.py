"""Remove a knowledge base's old versions, and everything that only they need."""

from collections.abc import Sequence
from dataclasses import asdict

from factmill.jobs.common.arguments import Parser, read_settings
from factmill.jobs.common.printing import print_json
from factmill.jobs.common.running import command, session_for
from factmill.pipelines.reclaim import reclaim
from factmill.pipelines.store.lock import check_writable


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("reclaim", __doc__)
    parser.add_knowledge_base()
    parser.add_argument("--keep", type=int, default=2, metavar="N", help="the newest versions to keep (default: 2)")
    parser.add_settings()
    arguments = parser.parse_args(argv)
    settings = read_settings(arguments)
    check_writable(arguments.kb, may_be_new=False)
    done = reclaim(session_for("factmill reclaim", arguments.kb), arguments.kb, keep=arguments.keep, settings=settings)
    if arguments.json:
        print_json(asdict(done))
    else:
        print(f"Versions removed from {done.kb}: {len(done.removed)}. Kept: {', '.join(map(str, done.kept))}.")


if __name__ == "__main__":
    raise SystemExit(main())
