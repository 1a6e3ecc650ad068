"""An MkDocs hook that turns each `offplan` block into a live plan."""

import subprocess
from pathlib import Path

from mkdocs.exceptions import PluginError


def on_page_markdown(markdown, page, config, **_):
    if "offplan" not in markdown:
        return markdown
    result = subprocess.run(
        ["offplan", "embed", "--markdown"],
        input=markdown,
        cwd=Path(page.file.abs_src_path).parent if page.file.abs_src_path else config.docs_dir,
        capture_output=True,
        encoding="utf-8",
    )
    if result.returncode != 0:
        raise PluginError(f"{page.file.src_uri}: {result.stderr.strip()}")
    return result.stdout
