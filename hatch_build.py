"""Leaves clang-format out of the dependencies on musl, which no environment marker can tell.

Version 13 has no wheel there, and pip would set out to compile LLVM.
"""

import sysconfig

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Dependencies(MetadataHookInterface):
    def update(self, metadata):
        is_musl = "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or "")
        others = [] if is_musl else self.config["unless-musl"]
        metadata["dependencies"] = [*self.config["always"], *others]
