"""Draw nbs/images/overview.png, the README's figure, from the two analyses of `clusteralign demo`."""

from io import BytesIO
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, findfont
from PIL import Image, ImageDraw, ImageFont

import clusteralign as ca
from clusteralign.plots.style import INK, off_screen, render

PATH = Path(__file__).parents[1] / "nbs" / "images" / "overview.png"
DPI, WIDTH, MARGIN, TITLE_HEIGHT = 200, 1800, 24, 56


def row(title: str, *axes: Axes) -> Image.Image:
    """The figures side by side at one height, under a title."""
    pictures = [Image.open(BytesIO(render(ax, "png", DPI))) for ax in axes]
    height = int((WIDTH - MARGIN * (len(axes) + 1)) / sum(picture.width / picture.height for picture in pictures))
    sheet, left = Image.new("RGB", (WIDTH, TITLE_HEIGHT + height + MARGIN), "white"), MARGIN
    font = ImageFont.truetype(findfont(FontProperties(weight="bold")), 26)
    ImageDraw.Draw(sheet).text((MARGIN, MARGIN), title, INK, font)
    for picture in pictures:
        width = round(picture.width * height / picture.height)
        sheet.paste(picture.resize((width, height), Image.Resampling.LANCZOS), (left, TITLE_HEIGHT))
        left += width + MARGIN
    return sheet


def main() -> None:
    data = ca.datasets
    breast = ca.analyze(ca.ClusterATAC(), data.brca_expression())
    glioma = ca.analyze(ca.CancerAlign(), data.tcga_mutations()["LGG"], data.tcga_survival("LGG"))
    with off_screen():
        top = row("ClusterATAC: expression in 769 breast cancers", breast.plot("embedding"), breast.plot("markers"))
        bottom = row("CancerAlign: mutations in 513 gliomas", glioma.plot("oncoplot"), glioma.plot("kaplan_meier"))
    sheet = Image.new("RGB", (WIDTH, top.height + bottom.height))
    sheet.paste(top)
    sheet.paste(bottom, (0, top.height))
    sheet.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(PATH, optimize=True)
    print(f"{PATH.name}: {PATH.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
