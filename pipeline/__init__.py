"""Text in, scored candidates out. A library: no Django, no Celery."""
