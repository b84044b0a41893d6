"""Sphinx's settings for the manual, which `make docs` builds."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "_site"))

project = html_title = "pyid3"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx_click", "generated"]
exclude_patterns = ["_build", "playground"]

myst_heading_anchors = 3
default_role = "code"  # docstrings and help texts quote code as Markdown does
smartquotes = False  # or --flag would get a dash
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_copy_source = False
html_show_copyright = False
html_static_path = ["_site/static"]
html_css_files = ["manual.css"]
