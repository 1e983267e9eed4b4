from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from annotation.models import Study


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    Study.objects.exists()  # With the database away, the middleware answers 503.
    return HttpResponse("ok\n", content_type="text/plain")
