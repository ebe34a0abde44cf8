"""Cuts the HTML report's fonts from the bundled ones: Latin only, to keep it small.

The licence reserves the name "Source" for unchanged fonts, so these are called Report Sans.
"""

from fontTools import subset
from fontTools.ttLib import TTFont

from report_gen.resources import ASSETS

LATIN = "20-7e,a0-17f,218-21b,2009-2030,20ac,2190-2193,2212,2264,2265,25c6"
COPYRIGHT, LICENCE, LICENCE_ADDRESS = 0, 13, 14

for weight in ("Regular", "Semibold"):
    font = TTFont(ASSETS / "fonts" / f"SourceSans3-{weight}.ttf", recalcTimestamp=False)
    options = subset.Options(hinting=False, name_IDs=[COPYRIGHT, LICENCE, LICENCE_ADDRESS])
    cutter = subset.Subsetter(options)
    cutter.populate(unicodes=subset.parse_unicodes(LATIN))
    cutter.subset(font)
    names = {1: "Report Sans", 2: weight, 4: f"Report Sans {weight}", 6: f"ReportSans-{weight}"}
    for key, name in names.items():
        font["name"].setName(name, key, 3, 1, 0x409)
    font.flavor = "woff2"
    font.save(ASSETS / "fonts" / f"ReportSans-{weight}.woff2")
