"""Windows itself, or Wine in its place."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.installers.using import App, run

# Qt imports these, and Wine 8 lacks them: old text encodings, and the screen's colour profile.
ABSENT_FROM_WINE = {
    "icuuc": "UCNV_FROM_U_CALLBACK_SUBSTITUTE UCNV_TO_U_CALLBACK_SUBSTITUTE ucnv_cbFromUWriteUChars "
    "ucnv_cbToUWriteUChars ucnv_close ucnv_countAvailable ucnv_fromUCountPending ucnv_fromUnicode "
    "ucnv_getAvailableName ucnv_getFromUCallBack ucnv_getMaxCharSize ucnv_getName ucnv_getStandardName "
    "ucnv_getToUCallBack ucnv_open ucnv_reset ucnv_setFromUCallBack ucnv_setToUCallBack "
    "ucnv_toUCountPending ucnv_toUnicode",
    "mscms": "CloseColorProfile GetColorProfileFromHandle OpenColorProfileW WcsCreateIccProfile",
}
PREFER_REAL = "ucrtbase,mscms,msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1=n,b"
DISABLED = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe="


class Windows:
    prefix = ()

    def __init__(self):
        self.variables = dict(os.environ)
        self.profile = Path.home()

    def app(self, program, folder, variables=None):
        return App([*self.prefix, program], folder, {"env": self.variables | (variables or {})})

    def run(self, *words, **options):
        return run(*self.prefix, *words, env=self.variables, **options)

    def registry(self, key):
        """What `reg query` prints of a key of the user's: nothing, if it is absent."""
        words = [*self.prefix, "reg", "query", rf"HKCU\Software\{key}", "/s"]
        done = subprocess.run(words, env=self.variables, capture_output=True, errors="replace")
        return "" if done.returncode else done.stdout


class Wine(Windows):
    prefix = ("wine",)

    def __init__(self, folder):
        self.folder = folder
        self.variables = os.environ | {
            "WINEPREFIX": str(folder),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": f"{DISABLED};{PREFER_REAL}",
            "LC_ALL": "C.UTF-8",
        }

    def __enter__(self):
        self.folder.mkdir()
        # Wine's services would inherit a captured stream, and hold it open.
        for words in (["wineserver", "--persistent"], ["wine", "winecfg", "-v", "win10"]):
            subprocess.run(words, env=self.variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True, timeout=300)  # fmt: skip
        (self.profile,) = (path.parent for path in self.folder.glob("drive_c/users/*/AppData"))
        system = self.folder / "drive_c/windows/system32"
        for name, functions in ABSENT_FROM_WINE.items():
            source = self.folder / f"{name}.c"
            source.write_text("".join(f"void *{each}(void) {{ return 0; }}\n" for each in functions.split()))  # fmt: skip
            run("x86_64-w64-mingw32-gcc", "-shared", source, "-o", system / f"{name}.dll")
        # Windows's own C runtime, since Wine's lacks the complex numbers that NumPy uses.
        options = "--platform", "win-64", "--override-channels", "-c", "conda-forge"
        run(
            "micromamba", "create", "-qy", "-p", self.folder / "ucrt", *options, "ucrt=10.0.26100.0"
        )
        shutil.copy(self.folder / "ucrt/ucrtbase.dll", system)
        return self

    def __exit__(self, *_):
        for option in ("--kill", "--wait"):
            subprocess.run(["wineserver", option], env=self.variables, timeout=60)
