"""Hides the time that an import takes behind other programs, such as the compiler."""

import contextlib
import importlib
import threading


def start_importing(module: str, package: str | None = None) -> None:
    def load() -> None:
        with contextlib.suppress(ImportError):  # The first real use reports a missing package.
            importlib.import_module(module, package)

    threading.Thread(target=load).start()
