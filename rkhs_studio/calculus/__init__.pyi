from .algebra.convergence import converges as converges
from .algebra.defined import cannot_jump as cannot_jump, is_defined as is_defined
from .algebra.display import is_short as is_short, said_of as said_of, shown as shown
from .algebra.division import cancelled as cancelled, in_lowest_terms as in_lowest_terms
from .algebra.factoring import factors as factors, is_identical as is_identical, together as together
from .algebra.form import (
    FORM_ONE as FORM_ONE,
    FORM_PI as FORM_PI,
    FORM_ZERO as FORM_ZERO,
    HALF as HALF,
    Atom as Atom,
    Form as Form,
    Monomial as Monomial,
    Rational as Rational,
    constant as constant,
    exponent_of as exponent_of,
    term as term,
    total as total,
    variable as variable,
)
from .algebra.functions import exponential as exponential, logarithm as logarithm, power as power
from .algebra.normal import (
    differentiated as differentiated,
    index_axis as index_axis,
    normal as normal,
    on_diagonal as on_diagonal,
    substituted as substituted,
    swapped as swapped,
    tree_signs as tree_signs,
)
from .algebra.polynomial import (
    coefficients_in as coefficients_in,
    collected as collected,
    is_polynomial as is_polynomial,
)
from .algebra.profiles import (
    T as T,
    coordinates_of as coordinates_of,
    dot_product as dot_product,
    dot_profile as dot_profile,
    radial_profile as radial_profile,
)
from .algebra.ranges import range_of as range_of
from .algebra.region import (
    ANYWHERE as ANYWHERE,
    LINE as LINE,
    MINUS_INFINITY as MINUS_INFINITY,
    FeasibleSet as FeasibleSet,
    interior as interior,
    interval as interval,
    region_of as region_of,
    side_of as side_of,
    whole_space as whole_space,
)
from .algebra.separable import (
    Expansion as Expansion,
    additive as additive,
    by_side as by_side,
    on_side as on_side,
    separated as separated,
    squares as squares,
)
from .algebra.signs import (
    ANY as ANY,
    NEGATIVE as NEGATIVE,
    NONNEGATIVE as NONNEGATIVE,
    NONPOSITIVE as NONPOSITIVE,
    POSITIVE as POSITIVE,
    ZERO_SIGN as ZERO_SIGN,
    Signs as Signs,
    is_nonnegative as is_nonnegative,
    is_nonzero as is_nonzero,
    is_positive as is_positive,
    is_whole as is_whole,
    of_product as of_product,
    of_sum as of_sum,
    weak_sign as weak_sign,
)
from .algebra.writing import to_tree as to_tree
from .analyticity import is_analytic as is_analytic, is_lipschitz as is_lipschitz, is_truth as is_truth
from .answer import Answer as Answer, all_of as all_of, unknown as unknown, within as within
from .asymptotics.expand import (
    Approach as Approach,
    from_expansion as from_expansion,
    is_square_integrable as is_square_integrable,
    limit as limit,
)
from .asymptotics.scales import (
    LEVELS as LEVELS,
    LINEAR as LINEAR,
    Scale as Scale,
    ball_of as ball_of,
    growth as growth,
    is_integrable as is_integrable,
    parts_of as parts_of,
    sign_of as sign_of,
)
from .asymptotics.series import Series as Series
from .budget import (
    SECOND as SECOND,
    Intractable as Intractable,
    OutOfBudget as OutOfBudget,
    Undefined as Undefined,
    attempt as attempt,
    metered as metered,
    self_contained as self_contained,
    spend as spend,
    step_limit as step_limit,
    watched as watched,
)
from .composition import euclidean_features as euclidean_features, positive_squares as positive_squares
from .continuity import (
    is_continuous as is_continuous,
    is_jump_free as is_jump_free,
    require_continuous as require_continuous,
    require_finite as require_finite,
)
from .domain_parser import (
    MAX_DIMENSION as MAX_DIMENSION,
    DomainFamily as DomainFamily,
    check_stated_domain as check_stated_domain,
    parse_domain as parse_domain,
    parse_domain_or_family as parse_domain_or_family,
)
from .fourier.radial import (
    center_of as center_of,
    compacted as compacted,
    radial_transform as radial_transform,
    shell_weight as shell_weight,
)
from .fourier.transform import (
    FrequencyBand as FrequencyBand,
    bands_between as bands_between,
    fourier_transform as fourier_transform,
    steady_part as steady_part,
    without_sinc as without_sinc,
)
from .holomorphy import (
    SingularPoint as SingularPoint,
    growth_bound as growth_bound,
    is_entire as is_entire,
    singular_points as singular_points,
)
from .limits import (
    is_eventually_bounded_below as is_eventually_bounded_below,
    on_tail as on_tail,
    tends_to_infinity as tends_to_infinity,
)
from .monotonicity import (
    integrated as integrated,
    is_increasing as is_increasing,
    is_injective as is_injective,
    is_nondecreasing as is_nondecreasing,
    slope as slope,
)
from .pieces import (
    Discontinuity as Discontinuity,
    break_places as break_places,
    discontinuity_at as discontinuity_at,
    first_discontinuity as first_discontinuity,
    nth_derivative as nth_derivative,
    pieces_of as pieces_of,
    scanned as scanned,
    toward as toward,
)
from .points import (
    are_distinct as are_distinct,
    at_points as at_points,
    is_in_domain as is_in_domain,
    point_latex as point_latex,
    random_points as random_points,
    simplified as simplified,
)
from .steps import Conditions as Conditions, Step as Step, in_order as in_order
from .zeros import exact_zero as exact_zero
