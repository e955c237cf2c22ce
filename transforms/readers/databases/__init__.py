"""The layouts in which news databases export many articles, in any kind of file."""
