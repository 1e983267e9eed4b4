"""The routes behind the labelling, practice and adjudication pages."""
