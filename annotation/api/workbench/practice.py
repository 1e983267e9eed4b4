"""The practice round."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.workbench.exposure import record_exposure
from annotation.actions.workbench.practice import record_practice
from annotation.api.base import validated
from annotation.api.workbench import contents
from annotation.api.workbench.base import WorkbenchView
from annotation.models import Role
from annotation.queries.passages import dimmed_spans
from annotation.queries.workbench.practice import Exercise, exercises, practice_items, practised
from annotation.queries.workbench.texts import span_evidence


class QuestionSerializer(contents.EvidenceSerializer):
    known = contents.VerdictContentSerializer(help_text="Its note is the explanation.")


class ExerciseSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    done = serializers.BooleanField()
    source = serializers.CharField()  # type: ignore[assignment]  # Fields have a `source` too.
    summary = serializers.CharField()
    dimmed = contents.dimmed()
    questions = QuestionSerializer(many=True)


class AttemptSerializer(serializers.Serializer[Any]):
    exercise = serializers.CharField(max_length=40)
    answers = serializers.ListField(
        child=contents.AnswerSerializer(), max_length=contents.MOST_EDITS, write_only=True
    )
    right = serializers.IntegerField(read_only=True)
    asked = serializers.IntegerField(read_only=True)


class Practice(WorkbenchView):
    roles = {"GET": (Role.ANNOTATOR, Role.ADMIN), "POST": (Role.ANNOTATOR, Role.ADMIN)}
    pagination_class = None

    @extend_schema(
        operation_id="list_exercises",
        summary="Get the practice round, with its known answers",
        responses=ExerciseSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        study = self.member.study
        done = practised(study, self.user)
        shown = [_with_evidence(exercise, exercise.key in done) for exercise in exercises(study)]
        self._record_exposure()
        return Response(ExerciseSerializer(shown, many=True).data)

    @extend_schema(
        operation_id="record_practice",
        summary="Record your answers to an exercise; the first try stands",
        request=AttemptSerializer,
        responses=AttemptSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        sent = validated(AttemptSerializer, request.data)
        result = record_practice(self.member.study, self.user, sent["exercise"], sent["answers"])
        self._record_exposure()  # The score gives answers away too.
        return Response(AttemptSerializer(result).data)

    def _record_exposure(self) -> None:
        study = self.member.study
        record_exposure(self.user, study.summaries.filter(item__in=practice_items(study)))


def _with_evidence(exercise: Exercise, done: bool) -> dict[str, Any]:
    source, summary, language = exercise.source, exercise.summary, exercise.language
    questions = [
        vars(span_evidence(source, summary, q.span, q.type, language)) | {"known": q.known}
        for q in exercise.questions
    ]
    return vars(exercise) | {
        "done": done,
        "dimmed": dimmed_spans(summary, language),
        "questions": questions,
    }
