from email.message import EmailMessage

import pytest

OWN, OLD = "Zoë was born in Malmö.", "Tom was born in Riga."


def mail(body, subject="Re: Zoë", **content):
    message = EmailMessage()
    message["From"], message["Subject"], message["Message-ID"] = "a@example.org", subject, "<1@example.org>"
    message["Date"] = "Fri, 03 Apr 2020 23:30:00 -0500"
    message.set_content(body, **content)
    return message


@pytest.mark.parametrize(
    "content",
    [{"cte": "base64"}, {"cte": "quoted-printable"}, {"charset": "cp850", "cte": "8bit"}, {"subtype": "html"}],
)
@pytest.mark.parametrize("name", ["a.eml", "1585."])
def test_a_message_is_a_document(read, name, content):
    [row] = read(name, mail(OWN, **content).as_bytes())
    assert (row.id, row.title, row.text, row.date) == (name, "Re: Zoë", OWN, "2020-04-03")


@pytest.mark.parametrize(
    "body",
    [
        f"{OWN}\n\nOn 2 April 2020, Tom Oll <t@example.org>\nwrote:\n> {OLD}\n>> {OLD}\n",
        f"Tom Oll wrote:\n> {OLD}\n\n{OWN}\n-- \nAnn Oll\nAcme Ltd\n",
        f"{OWN}\n\n-----Original Message-----\nFrom: Tom\n\n{OLD}",
        f"{OWN}\n\n________________\nFrom: Tom\nSent: Thursday\nTo: Ann\nSubject: Zoë\n\n{OLD}",
        f"{OWN}\n\nVon: Tom\nGesendet: Donnerstag\nAn: Ann\nBetreff: Zoë\n\n{OLD}",
        f"{OWN}\n\n\nTom Oll\n04/02/2020 10:12 AM\nTo: Ann Oll/Sales\ncc:\nSubject: Zoë\n\n{OLD}",
        f"<div>{OWN}</div><hr><div><b>From:</b> Tom<br><b>Sent:</b> Thursday<br><b>To:</b> Ann</div><p>{OLD}</p>",
        "Zoë<https://example.org/z> was born in Malmö. [cid:image1.png@01]",
        f'<div>{OWN}</div><div class="gmail_attr">Tom said:</div><blockquote class="gmail_quote">{OLD}</blockquote>',
    ],
)
def test_quoted_replies_are_left_out(read, body):
    message = mail(body, subtype="html" if body.startswith("<") else "plain")
    assert [row.text for row in read("a.eml", message.as_bytes())] == [OWN]


def test_lines_that_end_in_a_carriage_return_alone(read):
    data = mail(OWN * 9, cte="quoted-printable").as_bytes().replace(b"\n", b"\r")
    assert read("a.eml", data)[0].text == OWN * 9


def test_a_quotation_in_the_writers_own_story_stays(read):
    body = f"{OWN}\n\nOn 4 May 1961 her father wrote:\n{OLD}"
    assert read("a.eml", mail(body).as_bytes())[0].text == body


def test_what_is_forwarded_stays(read):
    body = f"{OWN}\n\n---------- Forwarded message ---------\nFrom: Tom\nDate: Thursday\nSubject: Tom\n\n{OLD}"
    assert read("a.eml", mail(body, "Fwd: Tom").as_bytes())[0].text == f"{OWN}\n\n{OLD}"


def test_one_of_two_forms_is_read_and_attachments_are_listed(read):
    message = mail("Zoë was born \nin Malmö.", params={"format": "flowed"})
    message.add_alternative(f"<p>{OWN}</p>", subtype="html")
    message.add_attachment(OLD, filename="old.txt")
    document, note = read("a.eml", message.as_bytes())
    assert document.text == OWN and note.outcome == "skipped" and "old.txt" in note.reason


def test_a_mailbox(read):
    bodies = {"1": f"{OWN}\n>From there she left.", "2": "Long. " * 200_000, "3": OLD}
    box = "".join(
        f"From a@b Fri Apr  3 10:00:00 2020\nFrom: a@b\nMessage-ID: <{n}>\n\n{t}\n\n" for n, t in bodies.items()
    )
    rows = read("Inbox", box, max_record_mb=1)
    assert [(row.id, row.text) for row in rows] == [("1", f"{OWN}\nFrom there she left."), (None, None), ("3", OLD)]
    assert (rows[1].position, rows[1].outcome) == ("message 2", "rejected")


def test_a_memo_is_not_mail(read):
    memo = f"From: Ann\nTo: Tom\nSubject: Zoë\n\n{OWN}"
    assert read("memo.txt", memo)[0].text == memo
