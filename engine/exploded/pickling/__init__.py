"""How models and runs are pickled. Importing this tells `copyreg`."""

import copyreg

from exploded.analysis.attribution import Attribution
from exploded.analysis.sweeps import Pair
from exploded.models.model import Blueprint
from exploded.pickling.models import Deferred, reduce_blueprint, reduce_model
from exploded.pickling.runs import Restored, reduce_analysis, reduce_run
from exploded.public import Model, Run

copyreg.pickle(Blueprint, reduce_blueprint)
copyreg.pickle(Model, reduce_model)
copyreg.pickle(Deferred, reduce_model)
copyreg.pickle(Run, reduce_run)
copyreg.pickle(Restored, reduce_run)
copyreg.pickle(Pair, reduce_analysis)
copyreg.pickle(Attribution, reduce_analysis)
