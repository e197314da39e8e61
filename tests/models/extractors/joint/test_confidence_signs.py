from factmill.models.folder import find_model


def test_no_sign_of_a_fact_counts_against_it_in_the_default_model():
    """Relations that a user adds keep this calibration, and their logits differ from those that it was fitted to."""
    calibration = find_model().manifest["calibration"]
    assert min(calibration[name] for name in ("holds", "stated", "unstated", "mentions", "status")) >= 0
