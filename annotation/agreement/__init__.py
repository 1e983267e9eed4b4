"""The statistics of a study, as pure functions. `report.build_report` puts them together.

Importing this package loads nothing heavy; most of its modules import numpy.
"""
