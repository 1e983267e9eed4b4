"""The API refuses by default: a view must say whom it admits."""

from typing import Any

from rest_framework.permissions import BasePermission
from rest_framework.request import Request


class Nobody(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return False
