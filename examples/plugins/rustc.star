# A compiler: rustc, for a library without std that a C harness calls.
#
#   passtune tune --compiler rustc.star --objective size runs.rs --harness main.c

rustc = setting("rustc", "rustc")
version = run([rustc, "--version"]).stdout

# Each option has its values, the most promising first. A switch has none.
options = {
    "no-vectorize-loops": [],
    "no-vectorize-slp": [],
    "disable-lsr": [],
    "disable-machine-licm": [],
    "disable-block-placement": [],
    "inline-threshold": [100, 0, 25, 500],
    "unroll-threshold": [0, 500],
    "enable-misched": ["false"],
    "phi-node-folding-threshold": [0, 8],
}

# These run after the level's own, in the order that the search finds.
passes = ["simplifycfg", "gvn", "sink", "early-cse", "reassociate", "jump-threading", "dse"]

def compile(source, object, level, options, passes):
    command = [rustc, "--edition=2021", "--crate-type=lib", "--emit=obj", "-Cpanic=abort", "-Copt-level=" + level[1:], source, "-o", object]
    for name, value in options.items():
        if name.startswith("no-vectorize"):
            command.append("-C" + name)
        else:
            command.append("-Cllvm-args=-" + name + ("" if value == True else "=" + value))
    if passes:
        command.append("-Cpasses=" + " ".join(passes))
    return [command]
