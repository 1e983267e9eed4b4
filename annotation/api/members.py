"""A study's people and invitations."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions import invitations
from annotation.actions.members import link_name, set_roles
from annotation.api.base import StudyView, validated
from annotation.models import Invitation, Role
from annotation.queries.members import (
    Person,
    find_person,
    linkable_names,
    people,
    require_power_to_reset,
)
from annotation.runtime import links

_ADMIN = (Role.ADMIN,)


class PersonSerializer(serializers.Serializer[Person]):
    id = serializers.IntegerField(source="user.pk", read_only=True)
    name = serializers.CharField(source="user.username", read_only=True)
    roles = serializers.ListField(child=serializers.ChoiceField(Role.values), allow_empty=False)


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    used = serializers.IntegerField(source="uses")
    uses = serializers.IntegerField(source="max_uses")

    class Meta:
        model = Invitation
        fields = ["id", "role", "uses", "used", "expires_at"]


class NewInvitationSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(Role.values)
    uses = serializers.IntegerField(default=1, min_value=1, max_value=invitations.MOST_USES)
    days = serializers.IntegerField(
        default=invitations.DEFAULT_DAYS, min_value=1, max_value=invitations.MOST_DAYS
    )


class LinkSerializer(serializers.Serializer[Any]):
    link = serializers.CharField(help_text="Shown only this once.")


class ImportedNameSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="username")
    member = serializers.CharField(write_only=True, help_text="The member's name.")


class Members(StudyView):
    roles = {"GET": _ADMIN}

    @extend_schema(
        operation_id="list_members",
        summary="List the study's people",
        responses=PersonSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.paginated(people(self.member.study), PersonSerializer)


class OneMember(StudyView):
    roles = {"PUT": _ADMIN, "DELETE": _ADMIN}
    serializer_class = PersonSerializer

    @extend_schema(operation_id="set_roles", summary="Replace a person's roles")
    def put(self, request: Request, slug: str, user_id: int) -> Response:
        user = find_person(self.member.study, user_id)
        roles = sorted(set(validated(PersonSerializer, request.data)["roles"]))
        set_roles(self.member.study, user, roles)
        return Response(PersonSerializer(Person(user, tuple(roles))).data)

    @extend_schema(operation_id="remove_member", summary="Remove a person, keeping their labels")
    def delete(self, request: Request, slug: str, user_id: int) -> Response:
        set_roles(self.member.study, find_person(self.member.study, user_id), [])
        return Response(status=status.HTTP_204_NO_CONTENT)


class ResetLink(StudyView):
    roles = {"POST": _ADMIN}

    @extend_schema(
        operation_id="make_reset_link",
        summary="Make a link by which a person sets a new password",
        request=None,
        responses=LinkSerializer,
    )
    def post(self, request: Request, slug: str, user_id: int) -> Response:
        user = find_person(self.member.study, user_id)
        require_power_to_reset(self.user, user)
        return Response({"link": links.reset_link(user, request)})


class ImportedNames(StudyView):
    roles = {"GET": _ADMIN, "POST": _ADMIN}

    @extend_schema(
        operation_id="list_imported_names",
        summary="List the imported names that are no member's",
        responses=ImportedNameSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.paginated(linkable_names(self.member.study), ImportedNameSerializer)

    @extend_schema(
        operation_id="link_imported_name",
        summary="Give an imported name's work to a member, for good",
        request=ImportedNameSerializer,
        responses={204: None},
    )
    def post(self, request: Request, slug: str) -> Response:
        sent = validated(ImportedNameSerializer, request.data)
        link_name(self.member.study, sent["username"], sent["member"])
        return Response(status=status.HTTP_204_NO_CONTENT)


class Invitations(StudyView):
    roles = {"GET": _ADMIN, "POST": _ADMIN}

    @extend_schema(
        operation_id="list_invitations",
        summary="List the invitations that still work",
        responses=InvitationSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        usable = self.member.study.invitations.usable().order_by("pk")
        return self.paginated(usable, InvitationSerializer)

    @extend_schema(
        operation_id="invite",
        summary="Make a link by which people join",
        request=NewInvitationSerializer,
        responses={201: LinkSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        secret = invitations.invite(
            self.member.study, **validated(NewInvitationSerializer, request.data)
        )
        return Response({"link": links.join_link(secret, request)}, status.HTTP_201_CREATED)


class OneInvitation(StudyView):
    roles = {"DELETE": _ADMIN}

    @extend_schema(
        operation_id="withdraw_invitation", summary="Withdraw an invitation", responses={204: None}
    )
    def delete(self, request: Request, slug: str, invitation_id: int) -> Response:
        invitation = get_object_or_404(self.member.study.invitations, pk=invitation_id)
        invitations.withdraw_invitation(invitation)
        return Response(status=status.HTTP_204_NO_CONTENT)
