"""Values that are sure to hold: exact numbers, balls, bounds over boxes, Taylor series and limits."""

from rkhs_studio.formula.enclosures import balls, removable, sums

balls.HIGHER.enclose, balls.HIGHER.limit = sums.enclose, removable.limit
