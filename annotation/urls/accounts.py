from django.contrib.auth import views as auth
from django.urls import path

from annotation.api import members as members_api
from annotation.api import studies as studies_api
from annotation.views import accounts, api_reference, health, members, studies

_STUDY = "studies/<slug:slug>/"
_MEMBERS = f"{_STUDY}team/members/"

pages = [
    path("", studies.home, name="home"),
    path("healthz", health.health, name="health"),
    path("sign-in/", auth.LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("join/<slug:secret>/", accounts.join, name="join"),
    path("reset/<uidb64>/<token>/", accounts.ResetPassword.as_view(), name="reset-password"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/<int:token_id>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("api/", api_reference.reference, name="api-reference"),
    path("new-study/", studies.new_study, name="new-study"),
    path(_STUDY, studies.overview, name="study"),
    path(f"{_STUDY}settings/", studies.change_settings, name="settings"),
    path(f"{_STUDY}settings/delete/", studies.delete_study, name="delete-study"),
    path(_MEMBERS, members.members, name="members"),
    path(f"{_MEMBERS}label-too/", members.label_too, name="label-too"),
    path(f"{_MEMBERS}link/", members.link_imported_name, name="link-name"),
    path(f"{_MEMBERS}<int:user_id>/roles/", members.change_roles, name="change-roles"),
    path(f"{_MEMBERS}<int:user_id>/reset-link/", members.make_reset_link, name="reset-link"),
    path(
        f"{_STUDY}team/invitations/<int:invitation_id>/withdraw/",
        members.withdraw_invitation,
        name="withdraw-invitation",
    ),
]
api = [
    path("schema/", api_reference.schema, name="api-schema"),
    path("studies/", studies_api.Studies.as_view(), name="api-studies"),
    path(_STUDY, studies_api.OneStudy.as_view(), name="api-study"),
    path(f"{_STUDY}members/", members_api.Members.as_view(), name="api-members"),
    path(f"{_STUDY}members/<int:user_id>/", members_api.OneMember.as_view(), name="api-member"),
    path(
        f"{_STUDY}members/<int:user_id>/reset-link/",
        members_api.ResetLink.as_view(),
        name="api-reset-link",
    ),
    path(f"{_STUDY}imported-names/", members_api.ImportedNames.as_view(), name="api-names"),
    path(f"{_STUDY}invitations/", members_api.Invitations.as_view(), name="api-invitations"),
    path(
        f"{_STUDY}invitations/<int:invitation_id>/",
        members_api.OneInvitation.as_view(),
        name="api-invitation",
    ),
]
