"""A web page for each student, and one for the teacher. Each stands alone, and runs no script."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from backtrail.core.errors import InputError
from backtrail.core.words import first_few, plural, visible
from backtrail.course.classes.handed_in import OUR_PAGE
from backtrail.course.classes.marks import FEEDBACK_ENDING, ClassReview
from backtrail.course.review.slips import SLIPS
from backtrail.io.writing import atomic_write, reserve

OVERVIEW = "overview.html"


def check_folder(folder: Path) -> None:
    """Refuse one that cannot be made, or in which a page might replace a file that is not ours."""
    try:
        if not folder.exists():  # It is made for good only when there are pages to keep.
            folder.mkdir()
            folder.rmdir()
        for page in (*folder.glob(f"*{FEEDBACK_ENDING}"), *folder.glob(OVERVIEW)):
            if OUR_PAGE not in page.read_bytes():
                raise InputError(f"{page} was not made by Backtrail. Choose another folder.")
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None


def save_pages(result: ClassReview, folder: Path) -> list[str]:
    """Returns what the teacher should know."""
    check_folder(folder)
    folder.mkdir(exist_ok=True)
    pages = {folder / student.file_name: student.reviews for student in result.students}
    for page, reviews in pages.items():
        _save(page, "student.html", reviews=reviews)
    _save(folder / OVERVIEW, OVERVIEW, result=result)
    notes = [f"Wrote a page for each student, and for you {folder / OVERVIEW}."]
    names = {page.name.casefold() for page in pages}
    found = sorted(page.name for page in folder.glob(f"*{FEEDBACK_ENDING}"))
    if earlier := [name for name in found if name.casefold() not in names]:
        notes.append(f"The folder still has {first_few(earlier)}, from an earlier review.")
    return notes


def _save(path: Path, template: str, **data: object) -> None:
    page = _templates().get_template(template).render(data)
    reserve(path)
    with atomic_write(path) as stream:
        stream.write(visible(page).encode())


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("backtrail.render.course"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: f"{value:g}" if isinstance(value, float) else value,
    )
    templates.globals.update(SLIPS=SLIPS, plural=plural)
    return templates
