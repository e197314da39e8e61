from factmill.pipelines.graph.facts import count_facts

COLUMNS = "relation string, source string, document string, sentence string, confidence double, status string"


def test_weight_counts_distinct_asserted_sentences(spark):
    rows = [
        *(
            ("copies", "s", f"d{n}", "Tartu is in" + " \n\u00a0"[n % 3] + "Estonia.", 0.9, "asserted")
            for n in range(40)
        ),
        ("sentences", "s", "d1", "One.", 0.85, "asserted"),
        ("sentences", "s", "d1", "Two.", 0.95, "asserted"),
        ("sentences", "s", "d2", "A guess.", 0.3, "asserted"),
        ("sentences", "s", "d3", "Denied.", 1.0, "negated"),
        ("bare", "s", "d1", None, 1.0, "asserted"),
        ("bare", "s", "d1", "", 1.0, "asserted"),
        ("bare", "t", "d1", None, 1.0, "asserted"),
        *(("guesses", "s", f"d{n}", f"Guess {n}.", 0.7, "asserted") for n in range(9)),
        ("doubted", "s", "d1", "Perhaps.", 1.0, "uncertain"),
    ]
    support = spark.createDataFrame(rows, COLUMNS).selectExpr("*", "'h' head_id", "'t' tail_id", "true new")
    support = support.selectExpr("*", "string(null) document_date", "string(null) qualifiers")
    assert {row.relation: row[3:7] for row in count_facts(support, 0.8).collect()} == {
        "copies": (1, 40, 0.9, True),
        "sentences": (2, 1, 0.95, True),
        "bare": (2, 2, 1.0, True),
    }
