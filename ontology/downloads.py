"""Downloading the ontologies that can be given by name instead of as a file."""

import os
from datetime import date
from pathlib import Path

from facetry.downloads import MB
from facetry.errors import InputError, ServiceError, SetupError
from facetry.progress import track_progress

DOWNLOAD_URLS = {
    "physh": "https://raw.githubusercontent.com/physh-org/PhySH/master/physh.ttl",
    "uat": "https://raw.githubusercontent.com/astrothesaurus/UAT/master/UAT.rdf",
    "mesh": "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/desc{year}.gz",
}
TIMEOUT_SECONDS = 60  # between two received bytes


def download_ontology(name: str, directory: Path) -> Path:
    """Return the path of the ontology `name` in `directory`, downloading it if it is missing.

    A download gets its final name only after it has been read as an ontology.
    """
    path = directory / f"{name}.download"
    if path.is_file():
        return path

    import requests

    from ontology.formats import read_ontology_file

    # NLM names its file by the year, and replaces it with the next year's in December.
    year = date.today().year
    urls = list(dict.fromkeys(DOWNLOAD_URLS[name].format(year=year + offset) for offset in (0, 1, -1)))
    temporary_path = path.with_suffix(f".{os.getpid()}")
    try:
        directory.mkdir(parents=True, exist_ok=True)
        for url in urls:
            try:
                _download_file(url, temporary_path, f"Downloading {name}")
                read_ontology_file(temporary_path)
            except (requests.HTTPError, InputError) as error:
                cause = (
                    str(error) if isinstance(error, requests.HTTPError) else "the response is not an ontology"
                )
            else:
                return temporary_path.replace(path)
    except requests.RequestException as error:
        cause = f"{type(error).__name__}; check the network, and HTTPS_PROXY behind a proxy"
    except OSError as error:
        raise SetupError(f"Cannot save {name} in {directory}: {error.strerror}. Set FACETRY_CACHE.") from None
    finally:
        if temporary_path.exists():
            temporary_path.unlink()
    raise ServiceError(
        f"Could not download {name} ({cause}). Try again, or fetch {urls[0]} yourself and give the file."
    )


def _download_file(url: str, path: Path, label: str) -> None:
    """Stream `url` into the file at `path`, under a progress bar named `label`."""
    import requests

    with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        megabytes = round(int(response.headers.get("Content-Length", 0)) / MB)
        with path.open("wb") as file, track_progress(label, megabytes or None, "MB") as progress_bar:
            for chunk in response.iter_content(MB):
                file.write(chunk)
                progress_bar.update(round(response.raw.tell() / MB) - progress_bar.n)
