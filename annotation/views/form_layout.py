"""Makes `{{ form }}` look the same on every page."""

from typing import Any

from django.forms.renderers import DjangoTemplates
from django.template.loader import get_template


class FormLayout(DjangoTemplates):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"

    def get_template(self, template_name: str) -> Any:
        ours = template_name.startswith("parts/")
        return get_template(template_name) if ours else super().get_template(template_name)
