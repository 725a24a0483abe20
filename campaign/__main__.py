"""Entry point of the `campaign` command."""

import sys


def main() -> None:
    """Run the command line. `trec-eval` goes round Click, whose import it cannot afford."""
    if sys.argv[1:2] == ["trec-eval"]:
        from campaign.cli.trec_eval import run_as_process

        run_as_process(sys.argv[2:])

    import atexit
    import gc

    # Left alone, the collector spends a third of a short command walking the libraries' objects, at import and exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)

    from campaign.cli.root import root

    root(prog_name="campaign")


if __name__ == "__main__":
    main()
