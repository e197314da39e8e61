"""Failures that the user can put right, and the exit code of each."""


class FactmillError(Exception):
    """A failure whose message is one line that names the cause and the fix."""

    exit_code = 1


class UsageError(FactmillError):
    """The arguments, the settings or the input are wrong, so trying again will not help."""

    exit_code = 2


class BusyError(FactmillError):
    """Another run is writing to the knowledge base."""

    exit_code = 3


class UnreachableError(FactmillError):
    """A model hub, a jar repository or a triple store did not answer, so a later try may work."""

    exit_code = 4
