"""The files that `tls init` hands out for editing."""

from pathlib import Path

from tls_assets.experiment.loading import PRESETS, Spec
from tls_assets.files import write_whole
from tls_assets.metrics.judge import JUDGE_PROMPT
from tls_assets.stages import SECTIONS


def write_editable_files(folder: Path) -> dict[Path, bool]:
    """Copies out each preset that has prompts, and those prompts. Returns whether each file is new."""
    files: dict[str, str] = {}
    for preset in ("fs-llm-tls", "llm-tls", "cascade"):
        strategies = Spec(preset, preset).load().strategies()
        prompts = {SECTIONS[asset]: each.prompt_file for asset, each in strategies.items() if each.prompt_file}
        prompts["judge"] = JUDGE_PROMPT.default
        files |= {f"prompts/{path.name}": path.read_text(encoding="utf-8") for path in prompts.values()}
        paths = "".join(f'{section} = "../prompts/{path.name}"\n' for section, path in prompts.items())
        hint = "# A judge with a prompt is a language model. Remove the line above to use the far faster matcher.\n"
        files[f"experiments/{preset}.toml"] = f"{(PRESETS / f'{preset}.toml').read_text()}\n[prompts]\n{paths}{hint}"
    is_new = {folder / name: not (folder / name).exists() for name in files}
    for name, text in files.items():
        write_whole(folder / name, text.encode(), replace=False)
    return is_new
