"""Files in and out, with no database: `reading` makes records of files, `writing` the reverse."""
