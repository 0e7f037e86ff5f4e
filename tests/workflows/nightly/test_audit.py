"""A clean build at least once a week."""

import json


def test_a_cell_that_has_reused_objects_for_a_week_is_built_clean(lab):
    def night(*, built=None):
        if built:
            path = lab.records()[-1]["directory"] / "record.json"
            shortcut = {"clean": False, "objects_reused": 3, "built": built}
            path.write_text(json.dumps(json.loads(path.read_text()) | shortcut))
        cell = lab("nightly", "--json", status=0).cell
        return cell["clean"], cell["reused"]

    lab.tiny_matrix("1")
    night()
    assert night(built=lab.records()[-1]["built"]) == (False, True)
    assert night(built="20200101T000000.000000-abcdef") == (True, False)
