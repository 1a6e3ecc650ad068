site_name: Kernels
theme:
  name: mkdocs
  highlightjs: false
hooks:
  - offplan_hook.py
extra_javascript:
  - offplan/offplan.js
