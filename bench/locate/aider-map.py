"""Builds aider's repository map of the current folder once, with no model, and prints what that took."""
import json
import os
import subprocess
import time

from aider.io import InputOutput
from aider.repomap import RepoMap


class TokenCounter:
    def token_count(self, text):
        return len(text) // 4


paths = subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")[:-1]
wall, cpu = time.perf_counter(), time.process_time()
repo_map = RepoMap(root=os.getcwd(), main_model=TokenCounter(), io=InputOutput(pretty=False, fancy_input=False))
if not repo_map.get_repo_map([], [f"{repo_map.root}/{path}" for path in paths]):
    raise SystemExit("aider gave no map.")
print(json.dumps({"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}))
