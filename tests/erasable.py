"""A running subject with one article whose words are nowhere else, and ways to look for those."""

from wires import Wire, at

from topicwire import Reader

WORDS = [b"quixbert", b"zanzibarrow", b"oldwording", b"vexington"]


def wire_with_a_secret():
    """Others name its subject by his surname alone, and so are counted under the full name that only it gives."""
    wire = Wire()
    subject = wire.subject()
    before, event = wire.days(0, 3, [subject], noise=2), [wire.word() for _ in range(4)]
    said = "Quixbert Malloran said the zanzibarrow was sold. Malloran denied that the zanzibarrow was ever his."
    secret = wire.report(subject, 72, event, also=f"{said} Oldwording Holdings declined to comment on Malloran.")
    secret |= {"id": "secret", "urgency": 1, "url": "https://example.org/vexington", "slug": "VEXINGTON"}
    secret |= {"title": f"{subject['names'][0]} sells {event[0]} {subject['words'][0]} to Quixbert Malloran"}
    revised = secret | {"version": 2, "updated": at(73), "body": secret["body"].partition(" Oldwording")[0]}
    reprint = revised | {"id": "reprint", "source": "Syndicate", "url": "", "published": at(74), "updated": None}
    after = [
        wire.report(subject, 75 + 4 * nth, also="The lender said Mr. Malloran had resigned. Mr. Malloran was abroad.")
        for nth in range(8)
    ]
    return [*before, secret, revised, reprint, *after], revised


def in_records(state):
    with Reader(state) as reader:
        return words_in(reader.ask(lambda store: [part for record in store.contents() for part in record]))


def in_files(state):
    return words_in(file.read_bytes() for file in state.rglob("*") if file.is_file())


def words_in(blobs):
    text = b"\n".join(blobs).lower()
    return [word for word in WORDS if word in text]
