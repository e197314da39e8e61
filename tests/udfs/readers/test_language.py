import pytest

from factmill.udfs.readers.cleaning.language import foreign_language


@pytest.mark.parametrize(
    "text",
    [
        "Jean-Luc de la Tour d'Auvergne met Zoë von der Leyen.",
        "José García Márquez visited São Paulo.",
        "Hans Müller runs Müller Bräu.",
        "Łukasz Żółć plays tennis.",
        "Nguyễn Văn An leads Công ty Sữa Việt Nam.",
        "王小明 met 李华 in 北京.",
        "Wang Xiaoming (王小明), Li Hua (李华)",
        "Hayao Miyazaki directed 千と千尋の神隠し.",
        "Иван Петров visited Москва.",
        "Ana 🎉🎉 loves Köln 😍",
        "Claire Morel directed Une maison comme la nôtre.",
        "Giulia Bianchi is an Italian painter.",
        "Иван Петров (Ivan Petrov), Acme Ltd",
        "ACME BUYS MÜLLER GMBH",
        "Members:\nJürgen Groß\nFrançois Lefèvre\nPedro de la Vega\nGiovanni di Stefano",
        "Carabus auratus\nCarabus violaceus\nCarabus nemoralis\nCarabus granulatus\nCarabus coriaceus",
        "1990, 1991, 1992",
        "https://example.org/de/nachrichten/heute",
    ],
)
def test_english_is_kept(text):
    assert foreign_language(text) is None


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Greta Vogel wurde in Hamburg geboren."),
        ("de", "Otto Brandt starb 1968 in Göttingen."),
        ("de", "Der Hund bellt laut."),
        ("de", "Die Firma hat ihren Sitz in München und beschäftigt dort viele Menschen. " * 100),
        ("fr", "Claire Morel est née à Lyon."),
        ("fr", "Paris est la capitale de la France."),
        ("fr", "Jean Dupont a fondé la société Acme en 1990."),
        ("es", "Lucía Ortega nació en Sevilla y trabaja como profesora."),
        ("nl", "Pieter de Wit is een schilder die in Utrecht woont."),
        ("ru", "Иван Петров родился в Москве."),
        ("zh", "北京是中国的首都。"),
        ("zh", "IBM 和 NASA 在 2020 年与 MIT 签署了 AI 协议。"),
        ("zh", "该公司的CEO在The Times上宣布了与Bank of America合作开发的新产品/服务。"),
        ("ja", "NASAとJAXAはISSでAIの実験を行った。"),
        ("ko", "NASA와 IBM은 AI 협약을 맺었다."),
        ("ko", "삼성 SDI와 BMW"),
        ("ru", "Компания IBM и NASA в США"),
        ("th", "บริษัท IBM และ NASA ร่วมมือกัน"),
    ],
    ids=lambda value: value[:20],
)
def test_other_languages_are_named(language, text):
    assert foreign_language(text) == language


def test_the_check_can_be_turned_off(read):
    text = "Greta Vogel wurde in Hamburg geboren."
    assert [(row.id, row.outcome, row.reason) for row in read("a.txt", text)] == [
        ("a.txt", "skipped", "not English (de)")
    ]
    assert read("a.txt", text, english_only=False)[0].text == text
