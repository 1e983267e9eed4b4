"""Signs scripts in by token."""

from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotation.models import ApiToken, User
from annotation.models.accounts import digest


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        tokens = ApiToken.objects.select_related("user")
        token = tokens.filter(digest=digest(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This token is unknown or was revoked.")
        return token.user, token
