"""Column names."""

from collections.abc import Iterable


def unique_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Number each name that repeats or is taken: `a`, `a_2`, `a_3`."""
    wanted, used, result = list(names), set(taken), []
    reserved = set(wanted)
    for name in wanted:
        choice, suffix = name, 1
        while choice in used or (suffix > 1 and choice in reserved):
            suffix += 1
            choice = f"{name}_{suffix}"
        used.add(choice)
        result.append(choice)
    return result


def tidy_names(header: Iterable[str], width: int = 0) -> list[str]:
    """Names for at least `width` columns: trimmed, on one line, never blank and never repeated."""
    cells = [" ".join(cell.strip().splitlines()) for cell in header]
    cells += [""] * (width - len(cells))
    return unique_names(cell or f"column_{place}" for place, cell in enumerate(cells, 1))
