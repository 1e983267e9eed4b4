"""An admin's page for roles, invitations and password resets."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import add_never_cache_headers

from annotation.actions import invitations
from annotation.actions.members import grant_roles, link_name, set_roles
from annotation.models import Role
from annotation.queries.access import Member, as_member
from annotation.queries.members import find_person, linkable_names, people, require_power_to_reset
from annotation.runtime import links
from annotation.views.access import study_page
from pipeline.errors import NehrError


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    uses = forms.IntegerField(
        label="People", initial=1, min_value=1, max_value=invitations.MOST_USES
    )
    days = forms.IntegerField(
        label="Days valid",
        initial=invitations.DEFAULT_DAYS,
        min_value=1,
        max_value=invitations.MOST_DAYS,
    )


@study_page(Role.ADMIN, methods=("GET", "POST"))
def members(request: HttpRequest, member: Member) -> HttpResponse:
    form = InvitationForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return _page(request, member, form=form)
    role, uses, days = (form.cleaned_data[name] for name in ("role", "uses", "days"))
    secret = invitations.invite(member.study, Role(role), uses, days)
    link = links.join_link(secret, request)
    return _page(request, member, link=link, link_title=f"Link to join as {role}")


@study_page(Role.ADMIN, methods=("POST",))
def change_roles(request: HttpRequest, member: Member, user_id: int) -> HttpResponse:
    person = find_person(member.study, user_id)
    roles = [] if "remove" in request.POST else request.POST.getlist("roles")
    if not set(roles) <= set(Role.values):
        raise NehrError(f"The roles are: {', '.join(Role.values)}.")
    set_roles(member.study, person, roles)
    outcome = f"is now: {', '.join(roles)}" if roles else "has left the study. Their labels stay"
    messages.success(request, f"{person.username} {outcome}.")
    still_admin = as_member(member.user, member.study).may(Role.ADMIN)
    return redirect("members", member.study.slug) if still_admin else redirect("home")


@study_page(Role.ADMIN, methods=("POST",))
def label_too(request: HttpRequest, member: Member) -> HttpResponse:
    grant_roles(member.study, member.user, [Role.ANNOTATOR])
    messages.success(request, "You are now an annotator of this study too.")
    return redirect("members", member.study.slug)


@study_page(Role.ADMIN, methods=("POST",))
def link_imported_name(request: HttpRequest, member: Member) -> HttpResponse:
    name, member_name = (request.POST.get(key, "").replace("\0", " ") for key in ("name", "member"))
    try:
        link_name(member.study, name, member_name)
        messages.success(request, f"The work of {name} is now {member_name}'s.")
    except NehrError as error:
        messages.error(request, str(error))
    return redirect("members", member.study.slug)


@study_page(Role.ADMIN, methods=("POST",))
def make_reset_link(request: HttpRequest, member: Member, user_id: int) -> HttpResponse:
    person = find_person(member.study, user_id)
    require_power_to_reset(member.user, person)
    title = f"Link for {person.username} to set a new password, once, within three days"
    return _page(request, member, link=links.reset_link(person, request), link_title=title)


@study_page(Role.ADMIN, methods=("POST",))
def withdraw_invitation(request: HttpRequest, member: Member, invitation_id: int) -> HttpResponse:
    invitations.withdraw_invitation(get_object_or_404(member.study.invitations, pk=invitation_id))
    messages.success(request, "That link no longer works.")
    return redirect("members", member.study.slug)


def _page(request: HttpRequest, member: Member, **shown: Any) -> HttpResponse:
    context = {
        "form": InvitationForm(),
        "people": people(member.study),
        "imported_names": linkable_names(member.study),
        "roles": Role.values,
        "invitations": member.study.invitations.usable().order_by("pk"),
        "is_annotator": member.may(Role.ANNOTATOR),
        "only_local": links.is_local(links.site_address(request)),
        **shown,
    }
    response = render(request, "studies/members.html", context)
    add_never_cache_headers(response)
    return response
