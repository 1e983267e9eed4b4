"""What the routes that pages save through have in common."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.workbench.history import Stale
from annotation.api.base import StudyView, validated
from annotation.api.workbench.contents import EvidenceQuerySerializer, EvidenceSerializer
from annotation.queries.workbench.texts import summary_evidence
from annotation.records.edits import Edit, content_json


class WorkbenchView(StudyView):
    def check_permissions(self, request: Request) -> None:
        # Cookies belong to the browser: a page left open must not work as whoever signs in next.
        opened_by = request.headers.get("Nehr-User")
        if opened_by and opened_by != str(request.user.pk):
            raise NotAuthenticated("The person who opened this page is no longer signed in.")
        super().check_permissions(request)

    def evidence(self, summary: int) -> Response:
        spans = validated(EvidenceQuerySerializer, self.request.query_params)
        return Response(EvidenceSerializer(summary_evidence(summary, spans), many=True).data)


def stale_response(error: Stale, sent: Mapping[str, Sequence[Edit[Any]]]) -> Response:
    """The usual error, with both sides of each clash."""
    positions = {
        id(edit): (name, n) for name, edits in sent.items() for n, edit in enumerate(edits)
    }
    clashes = [
        {
            "edits": positions[id(clash.edit)][0],
            "index": positions[id(clash.edit)][1],
            "version": clash.version,
            "stored": content_json(clash.stored),
            "yours": content_json(clash.edit.content),
        }
        for clash in error.clashes
    ]
    refusal = {"code": error.code, "message": str(error)}
    return Response({"error": refusal, "clashes": clashes}, HTTPStatus.CONFLICT)
