"""Decoding glyphs that have no Unicode value: a publisher's math font may identify Ψ only as "Psi1"."""

import contextlib
import io
import re
from functools import lru_cache
from typing import Any

from indexer.sources.formats.pdf.text.symbols import SymbolCorrector, decode_glyph_code, decode_glyph_name

_TYPE1_ENCODING_PATTERN = re.compile(rb"dup (\d+) ?(/[\w.]+) put")

type _NameByCode = dict[int, str]


class GlyphDecoder:
    """Decodes the glyphs of one PDF by its fonts' encoding tables, which are read on first use."""

    def __init__(self, pdf_bytes: bytes) -> None:
        self.symbol_corrector = SymbolCorrector()
        self._pdf_bytes = pdf_bytes
        self._reader: Any = None
        self._encoding_by_page_and_font: dict[tuple[int, str], _NameByCode] = {}
        self._encoding_by_program_id: dict[int, _NameByCode] = {}

    def decode(self, page_number: int, font_name: str, code: int) -> str:
        """Return the character that `code` shows in a font of a page, or "" if the symbol is unknown.

        An unknown symbol is dropped because its code would be read as an unrelated character.
        """
        key = page_number, font_name
        if key not in self._encoding_by_page_and_font:
            self._encoding_by_page_and_font[key] = {}
            # PDFium reads files that pypdf cannot, and losing a symbol is better than rejecting the paper.
            with contextlib.suppress(Exception):
                self._encoding_by_page_and_font[key] = self._read_encoding(page_number, font_name)
        glyph_name = self._encoding_by_page_and_font[key].get(code)
        character = decode_glyph_name(glyph_name) if glyph_name else ""
        return character or decode_glyph_code(font_name, code, has_name=bool(glyph_name))

    def _read_encoding(self, page_number: int, font_name: str) -> _NameByCode:
        """Return the glyph names, by code, of all subsets of the font `font_name` on a page."""
        from pypdf import PdfReader

        self._reader = self._reader or PdfReader(io.BytesIO(self._pdf_bytes))
        name_by_code: _NameByCode = {}
        for reference in self._reader.pages[page_number - 1]["/Resources"]["/Font"].values():
            font = reference.get_object()
            if strip_subset_tag(font.get("/BaseFont", "")[1:]) == font_name:
                name_by_code |= _read_encoding_differences(font) or self._read_type1_encoding(font)
        return name_by_code

    def _read_type1_encoding(self, font: Any) -> _NameByCode:
        """Return the glyph names, by code, in the plain-text header of the Type 1 program of `font`.

        pdfTeX stores the encoding only there.
        """
        if "/FontDescriptor" not in font or "/FontFile" not in font["/FontDescriptor"]:
            return {}
        program = font["/FontDescriptor"]["/FontFile"]
        if (program_id := program.indirect_reference.idnum) not in self._encoding_by_program_id:
            header = program.get_data().partition(b"eexec")[0]
            self._encoding_by_program_id[program_id] = {
                int(code): name.decode() for code, name in _TYPE1_ENCODING_PATTERN.findall(header)
            }
        return self._encoding_by_program_id[program_id]


def _read_encoding_differences(font: Any) -> _NameByCode:
    """Return the glyph names, by code, in the /Differences array of `font`."""
    name_by_code, code = {}, 0
    if "/Encoding" in font and "/Differences" in font["/Encoding"]:
        for item in font["/Encoding"]["/Differences"]:
            if isinstance(item, str):
                name_by_code[code] = item
                code += 1
            else:
                code = int(item)
    return name_by_code


@lru_cache(maxsize=256)
def strip_subset_tag(font_name: str) -> str:
    """Return `font_name` without the prefix or suffix that marks a subset: "ABCDEF+CMR10" gives "CMR10"."""
    return re.sub(r"^[A-Z]{6}\+|\+\w\w$", "", font_name)
