"""What Paddle does on a plugin's device by looking a kernel up at run time."""

from autoreg.infer.resolve import names
from autoreg.infer.runtime import tensor_dtypes
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, Modelled, function


@function("set_constant_with_place")
def _fill(m: Machine, site: CallSite) -> Modelled:
    """For `<CustomPlace>`, the registry gives a kernel that fills the tensor in its own dtype."""
    if m.target.plugin is None or len(site.values) != 3:
        return DECLINED
    places = [names.as_type(m, each) for each in names.template_arguments(m, site.part)]
    if [each.name for each in places] != ["CustomPlace"]:
        return DECLINED
    tensor = site.values[1]
    tensor_dtypes.set_dtype(m, tensor, tensor_dtypes.dtype_of(m, tensor), "filled with a constant")
    return None
