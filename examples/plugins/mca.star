# A metric: the cycles that llvm-mca expects for one pass through each instruction of the code.
# It follows no branch, so it suits straight-line kernels.
#
#   passtune tune --metric mca.star:cpu=skylake,function=mix kernel.c --harness main.c

cpu = setting("cpu", "native")
function = setting("function", "")
figures = {"mca_cycles": "speed"}

def measure(code):
    only = ["--disassemble-symbols=" + function] if function else []
    listing = run([code.llvm + "/llvm-objdump", "-d", "--no-addresses", "--no-show-raw-insn"] + only + code.objects).stdout
    instructions = find(r"^\s*\t([^<@\n]+)", listing)
    if not instructions:
        fail("there is no code for", function or "any function")
    rounds = 20
    report = run([code.llvm + "/llvm-mca", "-mtriple=" + code.triple, "-mcpu=" + cpu, "-iterations=%d" % rounds, "-json"], stdin = "\n".join(instructions))
    return {"mca_cycles": json.decode(report.stdout)["CodeRegions"][0]["SummaryView"]["TotalCycles"] / rounds}
