"""Says which extra to install when an optional package is missing."""

from importlib.util import find_spec

from tls_assets.errors import InputError


def require(what: str, *modules: str, extra: str = "models") -> None:
    """Raises an error that names the command to run, unless all of `modules` are installed."""
    if missing := [module for module in modules if not find_spec(module)]:
        shortcut = "`make models` in a checkout, or anywhere with " if extra in ("models", "openvino") else ""
        raise InputError(
            f"{what} needs {missing[0]}, which is not installed. Add it with {shortcut}"
            f"`pip install 'SOURCE[{extra}]'`, where SOURCE is the folder or address that you installed tls-assets from"
        )
