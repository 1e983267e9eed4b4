"""Signs scripts in by token."""

from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotation.models import User, sql
from annotation.models.accounts import digest


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        owner = "is_active AND id = (SELECT user_id FROM annotation_apitoken WHERE digest = %s)"
        for user in sql.select(User, owner, digest(key)):
            return user, None
        raise AuthenticationFailed("This token is unknown or was revoked.")
