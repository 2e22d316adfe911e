"""The Debian packages that tests need. Run as a module, it prints those that are missing."""

import shutil
from pathlib import Path

import bootstrap

LIBRARIES = {
    "qt": bootstrap.QT_LIBRARIES,
    "screen": bootstrap.QT_LIBRARIES | bootstrap.X11_LIBRARIES,
    "microphone": bootstrap.SOUND_LIBRARIES,
}
PROGRAMS = {
    "screen": {"Xvfb": "xvfb", "xdotool": "xdotool"},
    "microphone": {"pulseaudio": "pulseaudio", "pactl": "pulseaudio-utils"},
    "desktop": {"desktop-file-validate": "desktop-file-utils", "gio": "libglib2.0-bin"},
    "shells": {"zsh": "zsh"},
    "tracer": {"strace": "strace"},
    "keyring": {"dbus-daemon": "dbus", "gnome-keyring-daemon": "gnome-keyring"},
}
ALSA_PLUGIN = "*/alsa-lib/libasound_module_pcm_pulse.so"


def missing_for(*needs):
    missing = []
    for need in needs:
        missing += bootstrap.missing_libraries(LIBRARIES.get(need, {}))
        missing += [p for name, p in PROGRAMS.get(need, {}).items() if not shutil.which(name)]
    if "microphone" in needs and not any(Path("/usr/lib").glob(ALSA_PLUGIN)):
        missing.append("libasound2-plugins")
    return list(dict.fromkeys(missing))


if __name__ == "__main__":
    print(*missing_for(*LIBRARIES, *PROGRAMS))
