"""Failures that a user can act on. Any other exception is a bug, and stops the process."""


class DenyutError(Exception):
    """The message names the cause and, where there is one, the remedy."""


class InputError(DenyutError):
    """A file or a setting cannot be used as it is."""


class StorageError(DenyutError):
    """The data folder cannot be read or written."""


class OutageError(DenyutError):
    """Kafka or Redis does not answer. A service waits for it; a command gives up."""
