"""The commands and their options. Each imports its work when it runs, so that --help is quick."""

import gc
import os
import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from vmmr.errors import ModelError, SettingsError, VmmrError, explain
from vmmr.extras import require
from vmmr.video.names import redacted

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
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...",
            help="Photos, videos, folders, a stream's URL, or - for paths on standard input.",
        ),
    ],
    crops: Annotated[bool, typer.Option("--crops", help="Each picture is one vehicle.")] = False,
    form: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.table,
    expect: Annotated[
        str | None,
        typer.Option(metavar="LABEL", help="Check a claim: match, mismatch or cannot tell."),
    ] = None,
    draw: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save the inputs with boxes and labels.", file_okay=False),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Save each vehicle's crop, as a dataset.", file_okay=False
        ),
    ] = None,
    roi: Annotated[
        str | None,
        typer.Option(metavar="X1,Y1,X2,Y2", help="Search only here: pixels, or fractions."),
    ] = None,
    rate: Annotated[
        float | None,
        typer.Option(metavar="N", min=0.1, max=1000, help="Look at no more frames a second."),
    ] = None,
) -> None:
    """Find and name the vehicles in photos, videos and streams."""
    from vmmr.cli.predict import Options, predict_all
    from vmmr.data.boxes import Region

    region = None if roi is None else Region.parse(roi)
    options = Options(crops, form, expect, region, rate, draw, save)
    raise typer.Exit(predict_all(model, inputs, options))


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
    against: Annotated[
        Path | None,
        typer.Option(metavar="OLD", help="Another model: list the classes that differ."),
    ] = None,
) -> None:
    """Score a model on a dataset's test rows, or on all its rows if it has none."""
    from vmmr.cli.evaluate import evaluate_on

    raise typer.Exit(0 if evaluate_on(model, dataset, frames=frames, against=against) else 1)


@app.command()
def serve(
    model: ModelPath,
    host: Annotated[str, typer.Option(help="Any but loopback needs VMMR_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
) -> None:
    """Answer over HTTP: POST /predict, and a page at /."""
    require("serve", "vmmr serve", "fastapi", "uvicorn", "python_multipart", "prometheus_client")
    from vmmr.cli.serve import serve_model

    serve_model(model, host, port)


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
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # the libraries' imports leave very many objects and little garbage
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except (VmmrError, OSError) as error:
        print(f"Error: {redacted(explain(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SettingsError | ModelError) else 1)
    finally:
        gc.freeze()  # or Python would spend a tenth of a second on Numba's objects as it exits
