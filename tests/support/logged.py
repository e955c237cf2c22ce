"""For a `Child` that calls the library, whose log only the command line would show."""

import logging


def logged(function, *args):
    logging.basicConfig(level=logging.INFO)
    return function(*args)
