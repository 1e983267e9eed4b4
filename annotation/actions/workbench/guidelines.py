"""Replaces a study's guidelines."""

from annotation.actions.studies import change_study
from annotation.models import Study
from annotation.queries.workbench.guidelines import default_guidelines

LONGEST_GUIDELINES = 100_000


def write_guidelines(study: Study, markdown: str) -> None:
    """The default isn't stored, so that a study which keeps it gets its later improvements."""
    markdown = markdown.replace("\r\n", "\n")
    is_default = markdown.strip() in ("", default_guidelines().strip())
    change_study(study, guidelines="" if is_default else markdown)
