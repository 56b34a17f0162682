"""`fitted.joblib`: the fitted Pipeline, which loads without PrepLab."""

import io
import threading
import types
from typing import Any

import cloudpickle
import joblib
from sklearn.pipeline import FeatureUnion, Pipeline

import preplab.portable
from preplab.engine.run import Run
from preplab.export.blocks import Block

_PICKLING = threading.Lock()


def fitted_pipeline(run: Run) -> Pipeline:
    """One named step for each operation, holding the estimators that the engine fitted."""
    stage = run.stage()
    sample = run.table.frame.loc[stage.rows.train[:1], list(run.roles.features)]
    steps: list[tuple[str, Any]] = []
    beside = []
    for each in stage.operations:
        named = (each.name, Block.of(each).fitted(sample))
        if each.operation.mode == "beside":
            beside.append(named)
        else:
            steps.append(named)
            sample = each.transform(sample)
    pipeline = Pipeline(steps or [("features", "passthrough")])
    if beside:
        union = FeatureUnion([*beside, ("steps", pipeline)], verbose_feature_names_out=False)
        pipeline = Pipeline([("features", union)])
    return pipeline.set_output(transform="pandas")


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        """Wrap our functions, which have no module there, so that joblib can save them again."""
        is_function = isinstance(thing, types.FunctionType) and "." not in thing.__qualname__
        if is_function and thing.__module__.startswith(preplab.portable.__name__):
            copy = types.FunctionType(thing.__code__, thing.__globals__, None, thing.__defaults__)
            copy.__module__ = "pipeline"
            return joblib.wrap_non_picklable_objects, (copy,)
        return super().reducer_override(thing)


def pickled_with_code(pipeline: Pipeline) -> bytes:
    """A pickle that carries the code of our functions and estimators."""
    file = io.BytesIO()
    with _PICKLING:  # cloudpickle's list of such modules is global.
        cloudpickle.register_pickle_by_value(preplab.portable)
        try:
            _Pickler(file).dump(pipeline)
        finally:
            cloudpickle.unregister_pickle_by_value(preplab.portable)
    return file.getvalue()
