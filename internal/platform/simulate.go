package platform

import (
	"context"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
)

// The functions between whose calls one function is timed or counted.
const (
	Enter = "passtune_enter"
	Leave = "passtune_leave"
)

// A target's run text finds the image in $image, the simulator in $simulator, our counter in $counter, a
// folder of its own in $run, and the program's arguments in "$@" and, joined, in $arguments.
const (
	runLinux   = `exec "$simulator" -seed 1 -plugin "$counter" -U PASSTUNE_COUNT -U PWD -U OLDPWD -U _`
	runMachine = `"$simulator" -nodefaults -display none -plugin "$counter" -kernel "$image" -no-reboot`

	runSemihosted = `[ $# = 0 ] || arguments=$(printf %s "$arguments" | sed 's/,/,,/g')
exec ` + runMachine + ` -chardev file,id=console,path=/dev/stdout,append=on -semihosting-config "enable=on,target=native,chardev=console,arg=$arguments"`

	runAVR = `exec "$counter" "$chip" "$image" "$arguments" "$host"`

	// LEON3 has no semihosting. Input is put in its memory above the stack, and a status other than 0 is printed last.
	runLEON3 = `put() { printf 'loader,addr=%d,%s' $((0x$stack + $1)) "$2"; }
cat >"$run/in$$"; printf %s "$arguments" >"$run/arguments$$"; length=$(wc -c <"$run/in$$"); echo >>"$run/in$$"
[ "$length" -le 60000000 ] || { echo 'leon3 takes up to 60 MB of input' >&2; exit 125; }
` + runMachine + ` -M leon3_generic -serial "file:$run/out$$" -device "$(put 0 "data=$length,data-len=8,data-be=on")" \
  -device "$(put 8 "file=$run/arguments$$,force-raw=on")" -device "$(put 1024 "file=$run/in$$,force-raw=on")" || exit
status=$(tail -c 16 "$run/out$$" | tr '\4@' '@.' | sed -n 's/^@exit status \([0-2][0-9][0-9]\)$/1\1/p')
[ -n "$status" ] || exec cat "$run/out$$"
head -c -17 "$run/out$$"; exit $((status - 1000))`

	joinArguments = `arguments=program$separator; for argument; do arguments=$arguments$argument$separator; done
[ ${#arguments} -le $room ] && [ $# -lt $((room / 8)) ] || { echo "this target takes up to $((room / 8 - 1)) arguments of $room bytes in all" >&2; exit 125; }
`
)

// Launch returns the shell text that runs an image, and adds what it counts to $run/report. With
// profile, it also adds what each address has cost to $run/profile: see files/counter.
func (p *Platform) Launch(ctx context.Context, image string, profile bool) (string, error) {
	if p.Runner != nil {
		words := slices.Concat(p.Runner, []string{image})
		for i := range words {
			words[i] = proc.Quote(words[i])
		}
		return "exec " + strings.Join(words, " ") + ` "$run/report" "$@"`, nil
	}
	text, err := p.simulator.Do(memo.Key{}, func() (string, error) { return p.prepareSimulator(ctx) })
	if err != nil {
		return "", err
	}
	at, first, err := addresses(image)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("image=%s host=%x stack=%x\nexport PASSTUNE_COUNT=\"$run %x %x %x %x %x %d\"\n%s", proc.Quote(image),
		at["passtune_host"], at["__stack"], first, at["main"], at["_exit"], at[Enter], at[Leave], map[bool]int{true: 1}[profile], text), nil
}

// prepareSimulator builds our counter, and returns the text that is the same for all images.
func (p *Platform) prepareSimulator(ctx context.Context) (_ string, err error) {
	counter, simulator := filepath.Join(p.Dir, "counter"), ""
	own, flags := "counter/simavr.c", []string{"-lsimavr"}
	if p.Simulator != "" {
		own, flags = "counter/qemu.c", []string{"-shared", "-fPIC"}
		if simulator, err = p.need(p.Simulator); err != nil {
			return "", err
		}
	}
	args := slices.Concat([]string{p.tc.Compiler(), "-O1", "-w", "-x", "c", "-", "-o", counter}, flags)
	if _, err := (proc.Tool{Args: args, Stdin: []byte(source("counter/count.h") + source(own))}).Run(ctx); proc.Exited(err) != nil {
		return "", p.lacks(fmt.Sprintf("a counter that does not build here: %.300s", err))
	} else if err != nil {
		return "", err
	}
	text := fmt.Sprintf("simulator=%s counter=%s chip=%s room=%d separator='\x1f'\n", proc.Quote(simulator), counter, proc.Quote(p.chip), p.room)
	if p.room > 0 {
		text += joinArguments
	}
	return text + p.run, nil
}

// addresses returns where an image has its symbols, and its first code.
func addresses(image string) (symbols map[string]uint64, first uint64, err error) {
	file, err := elf.Open(image)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	if i := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0 }); i >= 0 {
		first = file.Progs[i].Vaddr
	}
	symbols = map[string]uint64{}
	all, _ := file.Symbols() // a stripped image is counted from its start
	for _, s := range all {
		if elf.ST_BIND(s.Info) != elf.STB_LOCAL || symbols[s.Name] == 0 {
			symbols[s.Name] = Address(file, s)
		}
	}
	return symbols, first, nil
}

// Address returns where a symbol is. That of a Thumb function has its lowest bit set.
func Address(file *elf.File, s elf.Symbol) uint64 {
	if file.Machine == elf.EM_ARM && elf.ST_TYPE(s.Info) == elf.STT_FUNC {
		return s.Value &^ 1
	}
	return s.Value
}
