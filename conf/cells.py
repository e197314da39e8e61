"""Text in a table's cell stays text: an apostrophe keeps a spreadsheet from running it as a formula."""

import re

#: Apostrophes that a text begins with are passed over, which keeps the added one reversible.
_SIGN = r"'*\s*[-+=@]"
#: It matches at the start of a cell that needs one, in Python and in Java. A plain number does not.
FORMULA = rf"\A(?![-+][0-9]+([.][0-9]+)?$){_SIGN}"


def guarded(cell: str) -> str:
    return f"'{cell}" if re.match(FORMULA, cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if re.match(f"'{_SIGN}", cell) else cell
