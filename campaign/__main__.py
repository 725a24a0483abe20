"""Entry point of the `campaign` command."""

import sys


def main() -> None:
    """Run the command line. `trec-eval` goes round Click, whose import it cannot afford."""
    if sys.argv[1:2] == ["trec-eval"]:
        from campaign.cli.trec_eval import main as trec_eval

        sys.exit(trec_eval(sys.argv[2:]))

    from campaign.cli.root import root

    root(prog_name="campaign")


if __name__ == "__main__":
    main()
