from support.workbench import built_desk, serve, site

__all__ = ["built_desk", "serve", "site"]
