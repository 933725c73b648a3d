"""The formats that a report can be written in. table.py lists them."""
