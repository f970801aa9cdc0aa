from .candidates import half_periods as half_periods
from .dependence import (
    Dependence as Dependence,
    dependences as dependences,
    dependences_among as dependences_among,
    suspect_pairs as suspect_pairs,
    suspect_points as suspect_points,
)
from .entries import (
    diagonal_entry as diagonal_entry,
    exact_entry as exact_entry,
    exact_rank as exact_rank,
    is_multiple as is_multiple,
    vanishes as vanishes,
)
from .family import median_kernel as median_kernel, text_in_data_units as text_in_data_units
from .gram import Gram as Gram
from .kernel import Kernel as Kernel, naming_rows as naming_rows
from .landmarks import Landmarks as Landmarks, low_rank as low_rank, squared_lengths as squared_lengths
from .likelihood import Observations as Observations
from .precomputed import PRECOMPUTED as PRECOMPUTED
from .psd.general.question import Question as Question
from .psd.general.solution import Solution as Solution, solve as solve
from .psd.rules.proof import Fact as Fact, steps_of as steps_of
from .psd.rules.prover import is_symmetric as is_symmetric, psd_fact as psd_fact
from .psd.rules.screening import is_plainly_indefinite as is_plainly_indefinite
from .psd.status import (
    Decision as Decision,
    decide as decide,
    is_psd as is_psd,
    is_psd_on as is_psd_on,
    prove as prove,
    require_psd as require_psd,
    require_psd_on as require_psd_on,
)
from .psd.witness.certificate import (
    Asymmetry as Asymmetry,
    Witness as Witness,
    certified as certified,
    certified_asymmetry as certified_asymmetry,
)
from .psd.witness.cost import certificate_steps as certificate_steps
from .psd.witness.elimination import Inertia as Inertia, eliminate as eliminate
from .psd.witness.precise import exact_inertia as exact_inertia
from .psd.witness.search import WitnessSearch as WitnessSearch
from .psd.witness.shrink import (
    EPSILON as EPSILON,
    small_witnesses as small_witnesses,
    unit_scales as unit_scales,
    whole_multiples as whole_multiples,
)
from .referee.approximation import (
    ErrorAtLeast as ErrorAtLeast,
    ErrorAtMost as ErrorAtMost,
    Polynomial as Polynomial,
)
from .referee.definiteness import Semidefinite as Semidefinite, SingularGram as SingularGram
from .referee.evaluation import (
    constant_sign as constant_sign,
    exact_gram as exact_gram,
    precisions_for as precisions_for,
    rational_gram as rational_gram,
    settled_sign as settled_sign,
    value_at as value_at,
)
from .referee.figures import figure as figure, lower_figure as lower_figure, upper_figure as upper_figure
from .referee.functions import (
    AboveChord as AboveChord,
    BoundedAbove as BoundedAbove,
    Continuous as Continuous,
    Convex as Convex,
    Descent as Descent,
    Discontinuous as Discontinuous,
    Rising as Rising,
    TendsToInfinity as TendsToInfinity,
    float_values as float_values,
)
from .referee.gate import Check as Check, Claim as Claim, judge as judge, objection_to as objection_to
from .referee.matrices import (
    EXAMINED_ROWS as EXAMINED_ROWS,
    NegativeDirection as NegativeDirection,
    SemidefiniteBlock as SemidefiniteBlock,
    UnequalEntries as UnequalEntries,
    form_of as form_of,
)
from .referee.membership import (
    Divergence as Divergence,
    InterpolationBound as InterpolationBound,
    MissingPower as MissingPower,
    NoTaylorSeries as NoTaylorSeries,
    NullCoefficient as NullCoefficient,
    NullCombination as NullCombination,
    PartialSums as PartialSums,
    Singularity as Singularity,
)
from .referee.norms import (
    BrokenCondition as BrokenCondition,
    ComplexSingularity as ComplexSingularity,
    FourierPair as FourierPair,
    IsolatedSingularity as IsolatedSingularity,
)
from .referee.universality import (
    DependentSections as DependentSections,
    Dimension as Dimension,
    GaussianRemainder as GaussianRemainder,
    IndependentSections as IndependentSections,
    SectionDistance as SectionDistance,
    SignChange as SignChange,
)
from .tuning import Tuned as Tuned, tune as tune
from .units import (
    has_open_width as has_open_width,
    listed_widths as listed_widths,
    written_out as written_out,
)
from .width import median_distance as median_distance
