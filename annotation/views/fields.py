"""Form fields that several pages share."""

from typing import Any

from django import forms

from pipeline.errors import NehrError
from pipeline.languages import language_code


class LanguageField(forms.CharField):
    def __init__(self, label: str = "Language") -> None:
        super().__init__(
            required=False,
            max_length=100,
            label=label,
            widget=forms.TextInput({"placeholder": "Detected"}),
            help_text="Of the documents that state none: a code such as en, fr, de or es.",
        )

    def clean(self, value: Any) -> str:
        name = super().clean(value)
        try:
            return language_code(name) if name else ""
        except NehrError as error:
            raise forms.ValidationError(str(error)) from None
