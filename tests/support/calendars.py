"""Calendar files, as calendar programs write them."""


def calendar(path, *events):
    """Each event is its lines, such as "SUMMARY:Dentist", with semicolons left as they are."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Test//EN"]
    for number, event in enumerate(events):
        uid = [] if any(line.startswith("UID") for line in event) else [f"UID:{number}"]
        lines += ["BEGIN:VEVENT", *uid, *event, "END:VEVENT"]
    path.write_bytes("\r\n".join([*lines, "END:VCALENDAR", ""]).encode())
    return path


def meeting(title, start="20260302T130000", end="20260302T140000", guests=()):
    return [
        f"SUMMARY:{title}",
        f"DTSTART;TZID=Europe/Berlin:{start}",
        f"DTEND;TZID=Europe/Berlin:{end}",
        *(f'ATTENDEE;CN="{guest}":mailto:guest{n}@example.org' for n, guest in enumerate(guests)),
    ]
