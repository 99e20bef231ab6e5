"""Finding and starting Chromium."""

import os
import re
import secrets
import shutil
import sys
from pathlib import Path

from platformdirs import user_cache_path
from playwright.async_api import Browser, Error, Playwright

from ..errors import PagecutError, first_problem

SETTING = "PAGECUT_BROWSER"
NO_SANDBOX = "PAGECUT_NO_SANDBOX"
# The only name that the browser can resolve. No page can guess it, so all connections go through our proxy.
PROXY_HOST = f"{secrets.token_hex(8)}.invalid"
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_FULL = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_SANDBOX_FAILURE = re.compile(
    "sandboxing failed|No usable sandbox|SUID sandbox|move to new namespace|zygote_host_impl|sandbox/linux"
)
# This list replaces Playwright's own, so it repeats those of them that matter here.
_FEATURES_OFF = (
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "DestroyProfileOnBrowserClose"),
    *("ThirdPartyStoragePartitioning", "AvoidCorsURLLoaderRestartOnRedirect", "MediaRouter", "Translate"),
    *("OptimizationHints", "NetworkTimeServiceQuerying", "PreconnectToSearch", "AimEnabled", "LensOverlay"),
    "AutofillServerCommunication",
    # Each new window would start processes for an address bar that nobody sees.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI"),
    *("WebUIReloadButton", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
)
_FLAGS = (
    f"--disable-features={','.join(_FEATURES_OFF)}",
    f"--host-resolver-rules=MAP {PROXY_HOST} 127.0.0.1, MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--font-render-hinting=slight",  # as in full Chromium; the shell's own setting breaks lines elsewhere
    # Always paint beyond the window. Asking for that in a screenshot shrinks the window for an instant and
    # resets the fonts, which moves things. The other settings repeat Playwright's, for a mouse.
    "--blink-settings=mainFrameClipsContent=false,"
    "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    "--disable-checker-imaging",  # or a large picture may be left out of the frame that is captured
)


def find_browsers() -> list[str]:
    """The browser named in the setting, or else those installed, with the quick headless shells first."""
    if named := os.environ.get(SETTING):
        if path := shutil.which(os.path.expanduser(named)):
            return [path]
        raise PagecutError(f"{SETTING} is {named}, which is not a program")
    store = os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or user_cache_path(
        "ms-playwright", False, opinion=False
    )
    downloads = sorted(Path(store).glob("chromium_headless_shell-*/*/*headless?shell*"), reverse=True)
    return list(dict.fromkeys(filter(None, map(shutil.which, (*_SHELLS, *map(str, downloads), *_FULL)))))


def find_browser() -> str | None:
    """The browser that is tried first. None leaves it to Playwright."""
    return next(iter(find_browsers()), None)


def wants_sandbox() -> bool:
    """Chromium refuses to start its sandbox as root."""
    return os.environ.get(NO_SANDBOX) != "1" and (not hasattr(os, "geteuid") or os.geteuid() != 0)


async def launch(playwright: Playwright) -> Browser:
    """Start the first browser that will. A system may allow the sandbox to its own package alone."""
    problems = []
    for path in find_browsers() or [None]:
        try:
            return await playwright.chromium.launch(
                executable_path=path, chromium_sandbox=wants_sandbox(), args=_FLAGS, handle_sigint=False
            )
        except Error as error:
            problems.append((path, error))
    raise PagecutError(_why_not(*problems[0])) from problems[0][1]


def _why_not(path: str | None, error: Error) -> str:
    if "Executable doesn't exist" in error.message:
        command = f"{sys.executable} -m playwright install chromium"
        return f"no Chromium found: get one with `{command}`, or set {SETTING} to its path"
    if wants_sandbox() and _SANDBOX_FAILURE.search(error.message):
        return (
            "Chromium cannot start its sandbox: allow user namespaces (in Docker, with a seccomp profile), "
            "or install your system's setuid helper (chromium-sandbox on Debian). "
            f"For pages that you trust, {NO_SANDBOX}=1 runs it without"
        )
    return f"{path or 'Chromium'} did not start ({first_problem(error).removeprefix('BrowserType.launch: ')})"
