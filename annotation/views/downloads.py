"""An export as a reply, for the page and the API alike."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotation.actions.downloads import admit_download
from annotation.actions.workbench.exposure import record_exposure
from annotation.formats.writing.options import ExportOptions
from annotation.queries.access import Member
from annotation.queries.exports import export_text


def export_response(member: Member, options: ExportOptions) -> StreamingHttpResponse:
    admit_download(member.study, member.user)
    disposition = content_disposition_header(True, options.file_name(member.study.slug))
    return StreamingHttpResponse(
        _text(member, options),
        content_type=f"{options.format.writer.media_type}; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


def _text(member: Member, options: ExportOptions) -> Iterator[str]:
    try:
        yield from export_text(member.study, options)
    finally:  # The file also holds the answers that came between its admission and its start.
        record_exposure(member.user, member.study.summaries.all())
