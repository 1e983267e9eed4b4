from django.db import models

from annotation.models.studies import Study


class Snapshot(models.Model):
    """A study frozen into an archive. It is in the database, so that a backup holds it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="snapshots")
    name = models.SlugField(max_length=100)
    archive = models.BinaryField()
    checksum = models.CharField(max_length=64)
    pseudonyms = models.BooleanField(default=False)
    methods = models.TextField(blank=True)  # As in the archive, to show without unpacking it.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="snapshot_named")]
