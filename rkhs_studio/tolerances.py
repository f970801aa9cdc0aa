"""How small a share is too small to count, by what makes it so.

A tolerance with a reason of its own has its name beside the method that needs it.
"""

#: Just above underflow. It keeps a divisor, or a logarithm's argument, from 0.
TINY = 1e-300
#: The least size whose square is still a float with all its digits.
ROOT_TINY = 1e-150
#: A ball of some 400 bits that is this small is taken for 0, though that proves nothing.
ZERO_BALL = 1e-100
#: A tail that changes no float, even if it was underestimated a hundredfold.
BELOW_ROUNDING = 1e-18
#: What one operation in floats rounds away.
UNIT_ROUNDING = 1e-16
#: What a few operations round away.
STEP_ROUNDING = 1e-15
#: What a sum of some hundred terms rounds away.
SUM_ROUNDING = 1e-14
#: What a product of matrices, a factorization or a quadrature rounds away.
SOLVER_ROUNDING = 1e-13
#: What the floats of a user's formula may lose, with mild cancellation.
NOISE = 1e-12
#: As near to rounding as an iteration reliably gets.
CONVERGED = 1e-11
#: An error that leaves the ten digits of a sentence as they are.
TEN_DIGITS = 1e-10
#: Results that came by different routes count as equal within this. It is far above the rounding of either.
AGREEMENT = 1e-9
#: A step inside an interval, clear of the rounding of its end.
INSET = 1e-9
#: A few times the root of rounding. Floats tell the place of a smooth minimum, or a root near 0, no better.
ROOT_ROUNDING = 1e-7
#: A share that changes no plot, and none of the first six digits.
SIX_DIGITS = 1e-6
#: Far above any rounding and any solver's error, so a difference of this share is real.
DISTINCT = 1e-4
#: A pixel of a plot. It will do for a first look, or to tell large from small.
ROUGH = 1e-3
