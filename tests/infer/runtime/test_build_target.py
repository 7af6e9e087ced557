"""Only builds that can exist are analysed."""

from autoreg.cxx.conditions import UndecidedError
from autoreg.infer.runtime.build_target import BuildTarget, in_each_build
from autoreg.model.places import Guard


def holds(target, file, condition):
    guard = Guard(condition, True)
    verdict = target.build_in(file).allows((guard,))
    if verdict is None:
        raise UndecidedError(guard)
    return verdict


def test_a_host_file_picks_no_platform_that_the_device_compiler_rules_out():
    def ask(target):
        return (
            holds(target, "kernel.cu", "defined(__HIPCC__)"),
            holds(target, "helper.cc", "defined(PADDLE_WITH_HIP)"),
        )

    builds = in_each_build(BuildTarget(("float32",), "GPUContext"), ask)
    assert sorted(answers for _, answers in builds) == [(False, False), (True, True)]
