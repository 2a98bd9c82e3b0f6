from .bolus import Population as Population
from .infusion import Model as Model
from .phenobarbital import fit_population as fit_population
from .phenobarbital import phenobarbital_data as phenobarbital_data
from .phenobarbital import phenobarbital_forecasts as phenobarbital_forecasts
from .timeline import newborn_timeline as newborn_timeline
from .timeline import virtual_timeline as virtual_timeline
from .trial import virtual_trial as virtual_trial
