"""Fetches source packages from the Debian or Ubuntu archive that this system uses, leaving apt's own state alone."""

from pathlib import Path

from graphlint_tree import PackagingError, output_of, require_programs


def source_entries() -> list[str]:
    fields = "$(ORIGIN)|deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"
    targets = output_of("apt-get", "indextargets", "--format", fields, "Created-By: Packages").splitlines()
    entries = sorted({line.split("|")[1] for line in targets if line.startswith(("Debian|", "Ubuntu|"))})
    if not entries:
        raise PackagingError("apt knows no Debian or Ubuntu archive; run apt-get update")
    return entries


def fetch_sources(folder: Path, *names: str) -> None:
    """Unpacks each, with the distribution's patches, to folder/NAME."""
    require_programs("apt-get", "dpkg-source")
    state = folder / "apt"
    (state / "lists/partial").mkdir(parents=True)
    (state / "sources.list").write_text("".join(f"{entry}\n" for entry in source_entries()))
    settings = [f"Etc::sourcelist={state}/sources.list", "Etc::sourceparts=-", f"State::lists={state}/lists"]
    apt = ["apt-get", "-qq", *(f"-oDir::{setting}" for setting in [*settings, f"Cache={state}"])]
    output_of(*apt, "update")
    output_of(*apt, "source", "--download-only", "--only-source", *names, cwd=state)
    for name in names:
        output_of("dpkg-source", "--extract", next(state.glob(f"{name}_*.dsc")), folder / name)


def version_of(source: Path) -> str:
    return output_of("dpkg-parsechangelog", "--show-field", "Version", cwd=source).strip()
