"""The private record of the work on some stories, and the public site that is made from it."""
