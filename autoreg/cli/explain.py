"""`autoreg explain`."""

from dataclasses import replace

import click

from autoreg.cli import streams
from autoreg.cli.options import Session, common_options, format_option
from autoreg.gate.review import review
from autoreg.model.errors import UserError
from autoreg.model.plans import Target
from autoreg.report import check_json, explanation, jsons
from autoreg.report.explanation import Side


@click.command()
@click.argument("name")
@format_option()
@common_options
def explain(session: Session, name: str, output_format: str) -> int:
    """Show a kernel's backends side by side, with the reasons for each output's dtype.

    NAME is a kernel's, an operator's or the blacklist's. In a plugin tree, --paddle adds Paddle's
    own backends.
    """
    sessions = _sessions(session)
    target = _resolve(sessions, name)
    sides = [side for each in sessions for side in _sides(each, target, each is not session)]
    if output_format == "json":
        streams.emit(jsons.dump(check_json.explanation(target, sides)))
    else:
        streams.show(explanation.explain_lines(target, sides))
    return 0


def _sessions(session: Session) -> list[Session]:
    """The checkout and, if it is a plugin's and was given one, Paddle."""
    paddle = session.checkout.paddle
    if paddle is None or not session.checkout.is_plugin:
        return [session]
    return [session, replace(session, root=paddle.root, rev=None, paddle=None)]


def _resolve(sessions: list[Session], name: str) -> Target:
    """Someone who ports a kernel asks for one that only Paddle has so far."""
    targets, refusals = [], []
    for session in sessions:
        try:
            targets.append(session.resolve(name))
        except UserError as refusal:
            refusals.append(refusal)
    if not targets:
        raise refusals[0]
    kernels = dict.fromkeys(kernel for target in targets for kernel in target.kernels)
    return replace(targets[0], kernels=tuple(kernels))


def _sides(session: Session, target: Target, of_paddle: bool) -> list[Side]:
    checked = session.runner.check(session.checkout.registrations(target.kernels))
    ignored = review(session.runner, checked).ignored
    return [Side(each, ignored.get(each.registration), of_paddle) for each in checked]
