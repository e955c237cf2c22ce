"""The editor's workbench: a dossier in the browser, on this machine."""
