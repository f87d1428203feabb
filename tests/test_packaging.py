import re
import tomllib
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]


def test_every_file_requires_the_same_python():
    version = (ROOT / ".python-version").read_text().strip()
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    environment = yaml.safe_load((ROOT / "environment.yml").read_text())
    assert settings["project"]["requires-python"] == f">={version}"
    assert settings["tool"]["mypy"]["python_version"] == version
    assert settings["tool"]["ruff"]["target-version"] == "py" + version.replace(".", "")
    assert environment["dependencies"] == [f"python={version}", "pip", {"pip": ["-e ."]}]


def test_the_lock_file_names_only_pypi():
    lock = (ROOT / "uv.lock").read_text()
    places = set(re.findall(r'(?:registry|url|path) = "(\w+://[^/"]*|[^"]*)', lock))
    assert places == {"https://pypi.org", "https://files.pythonhosted.org"}
