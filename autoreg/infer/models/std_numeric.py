"""`<numeric>`'s functions of two integers."""

import math

from autoreg.infer.domain import terms
from autoreg.infer.domain.values import is_scalar
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, Modelled, standard


@standard("gcd")
def _gcd(m: Machine, site: CallSite) -> Modelled:
    if len(site.values) != 2 or not all(map(is_scalar, site.values)):
        return DECLINED
    one, other = site.values
    if isinstance(one, int) and isinstance(other, int):
        return math.gcd(one, other)
    return terms.derived(one, other)
