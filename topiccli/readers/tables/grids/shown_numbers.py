"""Numbers that a workbook shows with leading zeros, such as the postal code `00501`.

The library gives only a cell's value, so such cells are made text before it reads them.
"""

import re
import zipfile

from topiccli.readers.safe_xml import xml_tree

_PADDED = re.compile(r"(?=(?:\D*0){2})[0 ()/-]+")
_LITERAL_MARKS = re.compile(r'[\\"]|;@$')
_EXCEL_NUMBER = re.compile(rb"<c( [^<>]{1,200})><v>(\d{1,15})(?:\.0)?</v></c>")
_STYLE = re.compile(rb' s="(\d{1,6})"')
_TYPE = re.compile(rb' t="(\w+)"')
_ODS_NUMBER = re.compile(
    rb'office:value-type="float" office:value="\d+"([^<>]{0,200}>\s*<text:p>0\d[\d -]*</text:p>)'
)


def padded_styles(package: zipfile.ZipFile, size: int) -> dict[int, str]:
    """Return the format, such as `000-00`, of each of Excel's cell styles that pads with zeros."""
    if "xl/styles.xml" not in package.namelist():
        return {}
    xml = package.read("xl/styles.xml")
    if b"<numFmt " not in xml:
        return {}
    styles = xml_tree(xml, size)
    codes = {
        each.get("numFmtId"): _LITERAL_MARKS.sub("", each.get("formatCode", "")[:40])
        for each in styles.iterfind("numFmts/numFmt")
    }
    used = (codes.get(each.get("numFmtId"), "") for each in styles.iterfind("cellXfs/xf"))
    return {number: code for number, code in enumerate(used) if _PADDED.fullmatch(code)}


def excel_as_shown(sheet: bytes, styles: dict[int, str]) -> bytes:
    """Return a sheet's XML with the whole numbers of these styles as text."""

    def as_text(cell: re.Match[bytes]) -> bytes:
        style, kind = _STYLE.search(cell[1]), _TYPE.search(cell[1])
        code = styles.get(int(style[1])) if style else None
        if code is None or (kind and kind[1] != b"n"):
            return cell[0]
        shown = _formatted(cell[2].decode(), code).encode()
        return b'<c%b t="str"><v>%b</v></c>' % (_TYPE.sub(b"", cell[1]), shown)

    return _EXCEL_NUMBER.sub(as_text, sheet) if styles else sheet


def ods_as_shown(content: bytes) -> bytes:
    """Return OpenDocument's XML with the numbers that it shows with a leading zero as text."""
    return _ODS_NUMBER.sub(rb'office:value-type="string"\1', content)


def _formatted(number: str, code: str) -> str:
    """Return the digits in the places of the code's zeros. The first takes any that are left."""
    places = code.count("0")
    digits = number.zfill(places)
    first = len(digits) - places + 1
    return code.replace("0", "{}").format(digits[:first], *digits[first:])
