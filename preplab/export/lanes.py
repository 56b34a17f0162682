"""Regroups a recipe's operations by column, as people write a Pipeline.

The engine runs step by step. Each operation sorts the columns by their route and keeps their order
within one, so columns that took the same routes end up side by side, and a ColumnTransformer with
one chain of estimators for each such *lane* gives the same table. That holds until an operation
cuts across the lanes, as PCA does. It and the later ones follow as steps of their own.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from preplab.runtime.names import unique_names
from preplab.steps.operations import FittedOperation, FittedRoute
from preplab.steps.routes import Route

History = tuple[FittedRoute, ...]


@dataclass(frozen=True)
class Lane:
    """Columns of the file, and the routes that all of them take. `name` suits a variable."""

    name: str
    columns: list[str]
    routes: list[Route]
    is_added: bool


@dataclass(frozen=True)
class Regrouping:
    """`left_out` has the features of which nothing is left, and which no lane needs."""

    lanes: list[Lane]
    later: list[FittedOperation]
    beside: list[FittedOperation]
    left_out: list[str]


@dataclass
class _Strand:
    """One column of the file on its way: what it is now, and the routes that it took."""

    source: str
    outputs: list[str]
    history: History = ()
    is_added: bool = False
    bound_to: FittedRoute | None = None


def regroup(operations: Sequence[FittedOperation], final: list[str]) -> Regrouping:
    """`final` has the columns after the last operation."""
    beside = [each for each in operations if each.operation.mode == "beside"]
    later = [each for each in operations if each.operation.mode != "beside"]
    sources = later[0].inputs if later else []
    strands = [_Strand(name, [name]) for name in sources]
    while later and _stays_in_lanes(later[0], strands):
        _follow(later.pop(0), strands)
    lanes = _lanes(strands, later[0].inputs if later else final)
    used = {name for lane in lanes for name in lane.columns}
    return Regrouping(lanes, later, beside, [name for name in sources if name not in used])


def _route_of(operation: FittedOperation) -> dict[str, FittedRoute]:
    return {name: route for route in operation.routes for name in route.columns}


def _stays_in_lanes(operation: FittedOperation, strands: list[_Strand]) -> bool:
    if operation.operation.mode == "add":
        return True
    route_of, taken, histories = _route_of(operation), defaultdict(set), defaultdict(set)
    for strand in strands:
        for name in strand.outputs:
            route = route_of.get(name)
            taken[strand.bound_to or id(strand)].add(route)
            histories[route].add(strand.history)
    splits_nothing = all(len(routes) == 1 for routes in taken.values())
    joint = [each for each in operation.routes if each.route.joint]
    return splits_nothing and all(len(histories[r]) == 1 and not r.route.mixes for r in joint)


def _follow(operation: FittedOperation, strands: list[_Strand]) -> None:
    route_of = _route_of(operation)
    if operation.operation.mode == "add":
        strands += [_Strand(name, r.made[name], (r,), True) for name, r in route_of.items()]
        return
    for strand in strands:
        if strand.outputs and (route := route_of.get(strand.outputs[0])):
            strand.outputs = [made for name in strand.outputs for made in route.made[name]]
            strand.history = (*strand.history, route)
            strand.bound_to = route if route.route.joint else strand.bound_to


def _lanes(strands: list[_Strand], order: list[str]) -> list[Lane]:
    place = {name: at for at, name in enumerate(order)}
    living = sorted((s for s in strands if s.outputs), key=lambda strand: place[strand.outputs[0]])
    groups: dict[History, list[_Strand]] = {strand.history: [] for strand in living}
    for strand in strands:
        # A column that a selector drops stays with those that it was judged among.
        fitting = (h for h in groups if h[: len(strand.history)] == strand.history)
        if (history := strand.history if strand.outputs else next(fitting, None)) is not None:
            groups[history].append(strand)
    names = unique_names(_name(history, groups) for history in groups)
    return [
        Lane(name, [s.source for s in own], _routes(history, own), own[0].is_added)
        for name, (history, own) in zip(names, groups.items(), strict=True)
    ]


def _name(history: History, groups: dict[History, list[_Strand]]) -> str:
    """The largest lane of a type has the type's name. Others add what sets them apart."""
    kind = history[0].route.label
    sizes = {h: (len(own), sum(len(s.outputs) for s in own)) for h, own in groups.items()}
    main = max((h for h in groups if h[0] is history[0]), key=sizes.__getitem__)
    if history == main:
        return kind
    own = [each.route.label for each in history if each not in main]
    return f"{own[0] if own else 'plain'}_{kind}"


def _routes(history: History, strands: list[_Strand]) -> list[Route]:
    routes, columns = [], [strand.source for strand in strands]
    for each in history:
        outputs = [made for name in columns for made in each.made[name]]
        # A selector that finds nothing to keep raises an error, as it might here on fewer rows.
        is_idle = hasattr(each.estimator, "get_support") and outputs == columns
        if not (is_idle and (len(strands) == 1 or strands[0].is_added)):
            routes.append(each.route.narrowed(columns))
        columns = outputs
    return routes
