"""The commands and their options. Each imports its work when it runs, so that --help is quick."""

import os
import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from vmmr.errors import ModelError, SettingsError, VmmrError, explain

app = typer.Typer(
    help="Vehicle make and model recognition that you train on your own photos.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

DATASET = "A folder per class, a CSV file, or a dataset in a common layout."
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A model.h5.", show_default=False)]


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def train(
    context: typer.Context,
    dataset: Annotated[
        str | None,
        typer.Argument(help=f"{DATASET} Default: the synthetic demo set."),
    ] = None,
    configfile: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A YAML file of settings.", exists=True),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="One setting, as codebook.words=1200."),
    ] = None,
    cores: Annotated[
        str | None, typer.Option("--cores", "-c", metavar="N", help="Default: all.")
    ] = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="slurm, or a Snakemake profile's folder.")
    ] = None,
) -> None:
    """Train a model. Other flags, after DATASET, go to Snakemake."""
    from vmmr.cli.train import launch

    flags = context.args
    if dataset and dataset.startswith("-"):
        flags, dataset = [dataset, *flags], None
    launch(dataset, configfile or [], assignments or [], cores, profile, flags)


@app.command()
def predict(
    model: ModelPath,
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Photos or folders.")],
    crops: Annotated[bool, typer.Option("--crops", help="Each picture is one vehicle.")] = False,
    form: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.table,
    expect: Annotated[
        str | None,
        typer.Option(metavar="LABEL", help="Check a claim: match, mismatch or cannot tell."),
    ] = None,
    draw: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save the photos with boxes and labels.", file_okay=False),
    ] = None,
) -> None:
    """Find and name the vehicles in photos."""
    from vmmr.cli.predict import predict_all

    done = predict_all(model, inputs, crops=crops, form=form, expect=expect, draw=draw)
    raise typer.Exit(0 if done else 1)


@app.command()
def evaluate(
    model: ModelPath,
    dataset: Annotated[Path, typer.Argument(help=DATASET, exists=True)],
    frames: Annotated[
        bool | None,
        typer.Option(
            "--frames/--crops", help="What photos without a box are. Default: as in training."
        ),
    ] = None,
) -> None:
    """Score a model on a dataset's test rows, or on all its rows if it has none."""
    from vmmr.cli.evaluate import evaluate_on

    raise typer.Exit(0 if evaluate_on(model, dataset, frames=frames) else 1)


@app.command()
def inspect(
    dataset: Annotated[Path, typer.Argument(help=DATASET, exists=True)],
    everything: Annotated[bool, typer.Option("--all", help="Shorten no list.")] = False,
) -> None:
    """Show a dataset's layout, classes and faults, without training."""
    from vmmr.cli.inspect import inspect_dataset

    raise typer.Exit(0 if inspect_dataset(dataset, everything=everything) else 1)


@app.command()
def label(
    frames: Annotated[
        Path, typer.Argument(help="A folder of photos.", exists=True, file_okay=False)
    ],
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Finds vehicles, and suggests labels.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder. Default: FRAMES-groups.", file_okay=False),
    ] = None,
    groups: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Default: 75 for 500 vehicles.")
    ] = None,
    crops: Annotated[bool, typer.Option("--crops", help="Each picture is one vehicle.")] = False,
) -> None:
    """Group the vehicles that look alike in raw frames, so that you name groups, not photos."""
    from vmmr.cli.label import label_frames

    raise typer.Exit(0 if label_frames(frames, model, out, groups, crops=crops) else 1)


@app.command()
def cache(
    results: Annotated[Path, typer.Argument(help="A results folder.")] = Path("results"),
    clean: Annotated[bool, typer.Option("--clean", help="Remove what no kept run needs.")] = False,
) -> None:
    """Show what takes the space in the cache."""
    from vmmr.cli.cache import show_cache

    show_cache(results, clean=clean)


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly when `head` has read enough
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # the commands spread over photos
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except (VmmrError, OSError) as error:
        print(f"Error: {explain(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SettingsError | ModelError) else 1)
