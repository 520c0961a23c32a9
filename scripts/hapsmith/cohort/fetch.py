"""Fetch a cohort's regions and people from a server. A file appears only once it is whole."""

import logging
import os
from collections.abc import Sequence
from http import HTTPStatus
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import requests
from tenacity import (
    before_sleep_log,
    retry,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
)

from hapsmith.cohort.extract import Part, extract_regions
from hapsmith.cohort.read import in_populations
from hapsmith.cohort.regions import Region
from hapsmith.cohort.sheets import read_sheet
from hapsmith.core.errors import FetchError, InputError

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 60
retrying = retry(
    retry=retry_if_exception_type(FetchError),
    stop=stop_after_attempt(3),
    wait=wait_exponential(multiplier=0.5),
    before_sleep=before_sleep_log(log, logging.WARNING),
    reraise=True,
)


@retrying
def download(url: str, output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output.parent) as folder:
        partial = Path(folder, "partial")
        try:
            plain = {"Accept-Encoding": "identity"}
            with requests.get(url, headers=plain, stream=True, timeout=TIMEOUT_SECONDS) as response:
                if response.status_code == HTTPStatus.NOT_FOUND:
                    raise InputError(f"{url} does not exist.")
                response.raise_for_status()
                with partial.open("wb") as file:
                    file.writelines(response.iter_content(1 << 20))
        except requests.RequestException as error:
            raise FetchError(f"{url} could not be downloaded: {error}") from error
        partial.replace(output)


def fetch_genotypes(
    url: str, regions: Sequence[Region], samples: Sequence[str] | None, output: Path
) -> None:
    """`url` may hold `{chromosome}`. Regions need an index beside it; with none, all is fetched."""
    if not regions:
        download(url, output)
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    # The htslib in pysam's wheels does not know where this system keeps its certificates.
    os.environ.setdefault("CURL_CA_BUNDLE", requests.utils.DEFAULT_CA_BUNDLE_PATH)
    with TemporaryDirectory(dir=output.parent) as folder:
        parts: list[Part] = []
        by_file = groupby(
            regions, key=lambda region: url.replace("{chromosome}", region.chromosome)
        )
        for address, own in by_file:
            suffix = ".csi" if address.endswith(".bcf") else ".tbi"
            index = Path(folder, f"{len(parts)}{suffix}")
            download(address + suffix, index)
            parts.append((address, index, list(own)))
        partial = Path(folder, "partial.vcf.gz")
        retrying(extract_regions)(parts, samples, partial)
        partial.replace(output)


def samples_to_fetch(sheet: Path | None, populations: Sequence[str] | None) -> list[str] | None:
    return in_populations(read_sheet(sheet), populations)["sample"].tolist() if sheet else None
