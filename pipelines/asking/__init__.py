"""Questions put to a dossier."""
