"""The site's pages and API routes."""

from django.urls import URLResolver, get_resolver


def routes(resolver=None):
    for entry in (resolver or get_resolver()).url_patterns:
        yield from routes(entry) if isinstance(entry, URLResolver) else [entry]
