"""Messages that commands and pages share."""

import re

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString

register = template.Library()


@register.filter
def with_code(message: str) -> SafeString:
    """Escapes it, and sets what stands between backticks as code."""
    return SafeString(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(message)))
