"""Runs one-operator programs under static build, before and after outputs become `UNDEFINED`.

    PYTHON_WITH_PADDLE static_programs.py LIBRARY JOBS.json RESULTS.json

A job has an `op_type`, its `undefined` outputs as [kernel, index], and perhaps `programs` and
`environment`. Without programs, they are made up from the operator's definition: the first shapes
and dtype with which it runs, and then each attribute and input varied in turn.
"""

import ctypes
import itertools
import json
import multiprocessing
import os
import sys
from pathlib import Path

os.environ.update(FLAGS_new_executor_static_build="1", FLAGS_enable_pir_api="0")

import numpy
import paddle
from paddle.base import framework
from paddle.base.proto import framework_pb2 as proto

SHAPES = ([4, 4], [4], [2, 4, 4], [2, 2, 4, 4], [1], [2, 2, 2, 2, 2])
DTYPES = ("float32", "int64", "complex64")
SECONDS = 20
VALUES = {
    proto.INT: [1, 0, -1, 2],
    proto.LONG: [1, 0, -1, 2],
    proto.FLOAT: [1.0, 0.0],
    proto.BOOLEAN: [False, True],
    proto.STRING: [""],
    proto.INTS: [[1], [], [0], [1, 1]],
    proto.LONGS: [[1], [], [0], [1, 1]],
}
DTYPE_CODES = [3, 2, 5, 6]


def execute(op_type, program):
    """`inputs` maps a name to a shape and a dtype. Those in `parameters` have real dimensions."""
    main, startup, feed, inputs = paddle.static.Program(), paddle.static.Program(), {}, {}
    with paddle.static.program_guard(main, startup):
        block = main.global_block()
        for name, (shape, dtype) in program["inputs"].items():
            if name in program.get("parameters", ()):
                inputs[name] = paddle.static.create_global_var(shape, 1, dtype, persistable=True)
            else:
                feed[f"fed_{name}"] = numpy.ones(shape, dtype)
                inputs[name] = paddle.assign(paddle.static.data(f"fed_{name}", shape, dtype))
        outputs = {each.name: block.create_var() for each in definition(op_type).outputs}
        block.append_op(type=op_type, inputs=inputs, outputs=outputs, attrs=program["attributes"])
    executor = paddle.static.Executor(paddle.CPUPlace())
    executor.run(startup)
    executor.run(main, feed=feed, fetch_list=list(outputs.values())[:1])


def error_of(op_type, program, prepare=lambda: None):
    """None if the program runs. It gets a process of its own, as some failures are crashes."""

    def child(pipe):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
        try:
            prepare()
            execute(op_type, program)
            pipe.send(None)
        except Exception as error:
            lines = [line.strip() for line in str(error).splitlines()]
            pipe.send(next((line for line in reversed(lines) if "Error" in line), repr(error)))

    ours, theirs = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child, args=(theirs,))
    process.start()
    process.join(SECONDS)
    process.kill()
    return ours.recv() if ours.poll() else f"the process ended with {process.exitcode}"


def definition(op_type):
    return framework.OpProtoHolder.instance().get_op_proto(op_type)


def made_up(op_type):
    if op_type not in framework.OpProtoHolder.instance().op_proto_map:
        return []
    own = definition(op_type)
    defaults = paddle.base.core.get_op_attrs_default_value(op_type.encode())
    skipped = framework.OpProtoHolder.generated_op_attr_names() | {"with_quant_attr"}
    choices = {
        each.name: DTYPE_CODES if is_dtype(each) else VALUES[each.type]
        for each in own.attrs
        if each.type in VALUES and not each.extra and each.name not in skipped
    }
    needed = {
        name: values[0]
        for name, values in choices.items()
        if name not in defaults or values is DTYPE_CODES
    }
    required = [each.name for each in own.inputs if not each.dispensable]
    starts = (
        {"inputs": dict.fromkeys(required, tensor), "attributes": needed}
        for tensor in itertools.product(SHAPES, DTYPES)
    )
    first = next((each for each in starts if not error_of(op_type, each)), None)
    return list(variations(first, choices, own)) if first else []


def is_dtype(attribute):
    return attribute.type == proto.INT and attribute.name.endswith("dtype")


def variations(first, choices, own):
    yield first
    for name, values in choices.items():
        yield from ({**first, "attributes": first["attributes"] | {name: v}} for v in values)
    for each, tensor in itertools.product(own.inputs, list(first["inputs"].values())[:1]):
        if each.dispensable:
            yield {**first, "inputs": first["inputs"] | {each.name: tensor}}
        else:
            yield {**first, "parameters": [each.name]}


def outcome(library, job):
    """The programs that ran before the change, each with its error after it."""

    def change():
        for kernel, index in job["undefined"]:
            library.set_undefined(kernel.encode(), ctypes.c_size_t(index))

    os.environ.update(job.get("environment", {}))
    op_type = job["op_type"]
    ran = [each for each in job.get("programs") or made_up(op_type) if not error_of(op_type, each)]
    return [{"program": each, "error": error_of(op_type, each, change)} for each in ran]


if __name__ == "__main__":
    paddle.enable_static()
    library = ctypes.CDLL(sys.argv[1])
    jobs = json.loads(Path(sys.argv[2]).read_text())
    Path(sys.argv[3]).write_text(json.dumps([outcome(library, job) for job in jobs]))
