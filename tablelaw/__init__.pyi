from .enumerate.counting import count_tables as count_tables
from .enumerate.margins import Margins as Margins
from .enumerate.tables import iter_tables as iter_tables
from .exact.budget import budget as budget
from .exact.enclosed_law import EnclosedLaw as EnclosedLaw
from .exact.enclosure import Enclosure as Enclosure
from .exact.errors import InputError as InputError
from .exact.errors import OverBudget as OverBudget
from .exact.errors import ParameterError as ParameterError
from .exact.errors import TablelawError as TablelawError
from .exact.law import Law as Law
from .exact.lawfile import load_law as load_law
from .exact.result import Result as Result
from .exact.result import Verdict as Verdict

__version__: str
