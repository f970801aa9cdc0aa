from .chebyshev import ChebyshevSeries as ChebyshevSeries, chebyshev_points as chebyshev_points
from .conic import Cone as Cone, solve_conic as solve_conic
from .distances import SquaredDistances as SquaredDistances
from .eigen import (
    Eigenpairs as Eigenpairs,
    dense_eigenpairs as dense_eigenpairs,
    leading_eigenpairs as leading_eigenpairs,
    with_fixed_signs as with_fixed_signs,
)
from .enclosure import (
    affordable_balls as affordable_balls,
    evaluation_steps as evaluation_steps,
    proved_lower as proved_lower,
    proved_upper as proved_upper,
)
from .harmonics import (
    gegenbauer as gegenbauer,
    gegenbauer_coefficients as gegenbauer_coefficients,
    harmonic_count as harmonic_count,
    sphere_area as sphere_area,
    sphere_rule as sphere_rule,
    spherical_harmonics as spherical_harmonics,
)
from .holomorphic import (
    complex_value as complex_value,
    disc_bound as disc_bound,
    nonzero_residue as nonzero_residue,
)
from .lowrank import LowRank as LowRank, pivoted_cholesky as pivoted_cholesky, upper_inverse as upper_inverse
from .maxima import Univariate as Univariate, box_peaks as box_peaks, peaks as peaks, sup_norm as sup_norm
from .memory import fits_in_memory as fits_in_memory, require_memory as require_memory
from .narrow import Cells as Cells, steep_parts as steep_parts
from .precise_remez import precise_minimax as precise_minimax
from .remez import BestPolynomial as BestPolynomial, minimax as minimax
from .sampling import (
    canonical_order as canonical_order,
    lattice as lattice,
    row_keys as row_keys,
    sample_rows as sample_rows,
    subsample as subsample,
)
from .scores import class_scores as class_scores, is_uneven as is_uneven
from .smoothness import (
    breakpoints as breakpoints,
    discontinuity as discontinuity,
    inner_parts as inner_parts,
    resolving_grid as resolving_grid,
    zeros as zeros,
)
from .symmetric import SinglePrecision as SinglePrecision, SymmetricTiles as SymmetricTiles
from .threads import (
    CORES as CORES,
    in_parallel as in_parallel,
    single_blas_thread as single_blas_thread,
    strips as strips,
)
from .uniform import solve_uniform as solve_uniform
