"""A report for people: tables, plots and sentences, and the formats they are written in.

Pure, like `agreement`, whose figures it lays out. `contents.py` says what a report holds.
"""
