import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))

project = "Kernels"
extensions = ["offplan_sphinx"]
html_static_path = ["_static"]
html_js_files = [("offplan/offplan.js", {"defer": "defer"})]
