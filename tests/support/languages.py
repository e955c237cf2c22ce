from importlib.resources import files

from chronoglot.model.languages import language_data


def languages_with(section):
    """The codes of the language files that have this section."""
    folder = files("chronoglot.model.languages") / "data"
    codes = sorted(each.name.removesuffix(".toml") for each in folder.iterdir())
    found = [code for code in codes if section in language_data(code)]
    assert found
    return found
