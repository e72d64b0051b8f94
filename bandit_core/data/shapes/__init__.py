"""Counting each shape of table, once its columns have their roles."""
