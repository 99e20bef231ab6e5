"""Finding and starting Chromium."""

import os
import secrets
import shutil
import sys

from playwright.async_api import Browser, Error, Playwright

from ..errors import PagecutError, first_problem

SETTING = "PAGECUT_BROWSER"
# The only name that the browser can resolve. No page can guess it, so all connections go through our proxy.
PROXY_HOST = f"{secrets.token_hex(8)}.invalid"
_NAMES = (
    *("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser"),
    *("google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"),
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
    "--disable-checker-imaging",  # or a large picture may be left out of the frame that is captured
)


def find_browser() -> str | None:
    """The browser named in the setting or found on PATH; None leaves it to Playwright's own install."""
    if named := os.environ.get(SETTING):
        if path := shutil.which(os.path.expanduser(named)):
            return path
        raise PagecutError(f"{SETTING} is {named}, which is not a program")
    return next(filter(None, map(shutil.which, _NAMES)), None)


def wants_sandbox() -> bool:
    """Chromium refuses to start its sandbox as root."""
    return not hasattr(os, "geteuid") or os.geteuid() != 0


async def launch(playwright: Playwright) -> Browser:
    path = find_browser()
    try:
        return await playwright.chromium.launch(
            executable_path=path, chromium_sandbox=wants_sandbox(), args=_FLAGS, handle_sigint=False
        )
    except Error as error:
        if "Executable doesn't exist" in error.message:
            raise PagecutError(
                f"no Chromium found: get one with `{sys.executable} -m playwright install chromium`, "
                f"or set {SETTING} to its path"
            ) from error
        if "sandboxing failed" in error.message or "No usable sandbox" in error.message:
            raise PagecutError(
                "Chromium cannot start its sandbox here: install your system's own package of it "
                "(chromium and chromium-sandbox on Debian), or allow user namespaces"
            ) from error
        cause = first_problem(error).removeprefix("BrowserType.launch: ")
        raise PagecutError(f"{path or 'Chromium'} did not start ({cause})") from error
