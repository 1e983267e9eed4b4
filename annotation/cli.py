"""The `nehr` command: Django's command line, with our commands in front."""

import gc
import os
import sys
from importlib.metadata import version

from pipeline.errors import NehrError

COMMANDS = {
    "up": "Start the site and a worker.",
    "import": "Read documents and summaries into a study, or take an import back.",
    "withdraw": "Withdraw, restore or delete a document or a summary.",
    "run": "Generate and score a study's summaries.",
    "judge": "Have a served model label a study's summaries.",
    "sample": "Put summaries up for annotation.",
    "questions": "List, add or change a study's questions about the whole summary.",
    "invite": "Print a link by which someone joins a study.",
    "crowd": "Print or change a link for paid participants.",
    "names": "List imported annotators, or link one to a member.",
    "exclude": "Take an annotator's work out of a study's figures.",
    "quality": "Print each annotator's quality, or set the rules that stop one.",
    "pay": "Print a crowd's hourly pay, and the lists by which to pay it.",
    "erase": "Erase a participant's data, on their request.",
    "report": "Print agreement and a study's tables.",
    "export": "Write a study's data.",
    "snapshot": "Freeze a study into a checksummed archive.",
    "log": "Print what admins have changed in a study.",
    "score": "Score given summaries, with no database.",
    "summarize": "Summarise documents, with no database.",
    "fetch": "Download a preset's models, for machines that are offline.",
    "worker": "Start one Celery worker.",
    "resetlink": "Print a link by which someone sets a new password.",
    "backup": "Copy the whole site into one file.",
    "restore": "Fill an empty site from a backup.",
    "migrate": "Upgrade the database, after copying it.",
    "doctor": "Check the installation and say how to mend it.",
}
# These never load the settings, so they create nothing in NEHR_HOME.
STANDALONE = {"score", "summarize", "fetch"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.settings"
    gc.set_threshold(10_000)  # At Python's 700, it would search new records over and over.
    try:
        _dispatch(sys.argv[1:])
        sys.stdout.flush()
        if "torch" not in sys.modules:  # Its CUDA builds would report all they hold as leaked.
            gc.freeze()  # Or Python would search all that is left, several times, as it exits.
    except NehrError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader (`head`, say) has left; Python would fail again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


def _dispatch(arguments: list[str]) -> None:
    from django.core import management

    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(_usage())
    elif arguments in (["--version"], ["version"]):
        print(version("nehr-annotator"))
    elif arguments[0] in STANDALONE:
        management.load_command_class("annotation", arguments[0]).run_from_argv(
            ["nehr", *arguments]
        )
    else:
        management.execute_from_command_line(["nehr", *arguments])


def _usage() -> str:
    lines = "\n".join(f"  {name:<10} {purpose}" for name, purpose in COMMANDS.items())
    return (
        "Measure named-entity hallucination in summaries, with human judges.\n\n"
        f"usage: nehr COMMAND [options]\n\n{lines}\n\n"
        "`nehr COMMAND --help` gives a command's options. To look around: nehr up --demo"
    )
