import json
import re

import pytest

from factmill.pipelines.explore.view import view


def written(spark, kb, to, **options):
    view(spark, kb, to, **options)
    data = json.loads(re.search('type="application/json">(.*?)</script>', to.read_text())[1])
    return {name: data[name] for name in ("entities", "statements", "documents", "note")}


def test_new_facts_come_first_on_a_page_that_has_no_room_for_all(news, tmp_path):
    statements = written(None, news, tmp_path / "page.html", facts=3, since=1)["statements"]
    assert [each["change"] for each in statements if each["status"] == "asserted"] == ["new", None, None]
    assert statements[0]["key"][1] == "acquired"


@pytest.mark.parametrize("options", [{"since": 1}, {"around": "hanne vik"}])
def test_another_file_system_gives_the_same_through_spark(spark, news, elsewhere, tmp_path, options):
    local = written(None, news, tmp_path / "page.html", facts=20, **options)
    assert written(spark, elsewhere(news), tmp_path / "page.html", facts=20, **options) == local
