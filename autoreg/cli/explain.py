"""`autoreg explain`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import click

from autoreg.check.runner import Runner
from autoreg.cli import streams
from autoreg.cli.options import Session, format_option, session_options
from autoreg.gate.review import review
from autoreg.infer.declared.infer_meta import judge_all
from autoreg.model.errors import UserError
from autoreg.model.findings import Checked
from autoreg.model.plans import Target
from autoreg.paddle.names import resolve
from autoreg.report import check_json, explanation, jsons
from autoreg.report.explanation import Side
from autoreg.report.parameter import parameter_lines


@click.command()
@click.argument("name")
@click.option("--param", metavar="NAME", help="Show where each backend reads this parameter.")
@format_option()
@session_options
def explain(session: Session, name: str, param: str | None, output_format: str) -> int:
    """Show a kernel's backends side by side, with the reasons for each output's dtype.

    NAME is a kernel's, an operator's or the blacklist's. In a plugin tree that has Paddle at hand,
    Paddle's own backends are added.
    """
    own, upstream = session.runner, session.checkout.upstream
    runners = [own, session.runner_for(upstream)] if upstream else [own]
    target = _resolve(runners, name, session.aliases)
    sides = [side for each in runners for side in _sides(each, target, each is not own)]
    if param is not None:
        _require_parameter(target, sides, param)
        sides = [_traced(runners[-1] if s.of_paddle else own, s, sides, param) for s in sides]
    if output_format == "json":
        streams.emit(jsons.dump(check_json.explanation(target, sides)))
    elif param is not None:
        streams.show(parameter_lines(target, param, sides))
    else:
        streams.show(explanation.explain_lines(target, sides))
    return 0


def _resolve(runners: list[Runner], name: str, aliases: Mapping[str, str]) -> Target:
    """Someone who ports a kernel asks for one that only Paddle has so far."""
    targets, refusals = [], []
    for runner in runners:
        try:
            targets.append(resolve(runner.checkout, name, aliases))
        except UserError as refusal:
            refusals.append(refusal)
    if not targets:
        raise refusals[0]
    kernels = dict.fromkeys(kernel for target in targets for kernel in target.kernels)
    return replace(targets[0], kernels=tuple(kernels))


def _sides(runner: Runner, target: Target, of_paddle: bool) -> Iterator[Side]:
    reviewed = review(runner, runner.check(runner.checkout.registrations(target.kernels)))
    for checked in reviewed.checked:
        ignored = tuple(each for each in reviewed.ignored if each.checked is checked)
        is_readable = checked.findings and not checked.problem
        judgements = judge_all(runner.analyzer, checked.registration) if is_readable else ()
        yield Side(checked, ignored, of_paddle, judgements)


def _require_parameter(target: Target, sides: list[Side], name: str) -> None:
    known = dict.fromkeys(each.name for side in sides for each in side.checked.parameters)
    if name not in known and (known or not any(side.checked.problem for side in sides)):
        listed = ", ".join(filter(None, known)) or "none"
        raise UserError(f"{target.name} has no parameter '{name}'; it has {listed}")


def _traced(runner: Runner, side: Side, sides: list[Side], name: str) -> Side:
    own = _own_name(side.checked, [each.checked for each in sides], name)
    if own is None:
        return side
    reads = runner.analyzer.trace(side.checked.registration, own)
    return replace(side, parameter=own, reads=reads)


def _own_name(checked: Checked, others: list[Checked], name: str) -> str | None:
    """Backends name parameters as they like. What they share is the order."""
    for other in [checked, *others]:
        names = [each.name for each in other.parameters]
        is_same_kernel = other.registration.kernel == checked.registration.kernel
        if is_same_kernel and name in names and len(names) == len(checked.parameters):
            return checked.parameters[names.index(name)].name
    return None
