"""Formats that people write and read: text, Word, RTF, PDF and mail."""
