"""Signs scripts in by token."""

from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotation.models import ApiToken, User
from annotation.models.accounts import digest


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        tokens = ApiToken.objects.select_related("user")
        for token in tokens.filter(digest=digest(key)):
            if token.user.is_active:
                return token.user, token
        raise AuthenticationFailed("This token is unknown or was revoked.")
