"""The errors that kgreason raises on purpose. Each message is one line and says what to do."""


class KgreasonError(Exception):
    """The base of all the others."""


class InputError(KgreasonError):
    """A file, row or text cannot be analysed."""


class ModelError(KgreasonError):
    """A model cannot be downloaded, built or loaded."""


class StoreError(KgreasonError):
    """The store cannot be opened, read or written, or lacks what was asked for."""


class QueryError(KgreasonError):
    """A query is wrong, refused or too slow."""
