from .cells import read_number as read_number
from .features import Features as Features, select as select, standardization as standardization
from .labels import (
    MAX_CLASSES as MAX_CLASSES,
    Wanted as Wanted,
    is_headed_as_classes as is_headed_as_classes,
    likely_label as likely_label,
)
from .layout import Options as Options
from .reading import as_lines as as_lines, read_table as read_table
from .table import EXACT_INTEGERS as EXACT_INTEGERS, DataColumn as DataColumn, DataTable as DataTable
from .writing import csv_of as csv_of
