"""Code with no source to read: the standard library, the tensor API and dtype dispatch.

Every module here is loaded, and registers its models with the decorators of `runtime.model_table`.
"""

import importlib
import pkgutil
import re

from autoreg.cxx.preprocess import Dialect
from autoreg.infer.runtime.model_table import MACROS

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

_DECLARATIONS = (
    r"PD_(?:REGISTER|DECLARE|BUILD|CUSTOM_KERNEL)\w*|REGISTER_OP\w*"
    r"|\w*(?:DECLARE|DEFINE)_(?:EXPORTED_)?(?:bool|u?int\d\d|double|string)"
)
_LIBRARY_LOADERS = r"\w+_ROUTINE_EACH\w*"  # hundreds of stubs for cuDNN and such, slow to expand

DIALECT = Dialect(
    attributes=frozenset(
        [
            "UNUSED",
            "HOSTDEVICE",
            "DEVICE",
            "HOST",
            "PADDLE_API",
            "TEST_API",
            "PADDLE_RESTRICT",
            "IR_API",
            "PD_CAPI_EXPORT",
            "override",
            "final",
            "noexcept",
        ]
    ),
    opaque=re.compile("|".join([*MACROS, _DECLARATIONS, _LIBRARY_LOADERS])),
    messages=re.compile(r"errors::\w+\("),
)
