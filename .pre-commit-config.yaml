# The tools come from .venv, at the versions in constraints.txt, so this and CI always agree.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy and import-linter
        entry: make lint
        language: system
        pass_filenames: false
        types_or: [python, toml, markdown]
