"""passtune's environment in the style of Gymnasium. It needs only the standard library.

Run as a program, this tries random episodes and prints the best:

    python3 passtune_env.py 100 --objective size --no-run --actions passes --max-steps 20 parser.c
"""
import json
import random
import subprocess
import sys
import time


class PasstuneEnv:
    """Takes the arguments of `passtune env`. An action is a name in `actions`, or its index."""

    def __init__(self, *arguments, passtune="passtune"):
        self._process = subprocess.Popen([passtune, "env", *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        about = self._read()
        self.actions, self.features = about["actions"], about["features"]

    def reset(self, *, seed=None, options=None):
        answer = self._ask(op="reset")
        return answer["observation"], answer["info"]

    def step(self, action):
        answer = self._ask(op="step", action=action if isinstance(action, str) else int(action))
        return answer["observation"], answer["reward"], answer["terminated"], False, answer["info"]

    def close(self):
        self._process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _ask(self, **request):
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        self._process.stdin.flush()
        return self._read()

    def _read(self):
        line = self._process.stdout.readline()
        if not line:
            raise RuntimeError(f"passtune env has ended with status {self._process.wait()}")
        answer = json.loads(line)
        if "error" in answer:
            raise ValueError(answer["error"])
        return answer


if __name__ == "__main__":
    choices, results, steps = random.Random(1), [], 0
    with PasstuneEnv(*sys.argv[2:]) as env:
        began = time.monotonic()
        for _ in range(int(sys.argv[1])):
            env.reset()
            terminated = False
            while not terminated:
                _, reward, terminated, _, info = env.step(choices.randrange(len(env.actions)))
                steps += 1
            results.append((reward, info["pipeline"]))
        print(f"{steps} steps in {time.monotonic() - began:.1f} s")
    print("best gain %.4f: %s" % max(results))
