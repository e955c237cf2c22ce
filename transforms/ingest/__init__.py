"""From files to tagged documents."""
