"""Who has talked about a subject, and what Lifelog makes of it.

python examples/mentions.py "the boiler"
"""

import sys

import lifelog


def main(subject: str) -> None:
    with lifelog.connect() as memory:
        for record in memory.search(subject, kinds=[lifelog.Kind.SPEECH], limit=5):
            speaker = record.names[0] if record.names else "Someone"
            print(f"{record.start:%Y-%m-%d %H:%M}  {speaker}: {record.text}")
        print(memory.ask(f"What was said about {subject}?").answer)


if __name__ == "__main__":
    try:
        main(" ".join(sys.argv[1:]))
    except lifelog.LifelogError as error:
        sys.exit(str(error))
