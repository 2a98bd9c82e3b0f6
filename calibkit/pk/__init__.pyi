from .infusion import Model as Model
from .trial import virtual_trial as virtual_trial
