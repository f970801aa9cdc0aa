from .core import Formula as Formula
from .cost import (
    Probes as Probes,
    affordable_values as affordable_values,
    probe_shares as probe_shares,
    require_affordable as require_affordable,
)
from .differentiation import derivative as derivative
from .domains import (
    Axis as Axis,
    Box as Box,
    Domain as Domain,
    FiniteSet as FiniteSet,
    Point as Point,
    Round as Round,
    Simplex as Simplex,
    between as between,
    value_of as value_of,
)
from .enclosures import balls as balls
from .enclosures.arrays import (
    as_array as as_array,
    as_balls as as_balls,
    as_floats as as_floats,
    as_matrix as as_matrix,
    ball_gram as ball_gram,
    ball_values as ball_values,
    is_affordable as is_affordable,
    midpoints as midpoints,
    point_balls as point_balls,
)
from .enclosures.balls import (
    Value as Value,
    ball as ball,
    to_ball as to_ball,
    to_fraction as to_fraction,
    to_value as to_value,
)
from .enclosures.envelopes import Envelopes as Envelopes
from .enclosures.intervals import bounds as bounds
from .enclosures.precision import working_precision as working_precision
from .enclosures.series import taylor as taylor
from .finite_sums import summands as summands
from .floats import (
    coordinates as coordinates,
    float_gram as float_gram,
    pair_coordinates as pair_coordinates,
    raw_values as raw_values,
    to_float as to_float,
)
from .functions import MONOTONE as MONOTONE
from .limits import can_cancel as can_cancel, finite_values as finite_values, simplest as simplest
from .names import COORDINATE as COORDINATE
from .notation import latex as latex, tex as tex
from .quadrature import smooth_pieces as smooth_pieces
from .scalars import in_coordinates as in_coordinates
from .shape import (
    DOT as DOT,
    SQUARED_DISTANCE as SQUARED_DISTANCE,
    less_its_constant as less_its_constant,
    linear_coefficient as linear_coefficient,
    with_products as with_products,
)
from .sliders import slider_settings as slider_settings
from .span import EVERYTHING as EVERYTHING, Span as Span
from .structure import (
    has_bound as has_bound,
    polynomial_degree as polynomial_degree,
    tree_factors as tree_factors,
    tree_terms as tree_terms,
)
from .text import plain_text as plain_text, point_text as point_text
from .tree import (
    COMPARISONS as COMPARISONS,
    INFINITY as INFINITY,
    ONE as ONE,
    PI as PI,
    TWO as TWO,
    ZERO as ZERO,
    Bound as Bound,
    Call as Call,
    Named as Named,
    Node as Node,
    Number as Number,
    Symbol as Symbol,
    call as call,
    children as children,
    entries as entries,
    minus as minus,
    number as number,
    rebuild as rebuild,
    substitute as substitute,
    switches as switches,
    variables as variables,
    walk as walk,
)
