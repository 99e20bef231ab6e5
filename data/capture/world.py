from .injected import InjectedScript as World  # noqa: F401
