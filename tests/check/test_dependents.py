"""`check FILE` and `check --since` analyse few kernels, and miss none that the file bears on."""

import pytest

from tests.helpers import KERNELS, autoreg, git_init, kernel_file, replace_in, write_tree

FILL = f"{KERNELS}/cpu/fill.cc"
YAML = "paddle/phi/ops/yaml/ops.yaml"
TEMPLATE = "template <typename T, typename Context>"
SIGNATURE = "(const Context& dev_ctx, DenseTensor* out)"
ALLOCATE = "{ dev_ctx.template Alloc<int64_t>(out); }"


def in_phi(code, *includes):
    lines = [f'#include "{KERNELS}/{each}"' for each in includes]
    return "\n".join([*lines, "namespace phi {", code, "}  // namespace phi", ""])


def user(body, *includes, before=""):
    return kernel_file("user", body, prelude=in_phi(before, *includes))


DEFINED = {
    f"{KERNELS}/fill.h": in_phi(f"{TEMPLATE}\nvoid FillIndex{SIGNATURE};"),
    FILL: in_phi(f"{TEMPLATE}\nvoid FillIndex{SIGNATURE} {ALLOCATE}", "fill.h"),
}
CALL = "FillIndex<T, Context>(dev_ctx, out);"
PASTING = "#define RUN(what) Fill##what<T, Context>(dev_ctx, out)"
WAYS = {
    "a call": DEFINED | user(CALL, "fill.h"),
    "a helper in a header": DEFINED
    | {f"{KERNELS}/relay.h": in_phi(f"{TEMPLATE}\nvoid Relay{SIGNATURE} {{ {CALL} }}", "fill.h")}
    | user("Relay<T, Context>(dev_ctx, out);", "relay.h"),
    "a helper in another source file": DEFINED
    | {
        f"{KERNELS}/relay.h": in_phi(f"{TEMPLATE}\nvoid Relay{SIGNATURE};"),
        f"{KERNELS}/cpu/relay.cc": in_phi(
            f"{TEMPLATE}\nstatic void Inner{SIGNATURE} {{ {CALL} }}\n"
            f"{TEMPLATE}\nvoid Relay{SIGNATURE} {{ Inner<T, Context>(dev_ctx, out); }}",
            "fill.h",
        ),
    }
    | user("Relay<T, Context>(dev_ctx, out);", "relay.h"),
    "a functor": DEFINED
    | user(
        "Relay<T, Context>()(dev_ctx, out);",
        "fill.h",
        before=f"{TEMPLATE}\nstruct Relay {{ void operator(){SIGNATURE} {{ {CALL} }} }};",
    ),
    "a macro": DEFINED | user("RUN();", "fill.h", before=f"#define RUN() {CALL}"),
    "a pasted name": DEFINED | user("RUN(Index);", "fill.h", before=PASTING),
    "a piece that another macro hands on": DEFINED
    | user("OUTER(Index);", "fill.h", before=f"{PASTING}\n#define OUTER(what) RUN(what)"),
    "a piece for a macro that is an argument": DEFINED
    | user("APPLY(RUN, Index);", "fill.h", before=f"{PASTING}\n#define APPLY(f, what) f(what)"),
    "a piece for a macro whose name is pasted": DEFINED
    | user("BY(UN, Index);", "fill.h", before=f"{PASTING}\n#define BY(rest, what) R##rest(what)"),
    "a piece that a macro stands for": DEFINED
    | user(
        "OUTER(WHAT);",
        "fill.h",
        before=f"{PASTING}\n#define OUTER(what) RUN(what)\n#define WHAT Index",
    ),
    "two pasted arguments": DEFINED
    | user(
        "JOIN(Fill, Index)<T, Context>(dev_ctx, out);", "fill.h", before="#define JOIN(a, b) a##b"
    ),
    "a method": {
        f"{KERNELS}/fill.h": in_phi(f"{TEMPLATE}\nstruct Filler {{ void Run{SIGNATURE}; }};"),
        FILL: in_phi(f"{TEMPLATE}\nvoid Filler<T, Context>::Run{SIGNATURE} {ALLOCATE}", "fill.h"),
    }
    | user("Filler<T, Context> filler; filler.Run(dev_ctx, out);", "fill.h"),
    "a definition that a macro makes": {
        f"{KERNELS}/fill.h": DEFINED[f"{KERNELS}/fill.h"],
        FILL: in_phi(
            f"#define DEFINE(name) {TEMPLATE} void name{SIGNATURE} {ALLOCATE}\nDEFINE(FillIndex)",
            "fill.h",
        ),
    }
    | user(CALL, "fill.h"),
    "an included source file": {FILL: in_phi(f"{TEMPLATE}\nvoid FillIndex{SIGNATURE} {ALLOCATE}")}
    | user(CALL, "cpu/fill.cc"),
    "the forward operator": {
        FILL: kernel_file("base", "dev_ctx.template Alloc<int64_t>(out);").popitem()[1],
        YAML: """
        - op : base
          args : (Tensor x)
          output : Tensor(out)
          kernel :
            func : base
        - backward_op : base_grad
          forward : base (Tensor x) -> Tensor(out)
          args : (Tensor x, Tensor out)
          output : Tensor(x_grad)
          kernel :
            func : user
            data_type : x
        """,
    }
    | kernel_file(
        "user",
        "*x_grad = out;",
        parameters="const DenseTensor& x, const DenseTensor& out, DenseTensor* x_grad",
    ),
}
BACKWARD = WAYS["the forward operator"]
WAYS["a backward kernel that only a signature names"] = BACKWARD | {
    YAML: BACKWARD[YAML].replace("func : user", "func : other"),
    "paddle/phi/ops/compat/base_sig.cc": """
    KernelSignature BackOpArgumentMapping(const ArgumentMappingContext& ctx) {
      return KernelSignature("user", {"x", "out"}, {}, {"x_grad"});
    }
    PD_REGISTER_ARG_MAPPING_FN(base_grad, phi::BackOpArgumentMapping);
    """,
}
every_way = pytest.mark.parametrize("files", WAYS.values(), ids=WAYS.keys())


def tree(tmp_path, files):
    return git_init(write_tree(tmp_path / "tree", files | kernel_file("bystander")))


def of_user(run):
    return [site for site in run.json["registrations"] if site["kernel"] == "user"]


def check(root, *arguments):
    return autoreg("check", *arguments, "--format", "json", "--no-cache", "--jobs", 1, repo=root)


@every_way
def test_a_file_stands_for_the_kernels_that_reach_it(tmp_path, files, analysed):
    root = tree(tmp_path, files)
    (site,) = of_user(check(root, FILL))
    assert "bystander" not in analysed
    assert set(site["outputs"][0]["inferred"].values()) == {"int64"}
    assert [site] == of_user(check(root))


@every_way
def test_an_edit_brings_the_findings_of_those_kernels(tmp_path, files, analysed):
    root = tree(tmp_path, files)
    replace_in(root / FILL, "int64_t", "bool")
    (site,) = of_user(check(root, "--since", "HEAD"))
    assert set(site["outputs"][0]["inferred"].values()) == {"bool"}
    assert "bystander" not in analysed or "#define DEFINE" in files[FILL]


def test_a_piece_counts_only_where_it_may_be_pasted(tmp_path, analysed):
    other = kernel_file("other", "TRACE(Index);", prelude="#define TRACE(what) Log(#what)")
    check(tree(tmp_path, WAYS["a pasted name"] | other), FILL)
    assert analysed == {"user"}


@pytest.mark.parametrize("remove", ["file", "function"])
def test_a_definition_that_is_gone_brings_its_callers(tmp_path, remove):
    root = tree(tmp_path, WAYS["a call"])
    if remove == "file":
        (root / FILL).unlink()
    else:
        replace_in(root / FILL, "FillIndex", "FillOther")
    (site,) = of_user(check(root, "--since", "HEAD"))
    assert site["outputs"][0]["status"] == "unknown"


def test_no_kernel_is_analysed_for_an_edit_outside_the_code(tmp_path, analysed):
    root = tree(tmp_path, WAYS["a call"] | {"README.md": "Paddle"})
    replace_in(root / "README.md", "Paddle", "Paddle 3")
    assert check(root, "--since", "HEAD").code == 0
    assert analysed == set()


def test_an_edit_of_the_yaml_may_bear_on_any_kernel(tmp_path, analysed):
    root = tree(tmp_path, WAYS["the forward operator"])
    replace_in(root / YAML, "data_type : x", "data_type : out")
    check(root, "--since", "HEAD")
    assert "bystander" in analysed
