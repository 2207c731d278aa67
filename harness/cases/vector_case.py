"""One case of a known-answer file, in a form that is the same for CAVP and ACVP."""

from typing import NamedTuple

# Each kind's fields, as NIST's CAVP spells them.
KINDS = {
    "KeyPair": "d Qx Qy",
    "PKV": "Qx Qy Result",
    "SigGen": "Msg d Qx Qy k R S",
    "SigVer": "Msg Qx Qy R S Result",
    "CDH": "QCAVSx QCAVSy dIUT QIUTx QIUTy ZIUT",
}
LEFT_OUT = "left out"  # the kind of a case that no function of the library can answer


class Case(NamedTuple):
    curve: str
    hash: str  # empty if the message is a digest
    numbers: dict[str, int]  # by field, in lower case; a result is 1 or 0
    message: bytes = b""
    kind: str = ""  # where a file holds several
