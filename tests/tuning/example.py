import re
from pathlib import Path


def save_documented_policy(folder):
    page = (Path(__file__).parents[2] / "docs" / "own-policy.md").read_text("utf-8")
    file = folder / "my_policy.py"
    file.write_text(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], "utf-8")
    return file
