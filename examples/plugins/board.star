# A target: a Cortex-M4 board behind a GDB server. The program prints by semihosting.
#
#   openocd -f board/st_nucleo_f4.cfg &
#   passtune tune --target board.star:server=localhost:3333 --linker-script board.ld main.c
#
# Without a server, QEMU stands in for the board, to try the script. Its ticks are then QEMU's own time, and not cycles.

server = setting("server", "")
gdb = setting("gdb", "gdb-multiarch")

base = "cortex-m4"
exclusive = server != ""
figures = {"ticks": "noisy"}

def execute(program, arguments):
    if arguments:
        fail("this board takes no arguments")
    if server:
        counter = 0xe0001004  # DWT_CYCCNT, which the last two commands switch on
        commands = ["target extended-remote " + server, "monitor reset halt", "monitor arm semihosting enable", "monitor arm semihosting_fileio enable",
                    "load", "set *(int *)0xe000edfc |= 1 << 24", "set *(int *)0xe0001000 |= 1"]
    else:
        counter, port = 0x40028018, free_port()
        start(["qemu-system-arm", "-M", "mps2-an386", "-nodefaults", "-display", "none", "-S",
               "-gdb", "tcp:127.0.0.1:%d" % port, "-semihosting-config", "enable=on,target=gdb"])
        commands = ["target remote 127.0.0.1:%d" % port, "load"]
    ticks = "*(unsigned *)%d" % counter
    commands += [
        "set $sp = &__stack", "set $pc = _start", "set $xpsr = 1 << 24", "break *main", "break *_exit", "continue", "set $began = " + ticks, "continue",
        'printf "result %%d %%u\\n", $r0, %s - $began' % ticks,
    ]
    session = run([gdb, "-batch", "-nx", program] + [word for command in commands for word in ["-ex", command]])
    result = find(r"^result (\d+ \d+)$", session.stdout)
    if not result:
        fail("the program did not reach _exit:", session.stderr)
    status, spent = result[0].split()

    # GDB puts what the program prints on its own standard error.
    return {"output": session.stderr, "status": int(status), "ticks": int(spent)}
