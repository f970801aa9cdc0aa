"""Says what to install when a system library that Qt needs is missing, where Qt itself would abort."""

import ctypes
import os
import platform
import sys
from contextlib import suppress

from rkhs_studio.errors import InputError

#: Each library's package on Debian and its kin, and on Arch. dnf and zypper install by the library's name.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1 fonts-dejavu-core", "fontconfig ttf-dejavu"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_ON_X11 = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def _is_missing(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return True
    return False


def require_libraries(on_x11: bool = False) -> None:
    needed = _ALWAYS | (_ON_X11 if on_x11 else {})
    if sys.platform != "linux" or not (missing := list(filter(_is_missing, needed))):
        return
    family = ""
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        family = f"{release['ID']} {release.get('ID_LIKE', '')}"
    if "arch" in family:
        line = "pacman -S " + " ".join(dict.fromkeys(needed[library][1] for library in missing))
    elif any(name in family for name in ("fedora", "rhel", "suse")):
        line = f"{'zypper' if 'suse' in family else 'dnf'} install " + " ".join(
            f"'{name}()(64bit)'" for name in missing
        )
    else:
        line = "apt-get install " + " ".join(needed[library][0] for library in missing)
    raise InputError(f"The window needs {', '.join(missing)}. To install:\n    sudo {line}")


def prepare_display(can_do_without: bool) -> None:
    """Checks that Qt can start. A screenshot `can_do_without` a display."""
    chosen = os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform == "linux" and not chosen and not os.environ.get("WAYLAND_DISPLAY"):
        chosen = "xcb" if os.environ.get("DISPLAY") else "offscreen"
        if chosen == "offscreen" and not can_do_without:
            raise InputError("There is no display to open a window on. 'rkhs-studio run' needs none.")
        os.environ["QT_QPA_PLATFORM"] = chosen
    require_libraries(on_x11=chosen == "xcb")
