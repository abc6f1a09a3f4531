"""ISNotes."""


class Project: ...


def gather_projects(files):
    return tuple(files)
