"""Dates on pages. A team may span time zones, so a time names its own."""

DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i e"
